"""Put a blame into words: its layer and line, its inputs, and its two results."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from mscompat.changes import Change
from mscompat.judge.arrays import describe_gap, subscript
from mscompat.judge.attribution import mentioned
from mscompat.judge.origins.gaps import ArrayGap
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.probe.calls.spelling import UNKNOWN
from mscompat.protocol.calls import LoggedCall, StoredArray
from mscompat.protocol.sketch import numbers_of
from mscompat.records.results import MAX_LAYERS, Layer, Origin
from mscompat.targets.observations import real_cause

_OF_INITIAL_WEIGHTS = re.compile(r"-init$|-drawn-")  # in the id of a change
_SHOWN_VALUES, _SHOWN_INPUTS, _MAX_CHARS = 8, 6, 300


def describe(blame: Blame, logs: PairedLogs, names: Sequence[str], clean: Callable[[str], str]) -> Origin:
    """`names` are those of the two targets. `clean` takes secrets out of text."""
    place, operator, trial = blame.place, blame.operator, blame.trial
    shown = operator or place
    origin = Origin(
        cell=place.cell,
        type=place.type,
        operator=_operator_name(operator),
        pass_="backward" if blame.is_backward else "forward",
        file=shown.file,
        line=shown.line,
        kind=blame.kind,
        text=shown.text,
        network=place.network,
        made_at=place.made_at,
        stream=logs.stream,
        call="" if shown.code.startswith(UNKNOWN) else shown.code[:_MAX_CHARS],
        inputs=_inputs(blame, logs),
    )
    if trial and trial.lines:
        origin.file, origin.line, origin.text = trial.file, trial.lines[0], trial.text
    if blame.kind == "error" and place.raised_at:
        origin.file, origin.line, origin.text = place.raised_at
    if blame.gap:
        origin.detail = f"{_subject(blame)}: {_how(blame.gap)}"
        origin.before, origin.after = (
            _values(each, blame.gap) for each in (blame.gap.before, blame.gap.after)
        )
    elif blame.kind == "error":
        origin.detail = f"it fails on {names[blame.side]}: {real_cause(blame.words)}"
    elif trial:
        _describe_trial(origin, blame, logs, names)
    else:
        origin.detail = blame.words
    origin.detail += _other_call(blame, logs, names)
    for name in ("text", "stream", "detail", "call", "before", "after"):
        setattr(origin, name, clean(getattr(origin, name)))
    origin.inputs = list(map(clean, origin.inputs))
    return origin


def fitting(changes: Iterable[Change], origin: Origin) -> list[str]:
    """The changes that are about an origin's layer, operator or stage, and about what differs there."""
    operator = str(origin.operator).rpartition(".")[2]
    names = {operator} if origin.kind == "data" and origin.operator else {operator, origin.type}

    def fits(change: Change) -> bool:
        if change.kind != ("breaking" if origin.kind == "error" else "silent"):
            return False
        # The layers of `mint` have the names of those of `nn`, but operators of their own.
        is_of_mint = all(each.startswith("mindspore.mint") for each in change.api)
        if is_of_mint and not (operator.endswith("Ext") or "mint" in f"{origin.operator} {origin.text}"):
            return False
        if change.id.startswith("compiled-") and origin.kind not in ("compiled", "error"):
            return False
        if "gradient" in change.id and origin.pass_ != "backward":
            return False
        return bool(_OF_INITIAL_WEIGHTS.search(change.id)) == (origin.kind == "weights")

    return [change.id for change in mentioned(changes, names) if fits(change)]


def layers_of(logs: PairedLogs, origins: Sequence[Origin]) -> list[Layer]:
    """The layers that ran in the networks that have an origin, in the order of their first calls."""
    networks = {each.network for each in origins if each.cell is not None}
    calls = (call for log in reversed(logs.logs) for call in log.calls if call.network in networks)
    layers: dict[tuple[str, str], Layer] = {}
    for call in calls:
        if call.cell is not None and len(layers) < MAX_LAYERS:
            layers.setdefault((call.network, call.cell), Layer(call.network, call.cell, call.type))
    return list(layers.values())


def _operator_name(operator: LoggedCall | None) -> str | None:
    if operator is None:
        return None
    is_built_in = operator.kind == "optimizer" and not operator.code.startswith(UNKNOWN)
    return operator.code.partition("(")[0] if is_built_in else operator.name


