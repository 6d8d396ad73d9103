"""Scripts and notebooks: their text, their statements, and their bytes after an edit."""

import ast
import codecs
import io
import json
import os
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from mscompat.changes.rules import Edit
from mscompat.features.scan.result import Remark, SourceLocation
from mscompat.protocol import notebooks

Node = ast.expr | ast.stmt | ast.alias | ast.keyword


class Unreadable(Exception):
    """A file cannot be scanned or rewritten. The message says why."""


def apply_edits(text: bytes, edits: Iterable[Edit], offset: int = 0) -> str:
    """`text` starts at `offset`. The edits must not overlap."""
    pieces, done = [], 0
    for edit in sorted(edits):
        pieces += [text[done : edit.start - offset].decode(), edit.text]
        done = edit.end - offset
    return "".join([*pieces, text[done:].decode()])


def parse(text: str, first_line: int = 1, is_indented: bool = False) -> list[ast.stmt]:
    """Raises SyntaxError, whose line counts from the start of `text`."""
    try:
        tree = ast.parse(f"if 1:\n{text}" if is_indented else text)  # Python refuses an indented start
    except SyntaxError as error:
        error.lineno = max(1, (error.lineno or 1) - is_indented)
        raise
    except ValueError as error:
        raise SyntaxError(str(error), (None, 1, None, None)) from None
    except (RecursionError, MemoryError):
        raise SyntaxError("it is nested too deeply to parse", (None, 1, None, None)) from None
    if shift := first_line - 1 - is_indented:
        ast.increment_lineno(tree, shift)
    if is_indented and isinstance(wrapper := tree.body[0], ast.If):
        return wrapper.body + tree.body[1:]
    return tree.body


def shown(path: Path) -> str:
    """A path as it is reported: relative if it lies below the working directory, and fit for JSON."""
    here = Path.cwd()
    relative = path.relative_to(here) if path.is_relative_to(here) else path
    return os.fsencode(relative).decode(errors="backslashreplace")


class PythonFile:
    MAX_BYTES = 10 << 20

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self.data = path, data
        self.problems: list[Remark] = []
        self.text = self._decode()
        self.mentions = cache(self.text.__contains__)  # a rule may ask again at every call in the file

    def _decode(self) -> str:
        try:
            head = self.data[:1024].decode(errors="ignore").encode()  # `tokenize` wants UTF-8 even here
            self._encoding, _ = tokenize.detect_encoding(io.BytesIO(head).readline)
            text = self.data.decode(self._encoding)
        except (SyntaxError, UnicodeError, LookupError) as error:
            detail = getattr(error, "msg", error)
            raise Unreadable(
                f"cannot be decoded ({detail}); save it as UTF-8, or mend its coding line"
            ) from None
        if "\0" in text:
            raise Unreadable("holds null bytes; if it is UTF-16, save it as UTF-8")
        return text

    @cached_property
    def name(self) -> str:
        return shown(self.path)

    @property
    def is_parsed(self) -> bool:
        return not self.problems

    @cached_property
    def lines(self) -> list[bytes]:
        return self.text.encode().splitlines(keepends=True)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column

    def statements(self) -> list[ast.stmt]:
        """What does not parse is left out, and noted in `problems`."""
        try:
            return parse(self.text.replace("\r\n", "\n").replace("\r", "\n"))
        except SyntaxError as error:
            self.problems = [self.remark(error.lineno or 1, f"syntax error: {error.msg}")]
            return []

    def definition(self, first_line: int, last_line: int) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        """A function, parsed once more: the trees of a large project do not fit in memory together."""
        text = b"".join(self._code_lines()[first_line - 1 : last_line]).decode()
        try:
            node = parse(text, first_line, text[:1].isspace())[0]
        except SyntaxError:
            return None
        return node if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else None

    def _code_lines(self) -> Sequence[bytes]:
        return self.lines

    def place(self, line: int, byte_column: int = 0) -> SourceLocation:
        before = self.lines[line - 1][:byte_column] if byte_column else b""
        return SourceLocation(self.name, line, len(before.decode(errors="replace")) + 1, None, line)

    def remark(self, line: int, reason: str, byte_column: int = 0) -> Remark:
        return Remark(**asdict(self.place(line, byte_column)), reason=reason)

    def edited(self, edits: list[Edit]) -> bytes:
        if self.text.encode(self._encoding) != self.data:
            raise Unreadable(f"{self._encoding} would not give its other bytes back unchanged")
        return apply_edits(b"".join(self.lines), edits).encode(self._encoding)


