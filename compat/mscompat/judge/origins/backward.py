"""Blame the calls that pass another gradient back, although they were given the same one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mscompat.judge.origins.gaps import largest_in
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.protocol.calls import Event, LoggedCall


class BackwardBlamer:
    """Give it the second run's calls and gradients in the order of their events."""

    def __init__(self, logs: PairedLogs) -> None:
        self._logs = logs
        self._users: defaultdict[str, list[LoggedCall]] = defaultdict(list)  # of each parameter, in this step
        # A gradient that stops on one target is missing from all that it would have reached. So each
        # outermost call has at most one cut, which takes the blame for those.
        self._cuts: dict[int, Blame] = {}
        for side in (OLD, NEW):
            for event in logs.logs[side].events:
                root = logs.outermost(side, event.call) if event.name else None
                own = root if side == NEW or not root else logs.partner(OLD, root)
                is_open = own and (own.number not in self._cuts or self._cuts[own.number].is_weak)
                if own and is_open and self._is_missing(side, event):
                    cut = self._cut_at(side, event)
                    self._cuts[own.number] = self._cuts.get(own.number, cut) if cut.is_weak else cut

    def note(self, call: LoggedCall) -> None:
        for operand in call.inputs.values() if call.is_recorded else ():
            if operand.parameter:
                self._users[operand.parameter].append(call)

    def of_gradient(self, old: LoggedCall, event: Event) -> Iterator[Blame]:
        new, name, logs = event.call, event.name, self._logs
        before, after = getattr(old, event.what).get(name), getattr(new, event.what)[name]
        if not (before and (gap := logs.judge.apart(before.array, after.array))):
            return
        if event.what == "output_gradients":
            blame = self._cut_of(new) or self._after(NEW, new, name)
        else:
            is_innermost = not any(each.is_checked for each in logs.children(NEW, new))
            cut = None if is_innermost and self._has_its_gradients(new) else self._cut_of(new)
            # If the cut has no known cause, the layer around it may have a `bprop` of its own.
            blame = cut if cut and not (cut.is_weak and new.kind == "layer") else self._of_own(NEW, new)
        yield replace(blame, seen_at=new, operand=(event.what, name), gap=gap)

    def of_results(self, old: LoggedCall, new: LoggedCall) -> Iterator[Blame]:
        """A weight's gradient comes from the calls that use it. It is known only when all are summed."""
        users, self._users = self._users, defaultdict(list)
        for name, gap in self._logs.gaps(old.outputs, new.outputs):
            operand = new.outputs[name]
            if operand.source:  # the function's own value
                continue
            calls = users.get(operand.parameter, [])
            reached = [each for each in calls if self._has_its_gradients(each)]
            cut = self._cut_of(calls[0] if calls else new)
            if cut and not (calls and len(reached) == len(calls)):
                blame = cut
            elif calls:
                alone = [each for each in calls if not self._logs.is_compared(NEW, each)]
                blame = self._of_own(NEW, (alone or calls)[0])
                blame.is_between |= bool(alone)
                blame.is_weak = len({(each.network, each.cell) for each in calls}) > 1
            else:
                blame = Blame("call", NEW, new, is_backward=True, is_between=True, is_weak=True)
            yield replace(blame, seen_at=new, operand=("outputs", name), gap=gap)

    def _of_own(self, side: int, call: LoggedCall) -> Blame:
        logs, computed_by = self._logs, call if side == NEW else None
        if call.kind != "layer":
            return Blame("call", side, call, call, True, computed_by=computed_by)
        alone = self._only_in_one(side, call)
        is_innermost = not any(each.is_checked for each in logs.children(side, call))
        if alone and not is_innermost:
            return Blame(
                "call", *alone, _if_operator(alone[1]), True, is_between=True, computed_by=computed_by
            )
        operator = logs.main_operator(side, call) if is_innermost else None
        return Blame("call", side, call, operator, True, computed_by=computed_by)

    def _after(self, side: int, call: LoggedCall, name: str) -> Blame:
        """Each forced use of its output has passed the same gradient back, so another use is at fault."""
        logs = self._logs
        around = logs.layer_around(side, call)
        computed_by = around if side == NEW else None
        for each, own in ((side, call), (1 - side, logs.partner(side, call))):
            for use in logs.uses_of(each, own, name) if own else ():
                is_seen = logs.is_compared(each, use) and use.input_gradients
                if use.number > own.number and not is_seen and use.kind in ("operator", "layer"):  # type: ignore[union-attr]
                    return Blame(
                        "call", each, use, _if_operator(use), True, is_between=True, computed_by=computed_by
                    )
        # With no layer around it, it is the gradient that the backward pass starts from, or a hook.
        return Blame("call", side, around or call, None, True, is_between=True, computed_by=computed_by)

    def _only_in_one(self, side: int, layer: LoggedCall) -> tuple[int, LoggedCall] | None:
        """The first of the program's own calls in a layer that the other run does not make."""
        logs = self._logs
        for each, own in ((side, layer), (1 - side, logs.partner(side, layer))):
            for child in logs.children(each, own) if own else ():
                if child.kind == "operator" and child.is_recorded and not logs.partner(each, child):
                    return each, child
        return None

    def _has_its_gradients(self, call: LoggedCall) -> bool:
        partner = self._logs.partner(NEW, call)
        return partner is None or partner.output_gradients.keys() == call.output_gradients.keys()

    def _is_missing(self, side: int, event: Event) -> bool:
        """Older releases pass zeros back where newer ones pass nothing."""
        partner = self._logs.partner(side, event.call)
        if not (partner and partner.is_checked and partner.has_ended) or event.name in getattr(
            partner, event.what
        ):
            return False
        array = getattr(event.call, event.what)[event.name].array
        return bool(array and largest_in(array))

    def _cut_at(self, side: int, event: Event) -> Blame:
        """Blame the run that lacks this gradient.

        A call computes no gradient for an input that leads to no weight. So the cause of a missing one often
        lies further back, in an operator that only this run calls.
        """
        logs, lacking = self._logs, self._logs.partner(side, event.call)
        assert lacking
        if event.what == "output_gradients":
            blame = self._after(1 - side, lacking, event.name)
            blame.is_weak = logs.partner(blame.side, blame.place) is not None
            return blame
        maker = logs.maker_of(1 - side, lacking.inputs[event.name]) if event.name in lacking.inputs else None
        if maker and maker.is_checked and not logs.partner(1 - side, maker):
            return Blame("call", 1 - side, maker, maker, True, is_between=True)
        return replace(self._of_own(1 - side, lacking), is_weak=True)

    def _cut_of(self, call: LoggedCall) -> Blame | None:
        return self._cuts.get(self._logs.outermost(NEW, call).number)


def _if_operator(call: LoggedCall) -> LoggedCall | None:
    return call if call.kind == "operator" else None
