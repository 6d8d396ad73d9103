"""Blame the calls whose results differ, and whatever made a call's inputs differ."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from mscompat.judge.origins.gaps import ArrayGap
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.probe.capture.weights import SETTING, SLOT, TRAINABLE
from mscompat.protocol.calls import LoggedCall

_UNINITIALISED = re.compile(r"(?i)empty")


class ForwardBlamer:
    """Give it the second run's calls in the order of their events."""

    def __init__(self, logs: PairedLogs) -> None:
        self._logs = logs
        self._blamed: set[int] = set()  # calls of the second run that are at fault, or were given a fault
        self._parameters: set[str] = set()  # that have been used
        self._random: set[tuple[object, ...]] = set()  # places that have drawn random numbers
        self._may_have_leaked = False  # some difference could not be forced away

    def of_inputs(self, old: LoggedCall, new: LoggedCall) -> Iterator[Blame]:
        before, after = (sum(each.role == TRAINABLE for each in call.inputs.values()) for call in (old, new))
        if new.kind == "optimizer" and before != after:
            self._may_have_leaked = True
            yield Blame(
                "call", NEW, new, new, seen_at=new, words=f"it trains {after} parameters, not {before}"
            )
            return
        for name, gap in self._logs.gaps(old.inputs, new.inputs):
            if blame := self._of_arrival(old, new, name, gap):
                blame.seen_at, blame.operand, blame.gap = new, ("inputs", name), gap
                yield blame
        self._parameters.update(each.parameter for each in new.inputs.values())

    def of_outputs(self, old: LoggedCall, new: LoggedCall) -> Iterator[Blame]:
        logs = self._logs
        unforced = {
            name: each for name, each in new.inputs.items() if not each.is_forced and each.role != SETTING
        }
        # After a gap, a Python number among its arguments may have drifted.
        has_drifted = new.is_after_gap and old.code != new.code and new.parent is None
        if has_drifted or any(logs.gaps(old.inputs, unforced)):
            self._blamed.add(new.number)  # so that what follows from it is passed over too
            self._may_have_leaked = True
            return
        if self._is_left_to_chance(new) or (new.kind == "optimizer" and "x0" in unforced):
            return
        counts = [sum(name.startswith("y") for name in call.outputs) for call in (old, new)]
        if counts[0] != counts[1] and new.kind != "optimizer":
            blame = self._of_own(new)
            blame.seen_at, blame.words = (
                new,
                f"the number of its results went from {counts[0]} to {counts[1]}",
            )
            yield blame
            return
        for name, after in new.outputs.items():
            if name not in old.outputs or after.role == SETTING or not self._is_used(old, new, name):
                continue
            start = old.inputs[name].array if after.role == TRAINABLE and name in old.inputs else None
            if gap := logs.judge.apart(old.outputs[name].array, after.array, start):
                found = self._of_result(old, new, name)
                if found:
                    found.seen_at, found.operand, found.gap, found.computed_by = (
                        new,
                        ("outputs", name),
                        gap,
                        new,
                    )
                    self._may_have_leaked |= not after.is_forced
                    yield found

    def _of_result(self, old: LoggedCall, new: LoggedCall, name: str) -> Blame | None:
        if new.kind != "layer" or new.outputs[name].parameter:
            return self._of_own(new)
        logs = self._logs
        theirs, ours = logs.behind(OLD, old.outputs[name], old), logs.behind(NEW, new.outputs[name], new)
        if theirs is None or ours is None or self._blamed.intersection(each.number for each in ours):
            return None
        # In another kind of layer all operators are new, and none is more to blame than the rest.
        if old.type == new.type and (culprit := logs.culprit_among(theirs, ours)):
            return self._of_culprit(*culprit)
        return self._of_own(new)

    def _of_culprit(self, side: int, operator: LoggedCall) -> Blame:
        """Inside a layer that the other target does not call, one operator is as new as the next."""
        logs = self._logs
        around = takewhile(lambda each: not logs.partner(side, each), logs.above(side, operator))
        if layers := [each for each in around if each.kind == "layer" and each.is_checked]:
            return Blame("call", side, layers[-1], logs.main_operator(side, layers[-1]), is_between=True)
        return Blame("call", side, operator, operator, is_between=True)

    def _of_own(self, call: LoggedCall) -> Blame:
        self._blamed.add(call.number)
        if call.kind in ("batch", "stage"):
            return Blame("data", NEW, call)
        operator = self._logs.main_operator(NEW, call) if call.kind == "layer" else call
        return Blame("call", NEW, call, operator)

    def _of_arrival(self, old: LoggedCall, new: LoggedCall, name: str, gap: ArrayGap) -> Blame | None:
        """All that was forced before it is equal, so an input differs because of what was not."""
        logs, before, after = self._logs, old.inputs[name], new.inputs[name]
        if after.role == SETTING:
            return None
        if after.parameter:
            is_first = after.parameter not in self._parameters and after.role != SLOT
            if new.is_after_gap or (after.source and after.source[0] in self._blamed):
                return None
            # Outside a layer, the program may only be about to overwrite it.
            is_in_use = new.cell is not None or new.is_recorded or new.kind == "optimizer"
            user = logs.first_layer_with(after.parameter) or new
            return Blame("weights", NEW, user, is_weak=not (is_first and is_in_use))
        around = logs.layer_around(NEW, new)
        theirs, ours = (
            logs.behind(OLD, before, around and logs.partner(NEW, around)),
            logs.behind(NEW, after, around),
        )
        if theirs is None or ours is None or self._blamed.intersection(each.number for each in ours):
            return None
        is_doubtful = self._may_have_leaked or (new.is_after_gap and not around)
        if culprit := logs.culprit_among(theirs, ours):
            return replace(self._of_culprit(*culprit), is_weak=is_doubtful, computed_by=around)
        if before.source is None and after.source is None:
            # After `backward`, an optimizer is given gradients that no followed call has returned.
            is_doubtful = self._may_have_leaked or new.is_after_gap or new.kind == "optimizer"
            return Blame("outside", NEW, new, is_weak=is_doubtful)
        # The program hands it another tensor.
        return Blame("call", NEW, around or new, is_between=True, is_weak=is_doubtful or not around)

    def _is_used(self, old: LoggedCall, new: LoggedCall, name: str) -> bool:
        """Some operators have further outputs for their gradient's use, which may be uninitialised memory."""
        if new.kind != "operator" or "y1" not in new.outputs or not name.startswith("y"):
            return True
        return bool(self._logs.uses_of(NEW, new, name) or self._logs.uses_of(OLD, old, name))

    def _is_left_to_chance(self, call: LoggedCall) -> bool:
        """A seed fixes an operator's first draw. Later ones can depend on timing, as Dropout's do."""
        if call.kind == "operator" and _UNINITIALISED.search(call.name):
            return True
        is_innermost = not any(each.is_checked for each in self._logs.children(NEW, call))
        if not (is_innermost and self._logs.is_random(NEW, call)):
            return False
        place = call.network, call.cell, call.file, call.line
        is_repeat = place in self._random
        self._random.add(place)
        return is_repeat
