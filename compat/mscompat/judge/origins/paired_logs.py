"""The calls of a first run and of one that was forced to it, and what can be blamed among them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from mscompat.judge.origins.gaps import ArrayGap, ArrayJudge
from mscompat.protocol.calls import UNFOLLOWED, CallLog, LoggedCall, Operand, Operands, Trial
from mscompat.records.results import OriginKind

OLD, NEW = 0, 1
_MAX_SUSPECTS = 1000
_RANDOM = re.compile(
    r"(?i)dropout|rand|uniform|normal(?!i)|bernoulli|multinomial|poisson|[.]gamma|shuffle$|rrelu"
)
# These only arrange values, so they are not taken for the operator that a layer is about.
_ARRANGING = re.compile(
    r"(?i)[.](reshape|cast|astype|transpose|expand_?dims|(un)?squeeze|view|flatten|__getitem__)"
)


@dataclass
class Blame:
    """One call that is at fault, and where that showed."""

    kind: OriginKind
    side: int  # the run that `place` and `operator` are of: the first, if only that has them
    place: LoggedCall  # gives the layer and the line
    operator: LoggedCall | None = None
    is_backward: bool = False
    # The second run's call at which it showed, and the operand there, as in ("outputs", "y0").
    seen_at: LoggedCall | None = None
    operand: tuple[str, str] = ("", "")
    gap: ArrayGap | None = None
    words: str = ""  # how it differs, if there is no gap
    trial: Trial | None = None
    # It lies between the calls that are forced, so only its layer is certain, and the operator is inferred.
    is_between: bool = False
    is_weak: bool = False  # it may follow from something unseen, so it counts only if nothing else does
    is_doubtful: bool = False  # it may be rounding, which only a nudged run can tell
    computed_by: LoggedCall | None = None  # the second run's call whose inputs decide the value

    @property
    def layer(self) -> tuple[str, str | None]:
        return self.place.network, self.place.cell

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for blames that are one origin."""
        place = self.place
        is_whole_layer = place.cell is not None and (self.is_between or place.kind == "layer")
        where = () if is_whole_layer else (place.file, place.line, place.name)
        return self.kind, self.is_backward, *self.layer, *where


