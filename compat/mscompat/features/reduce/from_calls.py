"""The drafts that may show an origin, from the calls that its search has logged. The likeliest come first."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from mscompat.features.reduce.draft import Draft
from mscompat.features.reduce.from_stages import stage_drafts
from mscompat.features.reduce.logged_code import DraftBuilder, Unwritable, is_writable, parsed, printing
from mscompat.features.reduce.straight_line import WEIGHTS, StraightLine, Style
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.probe.capture.weights import SETTING, TRAINABLE
from mscompat.protocol.calls import LoggedCall

MAX_CALLS = 100  # in one draft
_EARLIER_CALLS, _GRADIENTS, _STEPS, _TRIED_WEIGHTS = 4, 3, 3, 3
_SEEDING = "ms.set_seed(1)"


def drafts_of(blame: Blame, logs: PairedLogs, modes_differ: bool) -> Iterator[Draft]:
    place = blame.place
    if place.kind in ("batch", "stage"):
        yield from stage_drafts(blame, logs)
    elif blame.kind == "weights":
        yield from _of_initial_weights(blame, logs)
    elif place.kind == "optimizer":
        yield from _of_optimizer(blame, logs)
    elif blame.kind != "outside":
        for side, blocks in _choices(blame, logs):
            for style in _styles(blame, logs, modes_differ) if len(blocks) == 1 or not blame.trial else ():
                with suppress(Unwritable):
                    writer = StraightLine(logs, side, style)
                    for call in blocks:  # the earlier ones may show other origins, and so print nothing
                        only = _result_seen(blame, logs, side, call)
                        writer.add(_leaves(logs, side, call), call, only, is_printed=call is blocks[-1])
                    yield _seeded(writer.draft(), any(logs.is_random(side, each) for each in blocks))


def is_of_the_program(blame: Blame, logs: PairedLogs) -> bool:
    """Whether the program itself makes another call, or hands it other numbers, on the other target."""
    if blame.kind != "call":
        return blame.kind == "outside"
    call = blame.place if blame.place.is_checked else logs.layer_around(blame.side, blame.place)
    if call is None:
        return False
    partner = logs.partner(blame.side, call)
    return not partner or (partner.name, partner.code, partner.setup) != (call.name, call.code, call.setup)


def _seeded(draft: Draft, is_random: bool) -> Draft:
    return Draft(f"{_SEEDING}\n{draft.body}", draft.inputs) if is_random else draft


def _both_runs(logs: PairedLogs, side: int, call: LoggedCall) -> list[tuple[int, LoggedCall]]:
    """One that has ended comes first, as it tells what the results are; and then the first run's."""
    partner = logs.partner(side, call)
    found = [(side, call), *([(1 - side, partner)] if partner else [])]
    return sorted(found, key=lambda each: (bool(each[1].error) or not each[1].has_ended, each[0]))


def _choices(blame: Blame, logs: PairedLogs) -> Iterator[tuple[int, list[LoggedCall]]]:
    """Ever more of the program: the call, the layer around it, and the calls that came before it."""
    place, side = blame.place, blame.side
    outwards = [place, *logs.above(side, place)]
    public = next((each for each in outwards if each.is_checked), place)  # as the program wrote it
    for call in filter(None, [public, place, blame.operator]):
        yield from ((run, [each]) for run, each in _both_runs(logs, side, call))
    if is_of_the_program(blame, logs):
        return
    for run, call in _both_runs(logs, side, public):
        if earlier := _earlier_calls(logs, run, call):  # a kernel may keep something from its first use
            yield run, [*earlier, call]
    for outer in (each for each in outwards[1:] if each.number < public.number):
        yield from ((run, [each]) for run, each in _both_runs(logs, side, outer))
    run, call = _both_runs(logs, side, outwards[-1])[0]
    before = [each for each in logs.logs[run].calls[: call.number] if each.parent is None]
    # A view, or an edit in place, shows only in a later call.
    if operators := [each for each in before if each.kind == "operator" and is_writable(each.code)]:
        yield run, [*operators[-MAX_CALLS:], call]


def _earlier_calls(logs: PairedLogs, side: int, call: LoggedCall) -> list[LoggedCall]:
    """Of the same layer or operator: the first with each kind of input, and the one just before."""
    alike = [
        each for each in logs.logs[side].calls[: call.number] if each.name == call.name and each.is_checked
    ]
    kinds: dict[object, LoggedCall] = {}
    for each in alike:
        arrays = (operand.array for operand in each.inputs.values())
        kinds.setdefault((each.code, *(array and array[:2] for array in arrays)), each)
    chosen = {each.number: each for each in (*islice(kinds.values(), _EARLIER_CALLS), *alike[-1:])}
    return list(chosen.values())


def _leaves(logs: PairedLogs, side: int, call: LoggedCall) -> list[LoggedCall]:
    """The calls that a script can make in place of this one."""

    def under(each: LoggedCall) -> Iterator[LoggedCall]:
        # A container may have been added to since it was made.
        is_whole = each.kind in ("operator", "read") or (each.is_checked and each.name != "SequentialCell")
        if is_whole and each.kind != "optimizer" and is_writable(each.code):
            yield from [each] if each.kind != "read" or each is call else []
        else:
            yield from (leaf for child in logs.children(side, each) for leaf in under(child))

    leaves = list(islice(under(call), MAX_CALLS + 1))
    if not 0 < len(leaves) <= MAX_CALLS:
        raise Unwritable
    return leaves


