"""Name the known changes whose rules fit a disagreement."""

import math
from collections.abc import Callable, Iterator

from mscompat.changes import between
from mscompat.features.discover.calls import GeneratedCall
from mscompat.features.discover.sweeping import Disagreement
from mscompat.records.results import TargetInfo

# As a change is met in the other direction.
_OPPOSITES = {"broke": ("fixed",), "fixed": ("broke", "crashed"), "crashed": ("fixed",)}


def explainer(before: TargetInfo, after: TargetInfo) -> Callable[[Disagreement], tuple[str, ...]]:
    crossed = [each for each in between(str(before.release), str(after.release)) if each.change.calls]

    def explain(found: Disagreement) -> tuple[str, ...]:
        traits, name = set(traits_of(found.call)), found.call.name
        traits |= set() if found.is_repeated else {"order"}
        return tuple(
            change.id
            for change, arrives, _ in crossed
            if any(
                rule.fits(name, symptom, traits, found.failure)
                for symptom in (
                    (found.symptom,) if arrives else _OPPOSITES.get(found.symptom, (found.symptom,))
                )
                for rule in change.calls
            )
        )

    return explain


def traits_of(call: GeneratedCall) -> Iterator[str]:
    """The words that a `CallRule` can ask for."""
    yield "gradient" if call.form == "squared" else call.form
    if len({each.dtype for each in call.arrays}) > 1:
        yield "mixed"
    for array in call.arrays:
        yield from (array.dtype, array.holder)
        yield from [] if array.shape else ["0-d"]
        yield from [] if array.size else ["empty"]
        yield from ("nan" if math.isnan(each) else "inf" for each in array.numbers if not math.isfinite(each))
    for at, argument in enumerate(call.arguments):
        value = argument.constant
        if argument.keyword:
            yield f"{argument.keyword}="
        items = value if isinstance(value, tuple | list) else [value]
        if any(isinstance(each, int) and each < 0 for each in items):
            yield "negative"
        if isinstance(value, str):  # such as 'floor', or np.float64(0.5)
            yield "numpy-number" if value.startswith("np.") else value
        elif isinstance(value, int | float):
            yield from ("number", f"python-{type(value).__name__}", *([] if at else ["number-first"]))