class NodeSpan(NamedTuple):
    """Identifies a node without keeping its tree alive."""

    kind: type
    line: int
    column: int
    end_line: int
    end_column: int


def span_of(node: Node) -> NodeSpan:
    return NodeSpan(type(node), node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)


def point_of(node: Node) -> tuple[int, int]:
    """Where a finding is shown: in a chain of calls over many lines, at the name itself."""
    named = node.func if isinstance(node, ast.Call) else node
    if isinstance(named, ast.Attribute) and named.end_lineno and named.end_lineno != named.lineno:
        return named.end_lineno, max(0, (named.end_col_offset or 0) - len(named.attr))
    return node.lineno, node.col_offset


# Notebooks.


_STRING = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"')


class _Document(msgspec.Struct):
    cells: list[msgspec.Raw]
    metadata: dict[str, Any] = {}


class _StoredCell(msgspec.Struct):
    cell_type: str
    source: msgspec.Raw


class _Cell(NamedTuple):
    number: int
    first_line: int  # in the text of all cells
    text: str
    stored: bytes  # the JSON of its source
    start: int  # of that JSON in the file
    file_line: int


class Notebook(PythonFile):
    """It is read as one text of all its code cells. An edit changes only those lines of its JSON."""

    MAX_BYTES = notebooks.MAX_BYTES

    def _decode(self) -> str:
        try:
            document = msgspec.json.decode(self.data.removeprefix(codecs.BOM_UTF8), type=_Document)
            self._cells = [] if notebooks.other_language(document.metadata) else self._code_cells(document)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise Unreadable(f"is not a notebook of format 4 in UTF-8: {error}") from None
        self._first_lines = [cell.first_line for cell in self._cells]
        text = "".join(f"{cell.text}\r\n" for cell in self._cells)
        if len(text) > PythonFile.MAX_BYTES:
            raise Unreadable(f"its code may be {PythonFile.MAX_BYTES >> 20} MiB at most")
        return text

    @property
    def is_parsed(self) -> bool:
        return not self.problems or len(self.problems) < len(self._cells)

    def _code_cells(self, document: _Document) -> list[_Cell]:
        cells: list[_Cell] = []
        position, first_line, counted, file_line = 0, 1, 0, 1
        for number, raw in enumerate(map(bytes, document.cells), 1):
            # msgspec gives no offsets, so each cell is found again in the bytes.
            at = self.data.index(raw, position)
            position = at + len(raw)
            cell = msgspec.json.decode(raw, type=_StoredCell)
            if cell.cell_type != "code":
                continue
            stored = bytes(cell.source)
            text = "".join(msgspec.json.decode(stored, type=list[str] | str))
            keys = re.finditer(rb'"source"\s*:\s*', raw)
            start = at + next(
                (key.end() for key in keys if raw.startswith(stored, key.end())), raw.index(stored)
            )
            counted, file_line = start, file_line + self.data.count(b"\n", counted, start)
            cells.append(_Cell(number, first_line, text, stored, start, file_line))
            first_line += len(f"{text}\r\n".encode().splitlines())
        return cells

    def statements(self) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        self._python: list[bytes] = []
        self.problems = []
        for cell in self._cells:
            lines = f"{cell.text}\r\n".encode().splitlines(keepends=True)
            try:
                body += parse_cell(lines, cell.first_line)
            except SyntaxError as error:
                line = cell.first_line + min(error.lineno or 1, len(lines)) - 1
                self.problems.append(self.remark(line, f"syntax error: {error.msg}"))
            self._python += lines
        return body

    def _code_lines(self) -> Sequence[bytes]:
        return self._python

    def place(self, line: int, byte_column: int = 0) -> SourceLocation:
        if not self._cells:
            return super().place(line)
        cell = self._cells[bisect_right(self._first_lines, line) - 1]
        within = line - cell.first_line
        strings = [each.start() for each in _STRING.finditer(cell.stored)] or [0]
        file_line = cell.file_line + cell.stored.count(b"\n", 0, strings[min(within, len(strings) - 1)])
        return SourceLocation(
            self.name, within + 1, super().place(line, byte_column).column, cell.number, file_line
        )

    def edited(self, edits: list[Edit]) -> bytes:
        starts = [self.offset(line, 0) for line in self._first_lines]
        by_cell: dict[int, list[Edit]] = {}
        for edit in edits:
            by_cell.setdefault(bisect_right(starts, edit.start) - 1, []).append(edit)
        replaced = []
        for index, own in by_cell.items():
            cell = self._cells[index]
            stored = _stored_like(cell.stored, apply_edits(cell.text.encode(), own, starts[index]))
            replaced.append(Edit(cell.start, cell.start + len(cell.stored), stored.decode()))
        return apply_edits(self.data, replaced).encode()