def _result_seen(blame: Blame, logs: PairedLogs, side: int, call: LoggedCall) -> str:
    """The name of the result that differed, if it was one of this call's."""
    own = call if side == NEW else logs.partner(OLD, call)
    return blame.operand[1] if own is blame.seen_at and blame.operand[0] == "outputs" else ""


def _styles(blame: Blame, logs: PairedLogs, modes_differ: bool) -> Iterator[Style]:
    gradients: Sequence[int | str | None] = [None]
    if blame.is_backward or blame.place.kind == "gradient":
        gradients = [*range(_GRADIENTS), WEIGHTS]
    around = (blame.place, *logs.above(blame.side, blame.place))
    is_jit = any(each.kind == "compiled" for each in around)
    for is_exact in (False, True):
        for of in gradients:
            if blame.kind != "compiled":
                yield Style("", of, is_exact)
            elif modes_differ and not is_jit:
                yield Style("cell", of, is_exact)
            else:
                yield Style("jit" if is_jit else "graph", of, is_exact)


def _of_initial_weights(blame: Blame, logs: PairedLogs) -> Iterator[Draft]:
    call, name = blame.place, blame.operand[1]
    with suppress(Unwritable):
        statement, builder = parsed(call.code), DraftBuilder()
        if call.kind == "layer" and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            making = builder.written(statement.value.func)
            yield builder.draft([_SEEDING, f"layer = {making}", printing(f"layer.{name}")])
    array = call.inputs[name].array
    for code in logs.logs[OLD].remarks.get("initializers", ()) if array else ():
        with suppress(Unwritable):
            builder = DraftBuilder()
            assert array
            weight = (
                f"initializer.initializer({builder.written(parsed(code))}, {array.shape}, ms.{array.dtype})"
            )
            yield builder.draft([_SEEDING, f"weight = {weight}.init_data()", printing("weight")])


def _of_optimizer(blame: Blame, logs: PairedLogs) -> Iterator[Draft]:
    _, call = _both_runs(logs, blame.side, blame.place)[0]
    seen = re.fullmatch(r"(\w+)\[(\d+)\]", call.held.get(blame.operand[1], ""))
    count = sum(each.role == TRAINABLE for each in call.inputs.values())
    for at in [int(seen[2])] if seen else range(min(count, _TRIED_WEIGHTS)):
        for has_state in (False, True):
            with suppress(Unwritable):
                yield _optimizer_step(call, at, seen[1] if seen else "parameters", has_state)


def _optimizer_step(call: LoggedCall, at: int, shown: str, has_state: bool) -> Draft:
    """Of one weight. `shown` is the optimizer's list that holds what differed, such as `moments`."""
    builder, by_place = DraftBuilder(), {place: call.inputs[name] for name, place in call.held.items()}
    weight, gradient = by_place.get(f"parameters[{at}]"), call.inputs.get(f"x{at}")
    if not (weight and weight.array and gradient and gradient.array):
        raise Unwritable
    builder.add_input("weight", weight.array, form="parameter", parameter=weight.parameter.rpartition(".")[2])
    builder.add_input("gradient", gradient.array)
    lines = [f"optimizer = {builder.written(_making_for_one(call.code, f'p{at}'), {f'p{at}': 'weight'})}"]
    for place, operand in by_place.items() if has_state else ():
        own, _, index = place.partition("[")
        is_ours = index == f"{at}]" or (not index and operand.role == SETTING)
        if is_ours and own != "parameters" and operand.array:
            values = builder.add_input(own.strip("_"), operand.array)
            lines.append(f"ops.assign(optimizer.{own}{'[0]' if index else ''}, {values})")
    step = [builder.written(parsed(f"optimizer.{each}")) for each in call.setup if is_writable(each)]
    step.append("optimizer((gradient,))")
    lines += step if has_state else [f"for _ in range({_STEPS}):", *(f"    {each}" for each in step)]
    prints = ["weight"] if shown == "parameters" else ["weight", f"optimizer.{shown}[0]"]
    return builder.draft([*lines, *map(printing, prints)])


def _making_for_one(code: str, kept: str) -> ast.expr:
    """The optimizer as the program made it, but with one weight, in its own group if there are groups."""
    # A schedule of the program's own has no spelling, and some optimizers have no default rate.
    code = re.sub(r"\b(learning_rate=|lr=|'lr': )\.\.\.", r"\g<1>0.01", code)
    statement = parsed(re.sub(r"\bparams=\.\.\.", f"params=[{kept}]", code))
    assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    making = statement.value.func

    def is_dropped(item: ast.expr) -> bool:
        text = ast.unparse(item)
        weights = re.findall(r"\bp\d+\b", text)
        is_empty_group = isinstance(item, ast.Dict) and not weights
        return is_empty_group or "'order_params'" in text or (bool(weights) and kept not in weights)

    for node in ast.walk(making):
        if isinstance(node, ast.List | ast.Tuple):
            node.elts = [each for each in node.elts if not is_dropped(each)]
    return making
