"""A rise in time or memory, in words for every format, and as terminal lines."""

from collections.abc import Iterator

from rich.text import Text

from mscompat.records.results import Cost, amounts_in_words
from mscompat.report.origins import origin_lines
from mscompat.report.terminal import line

COST_VERDICTS = {"time": "slower", "memory": "larger"}
COST_MEANINGS = {"slower": "takes much more time", "larger": "needs much more memory"}


def rise_in_words(cost: Cost) -> str:
    """Such as "3.1 times the CPU time: 1.20 s -> 3.72 s"."""
    amounts = amounts_in_words(cost.quantity, cost.before, cost.after)
    return f"{cost.ratio:,.{0 if cost.ratio >= 20 else 1}f} times the {cost.quantity}: {amounts}"


def method_of(cost: Cost) -> str:
    return f"the median of {cost.pairs} runs on each target, taken in turn, less start-up"


def cost_lines(cost: Cost, indent: str = "    ") -> Iterator[Text]:
    yield line(indent, (rise_in_words(cost), "bold"))
    yield line((f"{indent}{method_of(cost)}", "dim"))
    yield from origin_lines(cost.origins, indent)
    yield from (line((f"{indent}{note}", "dim")) for note in cost.notes)
    yield line((f"{indent}difference: {cost.fingerprint}", "dim"))
