"""Go through two runs' calls, and keep the blames that are origins."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mscompat.judge.origins.backward import BackwardBlamer
from mscompat.judge.origins.forward import ForwardBlamer
from mscompat.judge.origins.gaps import is_wild
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.protocol.calls import LoggedCall

# Beside an origin that moves its result by the first share, one below the second is a kernel's rounding.
_CLEAR, _FAINT = 1e-3, 1e-4
_END_OF_DATA = "StopIteration"


def blames_in(logs: PairedLogs, endings: tuple[str, str]) -> list[Blame]:
    """All that may be origins, rounding included. `endings` says how each run died, if it did."""
    blames = list(_without_garbage(logs, _of_values(logs)))
    stages = [each for each in blames if each.place.kind == "stage"]
    batches = [each for each in blames if each.place.kind == "batch"]
    blames = [each for each in blames if each.kind != "data"]
    # The stages were run afterwards, on other rows, so they only explain batches that did differ.
    data = ([_with_transform(logs, each) for each in stages] or batches) if batches else []
    failures = [each for side in (OLD, NEW) for each in _of_errors(logs, side, endings[side])]
    return _with_doubts(logs, [*data, *blames, *failures, *_of_trials(logs)])


def origins_among(blames: Iterable[Blame]) -> list[Blame]:
    """One blame for each origin."""
    blames = list(blames)
    clearest: dict[tuple[object, ...], Blame] = {}
    for blame in _without_faint([each for each in blames if not each.is_weak] or blames[:1], blames):
        if blame.key not in clearest or _share(clearest[blame.key]) < _CLEAR <= _share(blame):
            clearest[blame.key] = blame
    forward: defaultdict[object, list[Blame]] = defaultdict(list)
    for blame in clearest.values():
        if not blame.is_backward and blame.kind in ("call", "error"):
            for place in _places_of(blame):
                forward[place].append(blame)
    # A layer that is at fault uncompiled may well be so in another way when it is compiled.
    uncompiled = {
        each.layer for each in clearest.values() if each.kind == "call" and each.place.cell is not None
    }
    return [
        blame
        for blame in clearest.values()
        if not (blame.kind == "compiled" and blame.layer in uncompiled)
        and not any(_accounts_for(each, blame) for place in _places_of(blame) for each in forward[place])
    ]


def _with_doubts(logs: PairedLogs, blames: list[Blame]) -> list[Blame]:
    """Mark what may be rounding, and drop those of them that are not worth a nudged run."""
    plain: dict[tuple[object, ...], Blame] = {}
    for blame in blames:
        if (blame.key not in plain or plain[blame.key].is_weak) and _is_plain(blame, logs):
            plain[blame.key] = blame
    for blame in blames:
        blame.is_doubtful = blame.key not in plain
    kept = [each for each in blames if each.is_doubtful or plain[each.key] is each]
    return _without_faint(kept, list(plain.values()))


def _is_plain(blame: Blame, logs: PairedLogs) -> bool:
    """A tensor from outside may hold the time, which a rerun shows."""
    if blame.gap is None or blame.gap.misfit or blame.kind in ("data", "weights"):
        return True
    call = blame.computed_by or blame.place
    # A gradient that is passed back has the size of the one that came. A weight's grows with the input too.
    is_passed_back = blame.is_backward and blame.operand[0] != "outputs"
    operands = [*(() if is_passed_back else call.inputs.values()), *call.output_gradients.values()]
    return blame.kind != "outside" and logs.judge.is_plain(blame.gap, [each.array for each in operands])


def _without_faint(blames: list[Blame], beside: list[Blame]) -> list[Blame]:
    has_clear = any(_share(each) >= _CLEAR and not each.is_weak for each in beside)
    return [each for each in blames if not has_clear or _share(each) >= _FAINT]


def _share(blame: Blame) -> float:
    return blame.gap.share if blame.gap else math.inf


def _places_of(blame: Blame) -> list[object]:
    """Its layer, and the layer in whose result it showed. They differ if a target has one layer more."""
    around = blame.computed_by
    return [blame.layer, *([(around.network, around.cell)] if around and blame.is_between else [])]


def _accounts_for(forward: Blame, other: Blame) -> bool:
    """In one layer: what computes something else also has another gradient, and that is one fault."""
    if not other.is_backward or other.kind != "call":
        return False
    return (
        forward.is_between
        or other.is_between
        or other.place.kind == "layer"
        or forward.key[2:] == other.key[2:]
    )


def _of_values(logs: PairedLogs) -> Iterator[Blame]:
    forward, backward = ForwardBlamer(logs), BackwardBlamer(logs)
    # A run that has no more room follows no more calls, so what the calls around those give is not forced.
    lasts = {id(log.calls[-1]) for log in logs.logs if "full" in log.remarks and log.calls}
    for event in logs.logs[NEW].events:
        new, old = event.call, logs.partner(NEW, event.call)
        if id(new) in lasts or id(old) in lasts:
            return
        if event.what == "inputs":
            backward.note(new)
        if old and event.what == "outputs" and new.kind == "gradient":
            yield from backward.of_results(old, new)
        elif not (old and logs.is_compared(NEW, new)):
            continue
        elif event.what == "inputs":
            yield from forward.of_inputs(old, new)
        elif event.what != "outputs":
            yield from backward.of_gradient(old, event)
        elif old.has_ended and not (old.error or new.error):
            yield from forward.of_outputs(old, new)
        elif new.kind == "batch" and old.error.startswith(_END_OF_DATA) != new.error.startswith(_END_OF_DATA):
            first = "first" if old.error else "second"
            yield Blame("data", NEW, new, seen_at=new, words=f"the {first} target's data ends here")


def _without_garbage(logs: PairedLogs, blames: Iterable[Blame]) -> Iterator[Blame]:
    """If the first run's result is NaN or huge, that is forced on the second, and releases treat it apart."""
    has_spread = False
    for blame in blames:
        if not (has_spread and _has_wild_values(blame)):
            yield blame
            has_spread |= bool(blame.gap and is_wild(blame.gap.before) and not is_wild(blame.gap.after))


