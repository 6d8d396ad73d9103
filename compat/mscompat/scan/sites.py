"""A node together with its text, and edits that leave the layout round it alone."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mscompat.scan.faults import Node, Span, span_of
from mscompat.scan.reading.source import Edit, Source

# Between two arguments there are only brackets, a comma, white space and comments.
_BLANK = rb"(?:[\s\\]|#[^\r\n]*+)*+"
_OPENING = re.compile(rb"(?:%b\))*+%b\(%b" % (_BLANK, _BLANK, _BLANK))
_CLOSING = re.compile(rb"((?:%b\))*+)(?:(%b,)%b)?" % (_BLANK, _BLANK, _BLANK))
_DOT = re.compile(rb"(?:%b\))*+(%b)\." % (_BLANK, _BLANK))
_REST_OF_LINE = re.compile(rb"([ \t]*)(\r\n|\r|\n)?")


class Slot(NamedTuple):
    """An argument with its own brackets."""

    start: int
    end: int
    comma_end: int | None


class Tree:
    """A file that has findings, parsed once more."""

    def __init__(self, source: Source) -> None:
        self.source, self.text = source, b"".join(source.lines)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.nodes: dict[Span, Node] = {}
        for parent in ast.walk(ast.Module(source.statements(), [])):
            for child in ast.iter_child_nodes(parent):
                if isinstance(child, Node):
                    self.nodes[span_of(child)] = child
                self.parents[child] = parent

    @cached_property
    def strings(self) -> dict[int, list[Span]]:
        """The string literals that reach into each line."""
        by_line: dict[int, list[Span]] = {}
        for span, node in self.nodes.items():
            if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
                for line in range(span.line, span.end_line + 1):
                    by_line.setdefault(line, []).append(span)
        return by_line


@dataclass
class Site:
    tree: Tree
    node: Node

    @property
    def text(self) -> bytes:
        return self.tree.text

    @property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return self.tree.parents

    @property
    def parent(self) -> ast.AST:
        return self.parents[self.node]

    @property
    def is_in_f_string(self) -> bool:
        """There, Python 3.11 gives positions that cannot be trusted."""
        node: ast.AST = self.node
        while not isinstance(node, ast.stmt | ast.JoinedStr):
            node = self.parents[node]
        return isinstance(node, ast.JoinedStr)

    def extent(self, node: Node) -> tuple[int, int]:
        span, offset = span_of(node), self.tree.source.offset
        return offset(span.line, span.column), offset(span.end_line, span.end_column)

    def text_of(self, node: Node) -> str:
        return self.text[slice(*self.extent(node))].decode()

    def insertion(self, at: int, text: str) -> Edit:
        return Edit(at, at, text)

    def slots(self, call: ast.Call) -> dict[ast.AST, Slot]:
        slots: dict[ast.AST, Slot] = {}
        start, last = _match(_OPENING, self.text, self.extent(call.func)[1]).end(), self.extent(call)[1] - 1
        arguments: list[Node] = [*call.args, *call.keywords]
        for argument in sorted(arguments, key=self.extent):
            closing = _match(_CLOSING, self.text, min(self.extent(argument)[1], last), last)
            slots[argument] = Slot(start, closing.end(1), closing.end(2) if closing[2] else None)
            start = closing.end()
        return slots

    def removal_of_argument(self, call: ast.Call, argument: ast.AST) -> list[Edit]:
        slots = self.slots(call)
        start, end, comma_end = slots[argument]
        rest = _match(_REST_OF_LINE, self.text, comma_end or end)
        lead = len(self.text[max(0, start - 1000) : start].rstrip(b" \t")) + max(0, start - 1000)
        if rest[2] and self.text[lead - 1] in b"\r\n":
            return [Edit(lead, rest.end(), "")]
        if comma_end:
            return [Edit(lead if rest[2] else start, rest.end(1), "")]
        previous = max((each.end for each in slots.values() if each.end <= start), default=start)
        return [Edit(start if b"#" in self.text[previous:start] else previous, end, "")]

    def removal_of_attribute(self, node: ast.Attribute) -> Edit:
        dot = _match(_DOT, self.text, self.extent(node.value)[1])
        return Edit(dot.end(1) if b"#" in dot[1] else dot.start(1), self.extent(node)[1], "")


def _match(pattern: re.Pattern[bytes], text: bytes, start: int, end: int | None = None) -> re.Match[bytes]:
    found = pattern.match(text, start, len(text) if end is None else end)
    assert found, "the text is that of the tree"
    return found
