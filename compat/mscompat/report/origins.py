"""The origins of a difference, in the terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from mscompat.records.results import Origin
from mscompat.report.terminal import count, line, some

_SHOWN_GROUPS = 5


def headline_of(origin: Origin) -> str:
    """Such as "layer 5 (FastGelu), ops.FastGeLU, backward"."""
    if origin.cell is None:
        where = f"the dataset's {origin.type}" if origin.kind == "data" else "outside any layer"
    else:
        where = f"layer {origin.cell} ({origin.type})" if origin.cell else origin.type
    passes = {"data": "", "weights": "its weights", "compiled": f"{origin.pass_}, only when compiled"}
    return ", ".join(filter(None, [where, origin.operator, passes.get(origin.kind, origin.pass_)]))


def origin_lines(origins: Sequence[Origin], indent: str = "    ") -> Iterator[Text]:
    """One fault in a class shows in each of its layers, so those are listed together."""
    groups: dict[tuple[object, ...], list[Origin]] = {}
    for each in origins:
        line_of_its_own = (each.file, each.line) if each.cell is None else ()
        groups.setdefault((each.kind, each.type, each.operator, each.pass_, *line_of_its_own), []).append(
            each
        )
    for first, *others in list(groups.values())[:_SHOWN_GROUPS]:
        yield line(indent, ("origin", "bold red"), ": ", (headline_of(first), "bold"))
        yield from (line(indent, "  ", *parts) for parts in _facts(first))
        if others:
            yield line(
                f"{indent}  the same in {some([each.cell or each.stream or each.type for each in others])}"
            )
    if more := sum(map(len, list(groups.values())[_SHOWN_GROUPS:])):
        yield line(f"{indent}and {count(more, 'more origin')}; --json and --out list all")


def _facts(origin: Origin) -> Iterator[tuple[str | tuple[str, str], ...]]:
    if origin.file:
        yield (
            f"at {origin.file}:{origin.line}",
            f", in {origin.stream}" if origin.stream else "",
            f"  {origin.text}",
        )
    if origin.made_at and origin.made_at != f"{origin.file}:{origin.line}":
        yield (f"made at {origin.made_at}",)
    if origin.detail:
        yield (origin.detail,)
    if origin.call:
        yield ("call    ", origin.call)
    yield from (("input   ", each) for each in origin.inputs)
    if origin.before or origin.after:
        yield "before  ", (origin.before, "cyan")
        yield "after   ", (origin.after, "yellow")
    if origin.suspects:
        yield (f"known changes to it, not confirmed: {some(origin.suspects)}",)
