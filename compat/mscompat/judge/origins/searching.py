"""Make the runs that find the origins: one on each target, and a third if a gap might be rounding."""

import dataclasses
import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mscompat.base.errors import own_fault
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.cases.observer import PLAIN, Conditions
from mscompat.judge.arrays import tolerance_for
from mscompat.judge.attribution import crossed_changes
from mscompat.judge.origins.blaming import blames_in, origins_among
from mscompat.judge.origins.describing import describe, fitting, layers_of
from mscompat.judge.origins.gaps import ArrayJudge
from mscompat.judge.origins.paired_logs import NEW, OLD, Blame, PairedLogs
from mscompat.judge.reruns import SEED
from mscompat.probe.cleanup import remove_tree
from mscompat.protocol.calls import CallLog, LoggedCall, read_logs
from mscompat.protocol.job import Following
from mscompat.records.observation import Killed, Missing, Observation, TimedOut, ran, summarize
from mscompat.records.results import Layer, Origin
from mscompat.targets.observations import real_cause
from mscompat.targets.target import Target

MAX_BYTES = 16 << 30  # of one run's arrays, and never more than a quarter of the free space
MAX_ORIGINS = 500
_TIME_FACTOR, _GRACE_SECONDS = 1.2, 2  # so that a program which runs at its usual speed is not stopped
_FAR_FASTER = 2
_NOT_FOUND = "no origin was found: given the same inputs, each layer and operator gave the same result"


@dataclass(frozen=True)
class Lead:
    """What the runs that showed the difference tell about where to look."""

    seconds: float  # that one of them took
    step: int = 0  # of training, where it first showed
    occurrence: int = 0  # or else: it showed in the nth value from some line
    has_other_data: bool = True  # batches differ, or may
    has_failed: bool = False  # on one of the targets


@dataclass
class FoundOrigin:
    """An origin with the calls behind it, whose arrays last until the search is discarded."""

    origin: Origin
    blame: Blame
    logs: PairedLogs