class PairedLogs:
    def __init__(self, old: CallLog, new: CallLog, judge: ArrayJudge) -> None:
        self.logs, self.judge, self.stream = (old, new), judge, new.stream
        self._of_old = {call.partner: call for call in new.calls if call.partner is not None}
        self._children: list[defaultdict[int | None, list[LoggedCall]]] = []
        for log in self.logs:
            self._children.append(defaultdict(list))
            for call in log.calls:
                self._children[-1][call.parent].append(call)

    def partner(self, side: int, call: LoggedCall) -> LoggedCall | None:
        if side == OLD:
            return self._of_old.get(call.number)
        return None if call.partner is None else self.logs[OLD].calls[call.partner]

    def children(self, side: int, call: LoggedCall) -> list[LoggedCall]:
        return self._children[side][call.number]

    def below(self, side: int, call: LoggedCall) -> Iterator[LoggedCall]:
        for child in self.children(side, call):
            yield child
            yield from self.below(side, child)

    def above(self, side: int, call: LoggedCall) -> Iterator[LoggedCall]:
        """From its parent outwards."""
        while call.parent is not None:
            call = self.logs[side].calls[call.parent]
            yield call

    def outermost(self, side: int, call: LoggedCall) -> LoggedCall:
        return [call, *self.above(side, call)][-1]

    def layer_around(self, side: int, call: LoggedCall) -> LoggedCall | None:
        """The nearest layer around it that was forced."""
        return next((each for each in self.above(side, call) if self.is_compared(side, each)), None)

    def is_compared(self, side: int, call: LoggedCall) -> bool:
        partner = self.partner(side, call)
        return bool(partner and partner.is_checked and call.is_checked)

    def gaps(self, old: Operands, new: Operands) -> Iterator[tuple[str, ArrayGap]]:
        for name in new:
            if name in old and (found := self.judge.apart(old[name].array, new[name].array)):
                yield name, found

    def uses_of(self, side: int, call: LoggedCall, name: str) -> list[LoggedCall]:
        """The calls that take or pass on one of its outputs."""
        return self._uses[side].get((call.number, name), [])

    def first_layer_with(self, parameter: str) -> LoggedCall | None:
        """The second run's first call inside a layer that takes this parameter."""
        return self._first_users.get(parameter)

    def is_random(self, side: int, call: LoggedCall) -> bool:
        calls = (call, *self.below(side, call))
        return any(each.kind == "operator" and _RANDOM.search(each.name) for each in calls)

    def main_operator(self, side: int, layer: LoggedCall) -> LoggedCall | None:
        """The one operator that a layer computes with, if it has just one and no other layers."""
        if any(each.kind in ("layer", "optimizer") and each.is_checked for each in self.below(side, layer)):
            return None
        own = [
            each for each in self.below(side, layer) if each.kind == "operator" and each.cell == layer.cell
        ]
        computing = [each for each in own if not _ARRANGING.search(each.name)] or own
        return computing[0] if len({each.name for each in computing}) == 1 else None

    def behind(self, side: int, operand: Operand, within: LoggedCall | None) -> list[LoggedCall] | None:
        """The unforced operators that a tensor came from, in order. None if it came from an unfollowed call.

        `within` is the layer that they are sought in: what goes into it has been forced.
        """
        calls, found = self.logs[side].calls, dict[int, LoggedCall]()
        pending, seen = [operand.source], set()
        # Unless it is that: layers also hand tensors to each other through their attributes.
        first = within.number if within and operand.source and operand.source[0] > within.number else -1
        while pending and len(found) < _MAX_SUSPECTS:
            if (source := pending.pop()) is None or source in seen:
                continue
            seen.add(source)
            number, name = source
            if number == UNFOLLOWED:
                return None
            call = calls[number]
            if number <= first or name not in call.outputs or self._is_forced(side, call, "outputs", name):
                continue
            if call.kind == "operator":
                found[number] = call
                inputs = call.inputs.items()
                pending += [
                    each.source for at, each in inputs if not self._is_forced(side, call, "inputs", at)
                ]
            else:
                pending.append(call.outputs[name].source)
        return [found[number] for number in sorted(found)]

    def maker_of(self, side: int, operand: Operand) -> LoggedCall | None:
        """The operator that gave a tensor, also if layers have handed it on since."""
        source = operand.source
        while source and source[0] != UNFOLLOWED:
            call = self.logs[side].calls[source[0]]
            if call.kind == "operator":
                return call
            source = call.outputs[source[1]].source if source[1] in call.outputs else None
        return None

    def culprit_among(self, old: list[LoggedCall], new: list[LoggedCall]) -> tuple[int, LoggedCall] | None:
        """Of the operators behind a tensor that differs, the one that most likely made it differ."""
        for call in new:
            partner = self.partner(NEW, call)
            if partner and any(self.gaps(partner.outputs, call.outputs)):
                if not any(self.gaps(partner.inputs, call.inputs)) or call is new[0]:
                    return NEW, call
                break
        for side, calls in ((NEW, new), (OLD, old)):
            # Releases arrange a layer's work in other ways, so a call that only one makes may be harmless.
            alone = [call for call in calls if not self.partner(side, call) and self._is_news(side, call)]
            if alone:
                return side, min(
                    alone, key=lambda call: (bool(_ARRANGING.search(call.name)), not call.is_checked)
                )
        return None

    def _is_news(self, side: int, call: LoggedCall) -> bool:
        """Whether it gave values that no operator of the other run gave."""
        known = self._contents[1 - side]
        return any(each.array and each.array.content not in known for each in call.outputs.values())

    def _is_forced(self, side: int, call: LoggedCall, what: str, name: str) -> bool:
        forced = call if side == NEW else self.partner(OLD, call)
        operand = forced and getattr(forced, what).get(name)
        return bool(operand and operand.is_forced)

    @cached_property
    def _first_users(self) -> dict[str, LoggedCall]:
        in_layers = (call for call in reversed(self.logs[NEW].calls) if call.cell is not None)
        return {each.parameter: call for call in in_layers for each in call.inputs.values()}

    @cached_property
    def _contents(self) -> list[set[object]]:
        results = (
            (call.outputs.values() for call in log.calls if call.kind == "operator") for log in self.logs
        )
        return [
            {each.array.content for outputs in side for each in outputs if each.array} for side in results
        ]

    @cached_property
    def _uses(self) -> list[dict[tuple[int, str], list[LoggedCall]]]:
        uses: list[dict[tuple[int, str], list[LoggedCall]]] = [{}, {}]
        for side, log in enumerate(self.logs):
            for call in log.calls:
                for operand in (*call.inputs.values(), *call.outputs.values()):
                    if operand.source:
                        uses[side].setdefault(operand.source, []).append(call)
        return uses
