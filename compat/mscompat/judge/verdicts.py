"""The verdict on two observations, given what reruns have shown of their noise and their rounding."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from mscompat.base.redaction import Redactor
from mscompat.judge import value_diff
from mscompat.judge.arrays import LEAST_RESULT, LEAST_WEIGHT, Tolerance
from mscompat.judge.capture_diff import CaptureDiff
from mscompat.judge.captured_gaps import Gauge
from mscompat.judge.file_diff import file_mismatches
from mscompat.judge.file_noise import FileNames, Files, without_moving_bytes
from mscompat.judge.mismatch import Mismatch, Tally
from mscompat.judge.output_diff import OutputDiff, has_content, plain_lines
from mscompat.judge.patterns import without_guessed_noise
from mscompat.judge.ranks import rank_at, rank_results
from mscompat.judge.text_noise import Lines, TextNoise
from mscompat.records.observation import (
    Capture,
    CapturedValue,
    Exited,
    Missing,
    Observation,
    Raised,
    Returned,
    TimedOut,
    capture_of,
    died,
    failures_of,
    ran,
    summarize,
)
from mscompat.records.results import MAX_LISTED, Difference, Observed, PairDetail, Verdict
from mscompat.records.values import Value, with_text
from mscompat.targets.captures.files import is_of_the_release
from mscompat.targets.captures.values import values_of

_STREAMS = ("stdout", "stderr", "messages")
_ILLUSTRATED = 3  # of the differences in numbers
_OF_A_FILE = "file "  # before its name, among the names of texts
_UNCAPTURED = (
    "the golden holds no values, files, warnings or caught failures, so none were compared; record it again"
)
_SWAMPED = (
    "the target does not repeat itself when its inputs move by rounding: it differs from itself as much as "
    "the two targets do"
)


@dataclass(frozen=True)
class Comparer:
    """Compares observations. It is frozen: what later reruns show goes into a new one."""

    tolerance: Tolerance
    redactor: Redactor = field(default_factory=Redactor)
    own_words: Mapping[str, str] = field(default_factory=dict)  # of both targets
    noise: Sequence[tuple[Observation, Observation]] = ()  # each a steady run and a disturbed one
    nudged: Sequence[Observation] = ()  # runs of one target, their base first
    guesses_noise: bool = False  # by `patterns`, as none was measured
    is_bundled: bool = False  # such a case may be about an empty result
    holds_weights: bool = False  # the runs took each step from the same weights, so rounding has not grown
    is_settled: Callable[[CapturedValue], bool] | None = None  # for the values that `trace` has judged
    # Long texts are slow to clean. Comparers with the same redactor and words may share this.
    memory: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def unmeasured(self) -> "Comparer":
        """The same comparer, without what nudged runs have shown."""
        return dataclasses.replace(self, tolerance=self.tolerance.unmeasured, nudged=())

    def judge(self, before: Observation, after: Observation) -> tuple[Verdict, PairDetail]:
        if missing := [each for each in (before, after) if isinstance(each, Missing)]:
            verdict = Verdict.BROKE if any(each.fell_back for each in missing) else Verdict.NOT_RUN
            return verdict, PairDetail(reason="; ".join(dict.fromkeys(each.reason for each in missing)))
        if ran(before) and ran(after):
            return self._judge_results(before, after)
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
            return self.first_mismatch(one, other)[0] is None
        match one, other:
            case Raised(), Raised():
                return (one.type, one.declared) == (other.type, other.declared)
            case Exited(), Exited():
                return (one.status, one.error) == (other.status, other.error)
            case TimedOut(), TimedOut():
                return True
        return one == other

    def first_mismatch(self, before: Observation, after: Observation) -> tuple[Mismatch | None, Tally]:
        """The first mismatch of two runs that ran to their end, and what was met before it."""
        key = id(before), id(after)
        if key not in self._first_mismatches:
            tally = Tally()
            found = None if before is after else next(self._mismatches(before, after, tally), None)
            self._first_mismatches[key] = found, tally, (before, after)  # held, so that the ids stay theirs
        return self._first_mismatches[key][:2]

    def without_noise(self, observation: Observation) -> Observation:
        """The observation with a mark in place of each piece of noise in its text."""
        if isinstance(observation, Raised):
            return replace(observation, cause=self._redacted(observation.cause))
        if not isinstance(observation, Returned | Exited):
            return observation

        def text(name: str) -> list[str]:
            return (
                [line for _, line in self._lines(observation, name)] if self._text(observation, name) else []
            )

        if capture := observation.capture:
            files = [
                replace(
                    without_moving_bytes(name, file, self._noisy_files),
                    name=name,
                    lines=file.lines and text(_OF_A_FILE + name),
                )
                for name, file in self._files(observation).items()
            ]
            capture = replace(capture, files=files, messages=text("messages"))
        if isinstance(observation, Returned):
            return Returned(self._value(observation), capture)
        cause = self._redacted(observation.cause)
        return Exited(
            observation.status, text("stdout") or [""], text("stderr"), observation.error, cause, capture
        )

    def _judge_results(self, before: Observation, after: Observation) -> tuple[Verdict, PairDetail]:
        tally = Tally()
        found = self._mismatches(before, after, tally)
        listed = list(islice(found, 1))
        # Only the first mismatch can tell this: all later ones may follow from it.
        is_swamped = bool(listed) and listed[0].is_swamped and tally.has_rounded
        listed += islice(found, MAX_LISTED - 1)
        rest = Counter(rank_at(each.place) for each in found)
        differences = [each.difference(at < _ILLUSTRATED or not each.gap) for at, each in enumerate(listed)]
        detail = PairDetail(differences=differences, unlisted=rest.total())
        differing = {*rest, *(rank_at(each.place) for each in listed)}
        for each in detail.differences:  # a process is named by its arguments
            each.place = self.redactor.text(each.place) if ", in " in each.place else each.place
        captures = [each for each in map(capture_of, (before, after)) if each]
        detail.unpaired, detail.set_aside = tally.unpaired, _few(tally.set_aside)
        if tally.has_grown and not self.holds_weights:
            tally.notes.append("rounding grows in training, so a small change late in it would not show")
        detail.notes = _few([*(note for each in captures for note in each.notes), *tally.notes])
        if listed and listed[0].place == "outcome" and len(captures) == 2:
            old, new = map(failures_of, (before, after))
            return Verdict.BROKE if old < new else Verdict.FIXED if new < old else Verdict.CHANGED, detail
        if len(captures) == 2 and not (is_swamped or failures_of(after)):
            detail.ranks = rank_results(captures, differing)
        if listed and not is_swamped:
            return Verdict.CHANGED, detail
        detail.reason = _SWAMPED if listed else self._why_untested(before, after, tally)
        return Verdict.UNTESTED if detail.reason else Verdict.SAME, detail

    def _why_untested(self, before: Observation, after: Observation, tally: Tally) -> str:
        """Why two runs with no mismatch prove nothing. Empty if they are the same."""
        captures = [each for each in map(capture_of, (before, after)) if each]
        if failures := [failure for each in captures for failure in each.failures]:
            return (
                f"fails on both, so it proves nothing: {failures[-1]}" if captures[1:] else str(failures[-1])
            )
        if doubts := [*(each.tainted for each in captures if each.tainted), *tally.unjudged]:
            return doubts[0]
        if self._says_something(before, after) and self._says_something(after, before):
            return ""
        if isinstance(before, Returned):
            return "returns nothing on both; return what to compare"
        return "nothing was observed: no value, no file, and no text but noise"

    def _says_something(self, observation: Observation, other: Observation) -> bool:
        """Whether a run has anything but noise, in a channel that the other run has too."""
        if isinstance(observation, Returned):
            value = self._value(observation) if self.noise else observation.value
            if value_diff.count_values(value) or (self.is_bundled and value is not None):
                return True
        capture, theirs = capture_of(observation), capture_of(other)
        if capture and theirs:
            if theirs.has_values and next(values_of(capture), None):
                return True
            for name, file in self._files(observation).items():
                lines = (line for _, line in self._lines(observation, _OF_A_FILE + name))
                if has_content(lines) if file.lines is not None else not is_of_the_release(file):
                    return True
        for name in _STREAMS if theirs else _STREAMS[:2]:
            # The start of a long text will nearly always do, and is quick.
            is_quiet = not self.noise and has_content(
                line for _, line in self._plain(self._text(observation, name)[:100])
            )
            if is_quiet or has_content(line for _, line in self._lines(observation, name)):
                return True
        return False

    def _mismatches(self, before: Observation, after: Observation, tally: Tally) -> Iterator[Mismatch]:
        """Values come first: what they show of rounding decides how text and files are read."""
        if type(before) is not type(after):
            yield Mismatch("result", "a case and a script", summarize(before), summarize(after))
            return
        ours, theirs = capture_of(before), capture_of(after)
        gauge = Gauge(self.tolerance, least_result=LEAST_WEIGHT if self.holds_weights else LEAST_RESULT)
        if ours and theirs and failures_of(before) != failures_of(after):
            was, became = (
                str(next((each for each in one.failures if each not in other.failures), "no such failure"))
                for one, other in ((ours, theirs), (theirs, ours))
            )
            yield Mismatch("outcome", "a part of it fails in another way", was, became)
        if ours and theirs:
            yield from self._of_values(ours, theirs, gauge, tally)
        elif ours or theirs:
            tally.notes.append(_UNCAPTURED)
        # By their JSON too, as in Python 1 == 1.0.
        if (
            isinstance(before, Returned)
            and isinstance(after, Returned)
            and (before.value != after.value or encode(before.value) != encode(after.value))
        ):
            nudged = [each.value for each in self.nudged if isinstance(each, Returned)]
            old, new = self._value(before, tally.set_aside), self._value(after)
            scale = value_diff.largest_float(old) if self.guesses_noise else 0.0
            place = value_diff.TreePosition("result", self.tolerance, tally, nudged, scale)
            yield from value_diff.mismatches(old, new, place)
        of_text = partial(self._of_text, before, after, OutputDiff(self.tolerance, tally), tally)
        for name in _STREAMS if ours and theirs else _STREAMS[:2]:
            yield from of_text(name)
        if ours and theirs and (ours.files or theirs.files):
            tally.set_aside += self._names.examples
            old, new, *twins = map(self._files, (before, after, *self.nudged))
            yield from file_mismatches(
                old, new, twins, self._noisy_files, gauge, tally, lambda name: of_text(_OF_A_FILE + name)
            )

    def _of_values(self, ours: Capture, theirs: Capture, gauge: Gauge, tally: Tally) -> Iterator[Mismatch]:
        if not (ours.has_values and theirs.has_values):
            tally.notes.append("the reference does not show the values that a program computes")
            return
        if dropped := max(ours.dropped or (0, 0), theirs.dropped or (0, 0))[0]:
            if ours.dropped == theirs.dropped:
                tally.notes.append(
                    f"the last {dropped:,} values passed the cap, and were compared by one digest"
                )
            else:
                tally.unjudged.append(f"the last {dropped:,} values passed the cap, and are not identical")
        moved = next((pair for pair in self.noise if all(map(capture_of, pair))), ())
        nudged, noise = (
            [partial(values_of, capture) for capture in map(capture_of, runs) if capture]
            for runs in (self.nudged, moved)
        )
        diff = CaptureDiff(gauge, tally, is_cut=bool(dropped), is_settled=self.is_settled)
        yield from diff.mismatches(partial(values_of, ours), partial(values_of, theirs), nudged, noise)

    def _of_text(
        self, before: Observation, after: Observation, diff: OutputDiff, tally: Tally, name: str
    ) -> Iterator[Mismatch]:
        if self._text(before, name) != self._text(after, name):
            shown = name.removeprefix(_OF_A_FILE)
            noises = (self._noise_in(name, number + 1) for number in range(len(self.noise)))
            tally.set_aside += [f"{shown}: {each}" for noise in noises for each in noise.examples]
            old, new = self._lines(before, name), self._lines(after, name)
            yield from diff.mismatches(shown, old, new, [self._lines(each, name) for each in self.nudged])

    def _value(self, observation: Returned, examples: list[str] | None = None) -> Value:
        def plain(each: Returned) -> Value:
            value = with_text(each.value, self.redactor.text, everywhere=True)
            return with_text(value, without_guessed_noise) if self.guesses_noise else value

        value, found = plain(observation), list[str]()
        for steady, disturbed in self.noise:
            if isinstance(steady, Returned) and isinstance(disturbed, Returned):
                value = value_diff.without_noise(value, steady.value, disturbed.value, found)
        if examples is not None:
            examples += [f"result: {each}" for each in found]
        return value

    def _text(self, observation: Observation, name: str) -> list[str]:
        if name.startswith(_OF_A_FILE):
            file = self._files(observation).get(name.removeprefix(_OF_A_FILE))
            return (file and file.lines) or []
        lines: list[str] = getattr(capture_of(observation) if name == "messages" else observation, name, [])
        return lines

    def _lines(self, observation: Observation, name: str, noises: int | None = None) -> Lines:
        """A text of a run, less the noise that the first `noises` pairs of runs show; by default, all."""
        noises = len(self.noise) if noises is None else noises
        key = "lines", id(observation), name, self._noise_key(name, noises), self.guesses_noise
        if key not in self.memory:
            if noises:
                lines = self._noise_in(name, noises).without(self._lines(observation, name, noises - 1))
            else:
                lines = self._plain(self._text(observation, name))
            self.memory[key] = observation, lines  # it is held, so that its id stays its own
        found: Lines = self.memory[key][1]
        return found

    def _plain(self, lines: list[str]) -> Lines:
        return plain_lines(self._redacted("\n".join(lines)), self.own_words)

    def _redacted(self, text: str) -> str:
        """Text is redacted again here, since a golden may be older than the user's masks."""
        text = self.redactor.text(text)
        return without_guessed_noise(text) if self.guesses_noise else text

    def _noise_in(self, name: str, number: int) -> TextNoise:
        """Each pair of runs finds what those before it have left."""
        key = "noise", name, self._noise_key(name, number)
        if key not in self.memory:
            self.memory[key] = TextNoise(
                *(self._lines(each, name, number - 1) for each in self.noise[number - 1])
            )
        found: TextNoise = self.memory[key]
        return found

    def _noise_key(self, name: str, number: int) -> tuple[object, ...]:
        """A file's name, by which its text is found, depends on all the pairs."""
        pairs = self.noise if name.startswith(_OF_A_FILE) else self.noise[:number]
        return number, *(id(disturbed) for _, disturbed in pairs)

    def _files(self, observation: Observation) -> Files:
        capture = capture_of(observation)
        if capture is None:
            return {}
        if id(capture) not in self._named_files:
            self._named_files[id(capture)] = capture, self._names.of(capture.files)
        return self._named_files[id(capture)][1]

    @cached_property
    def _noisy_files(self) -> list[tuple[Files, Files]]:
        return [(self._files(one), self._files(other)) for one, other in self.noise]

    @cached_property
    def _first_mismatches(self) -> dict[tuple[int, int], tuple[Mismatch | None, Tally, object]]:
        return {}

    @cached_property
    def _names(self) -> FileNames:
        pairs = [(capture_of(one), capture_of(other)) for one, other in self.noise]
        noise = [(one.files, other.files) for one, other in pairs if one and other]
        return FileNames(noise, lambda name: self._plain([name])[0][1])

    @cached_property
    def _named_files(self) -> dict[int, tuple[Capture, Files]]:
        return {}


def least_observed(observations: Sequence[Observation]) -> Observed:
    """The fewest values, files and lines that any of these runs has."""
    counts = []
    for observation in observations:
        capture = capture_of(observation) or Capture()
        values = sum(1 for _ in values_of(capture)) + (capture.dropped[0] if capture.dropped else 0)
        texts = [capture.messages]
        if isinstance(observation, Returned):
            values += value_diff.count_values(observation.value)
        elif isinstance(observation, Exited):
            texts += [observation.stdout, observation.stderr]
        counts.append(
            (values, len(capture.files), sum(bool(line.strip()) for text in texts for line in text))
        )
    return Observed(*map(min, zip(*counts, strict=True)))


def _few(texts: list[str]) -> list[str]:
    distinct = [text[:200] for text in dict.fromkeys(texts)]
    more = [f"and {len(distinct) - MAX_LISTED} more"] if len(distinct) > MAX_LISTED else []
    return distinct[:MAX_LISTED] + more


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