def _has_wild_values(blame: Blame) -> bool:
    call = blame.computed_by or blame.place
    arrays = [each.array for each in (*call.inputs.values(), *call.output_gradients.values())]
    return any(map(is_wild, [*arrays, *((blame.gap.before, blame.gap.after) if blame.gap else ())]))


def _with_transform(logs: PairedLogs, blame: Blame) -> Blame:
    """A `map` was also run with only its first transform, its first two, and so on."""
    stage = blame.place
    blame.operator = stage if stage.name != stage.type else None
    for part in logs.logs[NEW].calls:
        partner = logs.partner(NEW, part)
        if (
            partner
            and part.key.startswith(f"{stage.key} to ")
            and any(logs.gaps(partner.outputs, part.outputs))
        ):
            name, blame.gap = next(logs.gaps(partner.outputs, part.outputs))
            blame.operator, blame.seen_at, blame.operand = part, part, ("outputs", name)
            break
    return blame


def _of_errors(logs: PairedLogs, side: int, death: str) -> Iterator[Blame]:
    """The calls that raise or crash on this side alone."""

    def has_failed(call: LoggedCall) -> bool:
        return bool(call.error or (death and not call.has_ended)) and not call.error.startswith(_END_OF_DATA)

    for call in filter(has_failed, logs.logs[side].calls):
        if any(map(has_failed, logs.children(side, call))):
            continue
        paired = next((each for each in (call, *logs.above(side, call)) if logs.partner(side, each)), None)
        partner = paired and logs.partner(side, paired)
        if not (paired and partner and partner.has_ended) or partner.error:
            continue
        blame = Blame("error", side, call, call if call.kind in ("operator", "optimizer") else None)
        blame.words, blame.seen_at = call.error or death, paired if side == NEW else partner
        if call.kind == "gradient" and (last := _last_reached(logs, side, call)):
            blame.place, blame.is_backward = last, True
            blame.operator = last if last.kind == "operator" else logs.main_operator(side, last)
        yield blame


def _last_reached(logs: PairedLogs, side: int, gradient: LoggedCall) -> LoggedCall | None:
    """The last call that a backward pass came to before it failed."""
    root = logs.outermost(side, gradient)
    events = (each for each in reversed(logs.logs[side].events) if each.what == "output_gradients")
    return next((each.call for each in events if logs.outermost(side, each.call) is root), None)


def _of_trials(logs: PairedLogs) -> Iterator[Blame]:
    """The innermost calls that compiling changes on one target and not on the other."""

    def is_apart(call: LoggedCall | None) -> bool:
        return bool(call and call.trial and call.trial.is_apart)

    for side in (NEW, OLD):
        for call in filter(is_apart, logs.logs[side].calls):
            inside, trial, partner = list(logs.below(side, call)), call.trial, logs.partner(side, call)
            assert trial
            if (
                is_apart(partner)
                or any(map(is_apart, inside))
                or (logs.is_random(side, call) and not trial.error)
            ):
                continue
            first, last = trial.lines or (0, -1)
            on_lines = [each for each in inside if each.file == trial.file and first <= each.line <= last]
            operators = [each for each in on_lines if each.kind == "operator" and each.cell == call.cell]
            has_layers = any(each.kind in ("layer", "optimizer") for each in inside)
            operator = operators[-1] if operators else logs.main_operator(side, call)
            blame = Blame("compiled", side, call, operator, trial.is_backward, trial=trial, words=trial.error)
            blame.seen_at = call if side == NEW else partner
            # If no part of a network shows it, it may be rounding that has grown from layer to layer.
            blame.is_weak = has_layers and not (trial.lines or trial.error)
            yield blame