def _subject(blame: Blame) -> str:
    """What it is that differs."""
    what, name = blame.operand
    assert blame.seen_at
    parameter = getattr(blame.seen_at, what)[name].parameter
    if blame.kind == "weights":
        return f"{parameter}, which no operator has changed"
    if blame.kind == "outside":
        return f"its input {name}, which no operator of MindSpore's made"
    if blame.kind == "data":
        return "its rows" if blame.place.kind == "stage" else "the batch"
    if blame.is_backward:
        return f"the gradient of {parameter}" if parameter else "the gradient that it passes back"
    return f"{parameter}, after the call" if parameter else "its result"


def _how(found: ArrayGap) -> str:
    gap = found.gap
    if gap is None:
        return found.misfit
    before, after = (numbers_of(each.load())[gap.at].item() for each in (found.before, found.after))
    size, total = describe_gap(before, after), math.prod(found.after.shape)
    if total == 1 or found.after.dtype.startswith("complex"):
        return size
    worst = subscript(gap.at, found.after.shape)
    return f"{gap.beyond:,} of {total:,} values differ, the worst at {worst} {size}"


def _values(array: StoredArray | None, found: ArrayGap | None = None) -> str:
    """Its type and some of its values: the first, or those from the worst gap on."""
    if array is None:
        return "not initialised"
    flat = array.load().reshape(-1)
    is_far_in = found and found.gap and _SHOWN_VALUES <= found.gap.at < len(flat)
    start = found.gap.at if found and found.gap and is_far_in else 0
    items = (
        f"{each:.7g}" if isinstance(each, float) else repr(each)
        for each in flat[start:][:_SHOWN_VALUES].tolist()
    )
    more = ", ..." if len(flat) > start + _SHOWN_VALUES else ""
    where = f" from {subscript(start, array.shape)}:" if start else ""
    return f"{array.dtype} {array.shape}{where} [{', '.join(items)}{more}]"[:_MAX_CHARS]


def _inputs(blame: Blame, logs: PairedLogs) -> list[str]:
    """As the call had them once they were forced."""
    call = blame.operator or blame.place
    forced = logs.partner(NEW, call) if blame.side == NEW and call.is_checked else None
    inputs = {name: each.array for name, each in (forced or call).inputs.items()}
    if call.kind == "optimizer" and blame.gap:  # of its many inputs, the weight that differs
        inputs = {name: each for name, each in inputs.items() if blame.operand[1] in name}
    lines = [f"{name}: {_values(array)}" for name, array in list(inputs.items())[:_SHOWN_INPUTS]]
    if blame.is_backward:
        layer = blame.place if blame.side == OLD else logs.partner(NEW, blame.place) or blame.place
        arrived = list(layer.output_gradients.values())
        lines += [f"the gradient of its result: {_values(each.array)}" for each in arrived[:1]]
    return lines


def _describe_trial(origin: Origin, blame: Blame, logs: PairedLogs, names: Sequence[str]) -> None:
    trial, name = blame.trial, names[blame.side]
    assert trial
    if trial.error:
        origin.detail = (
            f"it fails on {name} when it is compiled, and not otherwise: {real_cause(trial.error)}"
        )
        return
    origin.detail = f"on {name} it gives another result when it is compiled; uncompiled, the targets agree"
    pair = (trial.uncompiled, trial.compiled) if blame.side == NEW else (trial.compiled, trial.uncompiled)
    gap = logs.judge.apart(*pair)
    origin.before, origin.after = (_values(each, gap) for each in pair)


def _other_call(blame: Blame, logs: PairedLogs, names: Sequence[str]) -> str:
    """Say so if the program does not make the same call on both targets."""
    place, operator = blame.place, blame.operator
    if blame.kind not in ("call", "data"):
        return ""
    layer = place if place.kind == "layer" else logs.layer_around(blame.side, place)
    other = layer and logs.partner(blame.side, layer)
    if layer and other and layer.cell == place.cell and other.type != layer.type:
        return f"; on {names[1 - blame.side]} the layer is {other.type}"
    if any(each and each.is_checked and not logs.partner(blame.side, each) for each in (place, operator)):
        return f"; only {names[blame.side]} makes this call"
    return ""