@dataclass
class OriginSearch:
    """`run` fills in `found`, `layers` and `notes`."""

    case: Case
    targets: Sequence[Target]  # two, of one workspace
    settings: Settings
    lead: Lead
    conditions: Conditions = PLAIN  # for every run
    say: Callable[[str], None] = lambda _: None

    found: list[FoundOrigin] = field(default_factory=list)
    layers: list[Layer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    endings: list[Observation] = field(default_factory=list)  # of each run
    shortfall: str = "the search for origins was not made"  # why it may have missed the origin of its lead
    _seconds: list[float] = field(default_factory=list)  # of each run
    _folder: Path | None = None

    @property
    def origins(self) -> list[Origin]:
        return [each.origin for each in self.found]

    @property
    def has_faulty_call(self) -> bool:
        """Whether a layer or an operator gives other results from the same inputs."""
        return any(each.kind == "call" for each in self.origins)

    def run(self) -> None:
        try:
            self._search()
        except KeyboardInterrupt:
            self._fall_short("the search for origins was interrupted")
            raise
        except OSError as error:  # a difference stands without its origins
            self._fall_short(f"the search for origins failed: {error.strerror}")
        except Exception as error:
            self._fall_short(f"the search for origins met {own_fault(error)}")

    def _fall_short(self, why: str) -> None:
        self.shortfall = why
        self.notes.append(why)

    def _search(self) -> None:
        self._folder = self.targets[OLD].new_folder()
        old = self._logs_of(OLD, "first", "recording each layer and operator")
        forcing = f"giving each layer the inputs of {self._names[OLD]}"
        new = self._logs_of(NEW, "second", forcing) if old else {}
        devices = (each.info.device for each in self.targets)
        judge = ArrayJudge(tolerance_for(self.case.options, self.settings, *devices))
        streams = [PairedLogs(old[name], log, judge) for name, log in new.items() if name in old]
        deaths = tuple(summarize(each) if isinstance(each, Killed) else "" for each in self.endings)
        blamed = [(logs, blames_in(logs, (deaths[OLD], deaths[NEW]))) for logs in streams]
        if not (self.lead.has_failed or all(map(ran, self.endings))):  # forcing itself has made it fail
            blamed = [(logs, [each for each in blames if each.kind != "error"]) for logs, blames in blamed]
        nudged = self._nudged_logs(blamed)
        self._conclude(
            [(logs, self._without_rounding(logs, blames, nudged.get(logs.stream))) for logs, blames in blamed]
        )
        logs, self.shortfall = [*old.values(), *new.values()], ""
        if why := self._early_end(logs):
            self._fall_short(why)
        else:
            self._note_limits(logs, has_compared=bool(streams))

    def discard(self) -> None:
        if self._folder:
            remove_tree(str(self._folder))

    @property
    def _names(self) -> list[str]:
        return [each.info.name for each in self.targets]

    def _logs_of(self, side: int, run: str, why: str, **calls: Any) -> dict[str, CallLog]:
        """`calls` are the fields of `Following` that choose calls."""
        assert self._folder
        self.say(f"{self._names[side]}: {why}")
        lead, room = self.lead, min(MAX_BYTES, shutil.disk_usage(self._folder).free // 4)
        following = Following(
            folder=str(self._folder),
            run=run,
            first_run="" if run == "first" else "first",
            max_bytes=room,
            seconds=_TIME_FACTOR * lead.seconds + _GRACE_SECONDS,
            step=lead.step,
            occurrence=lead.occurrence,
            tries_stages=lead.has_other_data,
            **calls,
        )
        seed = SEED if self.conditions.seed is None else self.conditions.seed
        conditions = dataclasses.replace(self.conditions, seed=seed, following=following)
        began = time.monotonic()
        self.endings.append(self.targets[side].observe(self.case, conditions))
        self._seconds.append(time.monotonic() - began)
        return {} if isinstance(self.endings[-1], Missing) else read_logs(str(self._folder), run)

    def _without_rounding(self, logs: PairedLogs, blames: list[Blame], nudged: CallLog | None) -> list[Blame]:
        """Keep the blames that are plain, or beyond what the nudged run shows of rounding."""
        twins = {call.partner: call for call in nudged.calls} if nudged else {}

        def is_beyond_rounding(blame: Blame) -> bool:
            assert blame.gap and blame.seen_at
            what, name = blame.operand
            twin = getattr(twins.get(blame.seen_at.partner), what, {}).get(name)
            left = twin and twin.array and logs.judge.beyond_nudge(blame.gap, self._nudged_side, twin.array)
            return bool(left and not left.is_swamped)

        return [each for each in blames if not each.is_doubtful or is_beyond_rounding(each)]

    def _nudged_logs(self, blamed: list[tuple[PairedLogs, list[Blame]]]) -> dict[str, CallLog]:
        """Run a target again with the inputs of the doubtful calls nudged, to see how those round."""
        doubtful = [(logs, each) for logs, blames in blamed for each in blames if each.is_doubtful]
        nudged = _partners(each.computed_by or each.seen_at for _, each in doubtful)
        if not nudged:
            return {}
        awaited = _partners(_shown_by(logs, each) for logs, each in doubtful)
        # The first target comes to its own values unforced, so its other calls need not be read.
        only = _partners(each.seen_at for _, each in doubtful) if self._nudged_side == OLD else []
        calls = {"nudged": nudged, "awaited": sorted({*nudged, *awaited}), "only": only}
        return self._logs_of(self._nudged_side, "nudged", "measuring how some layers round", **calls)

    @property
    def _nudged_side(self) -> int:
        return NEW if self._seconds[NEW] * _FAR_FASTER < self._seconds[OLD] else OLD

    def _conclude(self, blamed: list[tuple[PairedLogs, list[Blame]]]) -> None:
        clean, changes = Redactor(self.settings).text, crossed_changes(*(each.info for each in self.targets))
        has_sure = any(not each.is_weak for _, blames in blamed for each in blames)
        for logs, blames in blamed:
            origins = origins_among(each for each in blames if not (has_sure and each.is_weak))
            for blame in origins[: MAX_ORIGINS - len(self.found)]:
                origin = describe(blame, logs, self._names, clean)
                origin.suspects = fitting(changes, origin)
                # A function runs from the user's own folder, of which the capture knows no shorter name.
                origin.file = origin.file.removeprefix(self.case.root + os.sep)
                origin.made_at = origin.made_at.removeprefix(self.case.root + os.sep)
                self.found.append(FoundOrigin(origin, blame, logs))
            self.layers = list(dict.fromkeys([*self.layers, *layers_of(logs, self.origins)]))
        if len(self.found) == MAX_ORIGINS:
            self.notes.append(f"only the first {MAX_ORIGINS} origins are listed")

    def _early_end(self, logs: list[CallLog]) -> str:
        is_expected = any(each.kind == "error" for each in self.origins) or any(
            "stopped" in log.remarks for log in logs
        )
        for name, ending in zip(self._names, self.endings, strict=False):
            has_failed = not (ran(ending) or is_expected)
            if isinstance(ending, Missing | TimedOut) or (has_failed and not self.lead.has_failed):
                return f"the search for origins ended early on {name}: {summarize(ending)}"
            if has_failed and not self.found:
                return f"it fails on {name} outside any call of a layer or an operator"
        if self.endings[2:] and not (ran(self.endings[2]) or self.lead.has_failed):
            return f"the search for origins could not measure the rounding: {summarize(self.endings[2])}"
        if any("gave_up" in log.remarks for log in logs):
            return "the search for origins took too long to come to the place where the runs first differ"
        return ""

    def _note_limits(self, logs: list[CallLog], has_compared: bool) -> None:
        """Say what the search did not cover, so that its list of origins is not taken for more than it is."""
        said, clean = {topic for log in logs for topic in log.remarks}, Redactor(self.settings).text
        if not has_compared:
            self._fall_short("no origin was found: it calls no layer or operator")
        elif not self.found:
            self.notes.append(_NOT_FOUND)
        if "full" in said:
            self._fall_short(
                "the search for origins ran out of room, so it left out some calls; free space under TMPDIR"
            )
        elif said & {"gap", "stopped"}:
            self.notes.append(
                "origins were sought in the first calls from each line, and where the runs first differ"
            )
        untried = ["that took too long"] if "out_of_time" in said else []
        untried += [real_cause(clean(log.remarks["fault"])) for log in logs if "fault" in log.remarks]
        self.notes += [f"not all of the compiled code was tried: {why}" for why in dict.fromkeys(untried)]


def unsettled_jump(step: int, why: str) -> str:
    """Why nothing is proved, if no whole search could tell a threshold from a fault."""
    return (
        f"the gradients of step {step} are far apart, as after a fault or after rounding across a threshold, "
        f"and which it is could not be found out: {why}"
    )


def _partners(calls: Iterable[LoggedCall | None]) -> list[int]:
    return sorted({call.partner for call in calls if call and call.partner is not None})


def _shown_by(logs: PairedLogs, blame: Blame) -> LoggedCall | None:
    """The call at whose end the blamed value is in the log. A gradient comes long after its own call."""
    calls, call = logs.logs[NEW].calls, blame.seen_at
    if call and blame.operand[0].endswith("gradients"):
        while call.kind != "gradient":
            if call.parent is None:  # a later call differentiates it
                return next(each for each in reversed(calls) if each.partner is not None)
            call = calls[call.parent]
    return call
