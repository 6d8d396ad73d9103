"""The origins of a difference: their groups, their words for every format, and their terminal lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from mscompat.records.results import Origin
from mscompat.report.terminal import count, line, some

# Beside an origin, "unexplained" would read as if nothing had been found.
NO_CHANGE_CONFIRMED = "no catalogued change is confirmed"
_SHOWN_GROUPS, _SHOWN_COSTS = 5, 3
_STYLES = {"before": "cyan", "after": "yellow"}
_LABEL_WIDTH = len("suspects")
_MODULE_LEVEL = "<module>"


class OriginGroup(NamedTuple):
    """One fault in a class shows in each layer of that class, so those origins are listed together."""

    first: Origin
    others: list[Origin]

    @property
    def headline(self) -> str:
        """Such as "3 layers (Conv2d), operator ops.Conv2D, forward pass"."""
        layers = {(each.network, each.cell) for each in (self.first, *self.others)}
        if len(layers) == 1:
            return headline_of(self.first)
        return ", ".join([f"{len(layers):,} layers ({self.first.type})", *_what(self.first)])

    @property
    def other_names(self) -> list[str]:
        return [self.name_of(each) for each in self.others]

    def name_of(self, origin: Origin) -> str:
        """Enough to tell one of the group's origins from the first."""
        first = self.first
        is_same_layer = (origin.network, origin.cell) == (first.network, first.cell)
        within = [
            origin.network if origin.cell and origin.network != first.network else "",
            origin.stream or ("the main process" if first.stream else ""),
        ]
        name = origin.cell or origin.type
        if is_same_layer and position_of(origin) != position_of(first):
            name += f" at {position_of(origin)}"
        return " in ".join(filter(None, [name, *within]))


def grouped(origins: Sequence[Origin]) -> list[OriginGroup]:
    groups: dict[tuple[str | None, ...], list[Origin]] = {}
    for each in origins:
        # Outside any layer, only the line says that two origins are the same code.
        own_line = position_of(each) if each.cell is None else None
        groups.setdefault((each.kind, each.type, each.operator, each.pass_, own_line), []).append(each)
    return [OriginGroup(first, others) for first, *others in groups.values()]


def headline_of(origin: Origin) -> str:
    """Such as "layer 5 (FastGelu), operator ops.FastGeLU, backward pass"."""
    return ", ".join([_where(origin), *_what(origin)])


def gist_of(origins: Sequence[Origin]) -> str:
    """All in one line; empty if there are none."""
    if not origins:
        return ""
    first, *others = grouped(origins)
    more = sum(1 + len(group.others) for group in others)
    return f"origin: {first.headline}" + (f"; and {count(more, 'more origin')}" if more else "")


def position_of(origin: Origin) -> str:
    return f"{origin.file}:{origin.line}" if origin.file and origin.line else origin.file


def made_elsewhere(origin: Origin) -> str:
    """Where its layer was made, unless that is the origin's own line."""
    return "" if origin.made_at == position_of(origin) else origin.made_at


def _where(origin: Origin) -> str:
    if origin.cell is not None:
        return f"layer {origin.cell} ({origin.type})" if origin.cell else f"network {origin.type}"
    if origin.kind == "data":
        return f"dataset stage {origin.type}"
    return "outside any layer" + ("" if origin.type in ("", _MODULE_LEVEL) else f", in {origin.type}")


def _what(origin: Origin) -> list[str]:
    direction = f"{origin.pass_} pass"
    manners = {
        "error": f"fails in the {direction}",
        "compiled": f"{direction}, only when compiled",
        "weights": "its weights",
        "data": "",
        "outside": "an input that MindSpore did not compute",
        "cost": f"cost of the {direction}",
    }
    operator = f"operator {origin.operator}" if origin.operator else ""
    return list(filter(None, [operator, manners.get(origin.kind, direction)]))


# As lines of text


def origin_lines(
    origins: Sequence[Origin], indent: str = "    ", *, is_brief: bool = False
) -> Iterator[Text]:
    """If `is_brief`, only where each is, without its values."""
    groups = grouped(origins)
    for group in groups[:_SHOWN_GROUPS]:
        yield line(indent, ("origin", "bold red"), ": ", (headline_of(group.first), "bold"))
        facts = [*_place_facts(group.first), *([] if is_brief else _value_facts(group.first))]
        for label, text in [*facts, *_others(group)]:
            if text:
                yield line(f"{indent}  {label:{_LABEL_WIDTH}} ", (text, _STYLES.get(label, "")))
    if more := sum(1 + len(group.others) for group in groups[_SHOWN_GROUPS:]):
        yield line(f"{indent}and {count(more, 'more origin')}; --json and --out list all")


def _place_facts(origin: Origin) -> Iterator[tuple[str, str]]:
    yield "at", ", in ".join(filter(None, [position_of(origin), origin.stream]))
    yield "code", origin.text


def _value_facts(origin: Origin) -> Iterator[tuple[str, str]]:
    yield "made at", made_elsewhere(origin)
    yield "problem", origin.detail
    yield "call", origin.call
    yield from (("input", each) for each in origin.inputs)
    yield from (("before", origin.before), ("after", origin.after))
    if origin.suspects:
        yield "suspects", f"{some(origin.suspects)} (known changes that fit, but are not confirmed)"


def _others(group: OriginGroup) -> Iterator[tuple[str, str]]:
    names = group.other_names
    if group.first.kind == "cost":  # each layer has its own share of it
        costs = [f"{name}: {each.detail}" for name, each in zip(names, group.others, strict=True)]
        yield from (("also in", each) for each in costs[:_SHOWN_COSTS])
        names = names[_SHOWN_COSTS:]
    yield "also in", some(names)
