"""The verdict on two observations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from mscompat.compare.noise import Masks
from mscompat.compare.output_diff import output_differences, unpad_arrays
from mscompat.compare.tolerance import Tolerance
from mscompat.compare.value_diff import value_differences
from mscompat.records.observation import (
    Exited,
    Missing,
    Observation,
    Raised,
    Returned,
    TimedOut,
    died,
    ran,
    summarize,
)
from mscompat.records.results import Difference, PairDetail, Verdict

MAX_LISTED = 10


@dataclass(frozen=True)
class Comparer:
    tolerance: Tolerance
    masks: Masks

    def judge(self, before: Observation, after: Observation) -> tuple[Verdict, PairDetail]:
        if missing := [each for each in (before, after) if isinstance(each, Missing)]:
            verdict = Verdict.BROKE if any(each.fell_back for each in missing) else Verdict.NOT_RUN
            return verdict, PairDetail(reason="; ".join(dict.fromkeys(each.reason for each in missing)))
        if before == after == Returned(None):
            return Verdict.UNTESTED, PairDetail(reason="returns nothing on both; return what to compare")
        if ran(before) and ran(after):
            differences = self._differences(before, after)
            listed = list(islice(differences, MAX_LISTED))
            detail = PairDetail(differences=listed, unlisted=sum(1 for _ in differences))
            return Verdict.CHANGED if listed else Verdict.SAME, detail
        verdict, size = _judge_failure(before, after)
        if verdict == Verdict.SAME:
            return verdict, PairDetail()
        difference = Difference("outcome", size, summarize(before), summarize(after))
        return verdict, PairDetail(
            reason=size if verdict == Verdict.UNTESTED else "", differences=[difference]
        )

    def alike(self, one: Observation, other: Observation) -> bool:
        """Whether two runs behaved in one way. Failures are told apart by kind, not by wording."""
        if ran(one) and ran(other):
            return next(self._differences(one, other), None) is None
        match one, other:
            case Raised(), Raised():
                return (one.type, one.declared) == (other.type, other.declared)
            case Exited(), Exited():
                return (one.status, one.error) == (other.status, other.error)
            case TimedOut(), TimedOut():
                return True
        return one == other

    def without_noise(self, observation: Observation) -> Observation:
        match observation:
            case Returned(value):
                return Returned(self.masks.value(value))
            case Raised(cause=cause):
                return msgspec.structs.replace(observation, cause=self.masks.text(cause))
            case Exited(status, stdout, stderr, error, cause):
                out, err = (unpad_arrays(self.masks.text("\n".join(lines))) for lines in (stdout, stderr))
                return Exited(status, out.split("\n"), err.split("\n"), error, self.masks.text(cause))
        return observation

    def _differences(self, before: Observation, after: Observation) -> Iterator[Difference]:
        if msgspec.json.encode(before) == msgspec.json.encode(after):
            return
        match self.without_noise(before), self.without_noise(after):
            case Returned(old), Returned(new):
                yield from value_differences(old, new, self.tolerance, "result")
            case Exited() as old, Exited() as new:
                yield from output_differences(old.stdout, new.stdout, self.tolerance, "stdout")
                yield from output_differences(old.stderr, new.stderr, self.tolerance, "stderr")
            case _:
                yield Difference("outcome", "a case and a script", summarize(before), summarize(after))


def _judge_failure(before: Observation, after: Observation) -> tuple[Verdict, str]:
    """The verdict where at least one side did not run to its end."""
    if ran(after):
        return Verdict.FIXED, "failed, now runs"
    if died(after) and not died(before):
        return Verdict.CRASHED, "now runs out of time" if isinstance(after, TimedOut) else "now dies"
    if ran(before):
        return Verdict.BROKE, "ran, now fails"
    if isinstance(before, Raised) and isinstance(after, Raised) and (before.declared or after.declared):
        if before.type != after.type:
            return Verdict.CHANGED, f"{before.type} became {after.type}"
        if before.declared and after.declared:
            return Verdict.SAME, ""
    if isinstance(after, Raised) and after.declared and died(before):
        return Verdict.FIXED, "died, now raises as the case allows"
    return Verdict.UNTESTED, "fails on both, so it proves nothing"
