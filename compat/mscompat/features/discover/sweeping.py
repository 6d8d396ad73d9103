"""Generate the calls of a few names, run them on both targets, and repeat those that differ."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mscompat.features.discover import seeds, variations
from mscompat.features.discover.calls import GeneratedCall
from mscompat.features.discover.outcomes import CallOutcome, OutcomeJudge, Symptom
from mscompat.features.discover.running import CallRunner
from mscompat.features.discover.surface import Member

MAX_SEEDS = 3  # of one name
_NUDGES = (2, -3, 5)  # in units of the last place
NO_KERNEL, NO_CALL = "it has no kernel for this device", "no call was found that runs"


class Batch(Struct):
    """Names that share a process. Each is given as both targets describe it."""

    seed: int
    members: list[tuple[Member, Member]]
    relatives: dict[str, list[str]]  # of each path, itself among them
    documented: tuple[list[str], list[str]]  # on each target, the relatives whose examples may be run
    device: str


class Disagreement(Struct):
    call: GeneratedCall
    symptom: Symptom
    failure: str  # of the target on which it failed, if it did
    is_repeated: bool  # or else it may come from an earlier call


class Swept(Struct):
    calls: int = 0
    ran: int = 0  # on at least one target
    disagreements: list[Disagreement] = []
    unexercised: dict[str, str] = {}  # why
    unsteady: dict[str, int] = {}  # by name: how many calls gave random or uninitialised results
    history: dict[str, list[str]] = {}  # the code of all calls, in order, for names that have a disagreement


class _Tried(NamedTuple):
    call: GeneratedCall
    before: CallOutcome
    after: CallOutcome

    @property
    def ran(self) -> bool:
        return self.before.shows_something or self.after.shows_something

    @property
    def is_one_sided(self) -> bool:
        return self.before.ran != self.after.ran


class Sweep:
    def __init__(self, batch: Batch, runners: Sequence[CallRunner], judge: OutcomeJudge) -> None:
        self._batch, self._runners, self._judge = batch, runners, judge
        self._members = {old.path: (old, new) for old, new in batch.members}
        self.tried: dict[str, _Tried] = {}  # by code

    def run(self) -> Swept:
        ran = self._seeds()
        ran += self._try(self._of_arguments(ran))
        newest = {name: member for name, (_, member) in self._members.items()}
        generators = {name: random.Random(f"{self._batch.seed} {name}") for name in newest}
        ran += self._try(
            chain(*(variations.of_data(each, newest[each.name], generators[each.name]) for each in ran))
        )
        by_name = {name: [each for each in ran if each.name == name] for name in newest}
        self._try(chain(*map(variations.compiled, by_name.values(), generators.values())))
        result = Swept(len(self.tried), sum(each.ran for each in self.tried.values()))
        result.unexercised = {name: self._why_not(name) for name, calls in by_name.items() if not calls}
        self._repeat(result)
        return result

    def _seeds(self) -> list[GeneratedCall]:
        batch, members = self._batch, [member for _, member in self._members.values()]
        examples: dict[str, list[GeneratedCall]] = defaultdict(list)
        for runner, paths in zip(self._runners, batch.documented, strict=True):
            found = runner.examples([path, *batch.relatives[path]] for path in paths)
            for path, calls in zip(paths, found, strict=True):
                examples[path] += calls
        of_family = ([*chain(*(examples[path] for path in batch.relatives[each.path]))] for each in members)
        ran = self._try(chain(*map(seeds.candidates, members, of_family)))
        seeded = {each.name for each in ran if not self.tried[each.code].is_one_sided}
        ran += self._try(chain(*(seeds.guesses(each) for each in members if each.path not in seeded)))
        # The variations of a call that only one target takes would show nothing but that.
        ran.sort(key=lambda each: self.tried[each.code].is_one_sided)
        return [call for member in members for call in _unlike(member, ran)]

    def _of_arguments(self, started: list[GeneratedCall]) -> Iterator[GeneratedCall]:
        """By the signature on each target, since a keyword may have come or gone."""
        for seed in started:
            for member in dict.fromkeys(self._members[seed.name]):
                varied = variations.of_arguments(seed, member)
                yield from (each for each in varied if seeds.fits(member, each.arguments))

    def _try(self, calls: Iterable[GeneratedCall]) -> list[GeneratedCall]:
        """Gives those that are new, and ran on either target."""
        new: dict[str, GeneratedCall] = {}
        for call in calls:
            if (code := call.code) not in self.tried:
                new.setdefault(code, call)
        outcomes = [runner.run(new) for runner in self._runners]
        tried = dict(zip(new, map(_Tried, new.values(), *outcomes), strict=True))
        self.tried |= tried
        return [each.call for each in tried.values() if each.ran]

    def _why_not(self, name: str) -> str:
        tried = [each for each in self.tried.values() if each.call.name == name]
        documented = {device for each in self._members[name] for device in each.platforms}
        if (documented and self._batch.device not in documented) or any(
            each.after.lacks_kernel for each in tried
        ):
            return NO_KERNEL
        return NO_CALL

    def _rounded(self, differing: list[_Tried]) -> set[str]:
        """The code of those whose values differ by no more than rounding."""
        trials = list(product(differing, _NUDGES))
        nudged = self._runners[0].run(variations.nudged(each.call, units).code for each, units in trials)
        pairs = zip(trials, nudged, strict=True)
        return {each.call.code for (each, _), outcome in pairs if self._judge.is_rounding(*each, outcome)}

    def _repeat(self, result: Swept) -> None:
        """In new processes and in the opposite order, twice, with other seeds and other free memory."""
        judge = self._judge
        first = {code: how for code, each in self.tried.items() if (how := judge.symptom(*each))}
        rounded = self._rounded([self.tried[code] for code, how in first.items() if how == "values"])
        codes = [each for each in reversed(first) if each not in rounded]
        repeats = [zip(runner.run(codes, 1), runner.run(codes, 2), strict=True) for runner in self._runners]
        unsteady: Counter[str] = Counter()
        random_names, found = set(), []
        for code, *pairs in zip(codes, *repeats, strict=True):
            call, *outcomes = self.tried[code]
            old, new = (judge.steady_part(call, *pair) for pair in pairs)
            old_moves, new_moves = old != pairs[0][0], new != pairs[1][0]
            symptom = judge.symptom(call, old, new) if old and new else None
            if old_moves and new_moves and not call.edits and call.form == "plain":
                random_names.add(call.name)
            if symptom:
                found.append(Disagreement(call, symptom, _failure(old, new), True))
            elif new_moves and not old_moves:
                found.append(Disagreement(call, "flaky", "", True))
            elif old_moves:
                unsteady[call.name] += 1
            else:
                found.append(Disagreement(call, first[code], _failure(*outcomes), False))
        for each in reversed(found):
            # A few random numbers may well come out twice alike.
            if each.call.name in random_names and each.symptom in ("values", "not finite", "flaky"):
                unsteady[each.call.name] += 1
            else:
                result.disagreements.append(each)
        result.unsteady = dict(unsteady)
        for name in {each.call.name for each in result.disagreements}:
            result.history[name] = [code for code, each in self.tried.items() if each.call.name == name]


def _failure(before: CallOutcome | None, after: CallOutcome | None) -> str:
    return next((each.failure for each in (after, before) if each and not each.ran), "")


def _unlike(member: Member, calls: list[GeneratedCall]) -> list[GeneratedCall]:
    """The first few calls of this name that differ in more than their numbers."""
    kinds: dict[object, GeneratedCall] = {}
    for call in (each for each in calls if each.name == member.path):
        kind = tuple(
            (
                each.keyword,
                each.value if isinstance(each.constant, str) else type(each.constant),
                *(array.is_float for array in each.arrays[:1] if at),
            )
            for at, each in enumerate(call.arguments)
        )
        kinds.setdefault(call if seeds.has_few_forms(member) else kind, call)
    kept = list(kinds.values())[: None if seeds.has_few_forms(member) else MAX_SEEDS]
    return kept[:1] + [replace(each, edits=("example",)) for each in kept[1:]]