def _stored_like(old: bytes, text: str) -> bytes:
    """`text` in the JSON form of `old`: a string or a list of lines, with the same spacing and escapes."""
    strings = list(_STRING.finditer(old))
    spelling = {json.loads(each[0]): each[0] for each in strings}

    def spell(piece: str) -> bytes:
        return spelling.get(piece) or json.dumps(piece, ensure_ascii=old.isascii()).encode()

    if old.startswith(b'"'):
        return spell(text)
    opening, closing = old[: strings[0].start()], old[strings[-1].end() :]
    separator = old[strings[0].end() : strings[1].start()] if len(strings) > 1 else b"," + opening[1:]
    return opening + separator.join(map(spell, re.findall(r"[^\n]*\n|[^\n]+", text))) + closing


MAX_MAGICS = 1000  # in one cell

_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_RUNS_PYTHON = {"time", "timeit", "capture", "prun", "debug", "memit", "python", "python3"}
_WRITES_PYTHON = re.compile(r"""\.py["']?\s*$""")
_TIMED = re.compile(r"%(?:time|timeit|prun|memit|debug)\s+(?:-[nrpsl]\s*\w+\s+|-[a-zA-Z]\s+)*(?=\S)")
_ASSIGNED = re.compile(r"([\w\s,.()\[\]]+?=)\s*[!%]")
_COMMANDS = "pip conda mamba cd ls ll pwd cat cp mv rm mkdir rmdir env run load_ext matplotlib autoreload"
_MAGIC = re.compile(rf"[!%?]|[\w.*]+\?\??\s*$|(?:{'|'.join(_COMMANDS.split())})\s+[^\s=(]")


def parse_cell(lines: list[bytes], first_line: int) -> list[ast.stmt]:
    """Turn a cell's magics into Python, in `lines` itself, leaving every line and column where it was.

    Raises SyntaxError, whose line counts within the cell.
    Only a line at which Python stops is taken for a magic: a string or a continued line may start with `%`.
    """
    code = [each.decode().rstrip("\r\n") for each in lines]
    start = next((at for at, each in enumerate(code) if each.strip()), None)
    while start is not None and (magic := _CELL_MAGIC.match(code[start])):
        is_module = magic[1] in ("writefile", "file") and _WRITES_PYTHON.search(magic[2])
        if magic[1] not in _RUNS_PYTHON and not is_module:
            return []
        code[start] = ""
        start = next((at for at, each in enumerate(code) if each.strip()), None)
    statement = next((each for each in code if each.strip() and not each.lstrip().startswith("#")), "")
    for _ in range(MAX_MAGICS + 1):
        try:
            body = parse("\n".join(code) + "\n", first_line, statement[:1].isspace())
        except SyntaxError as error:
            if not _replace_magic(code, min(error.lineno or 1, len(code)) - 1):
                raise
        else:
            lines[:] = [f"{each}\n".encode() for each in code]
            return body
    raise SyntaxError(f"a cell may have {MAX_MAGICS} magics at most", (None, 1, None, None))


def _replace_magic(code: list[str], at: int) -> bool:
    text = code[at].lstrip()
    indent = code[at].removesuffix(text)
    if timed := _TIMED.match(text):
        code[at] = indent + "pass;".ljust(timed.end()) + text[timed.end() :]
        return True
    if assigned := _ASSIGNED.match(text):
        replacement = f"{assigned[1]} _"
    elif _MAGIC.match(text) or text.startswith("pass; "):  # what a timing magic held was no Python either
        replacement = "pass"
    else:
        return False
    is_continued, code[at] = text.endswith("\\"), indent + replacement
    while is_continued and (at := at + 1) < len(code):
        is_continued, code[at] = code[at].endswith("\\"), ""
    return True
