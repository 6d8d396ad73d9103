"""Make the runs that find the origins: one on each target, and a third if a gap might be rounding."""

import dataclasses
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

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
from mscompat.protocol.calls import CallLog, read_logs
from mscompat.protocol.job import Following
from mscompat.records.observation import Killed, Missing, Observation, TimedOut, ran, summarize
from mscompat.records.results import Layer, Origin
from mscompat.targets.observations import real_cause
from mscompat.targets.target import Target

MAX_BYTES = 16 << 30  # of one run's arrays, and never more than a quarter of the free space
MAX_ORIGINS = 500
_RUNS = ("first", "second", "nudged")
_GRACE_SECONDS = 5
_NOT_FOUND = "no origin was found: given the same inputs, each layer and operator gave the same result"


@dataclass(frozen=True)
class Lead:
    """What the runs that showed the difference tell about where to look."""

    seconds: float  # that one of them took
    step: int = 0  # of training, where it first showed
    occurrence: int = 0  # or else: it showed in the nth value from some line
    has_other_data: bool = True  # batches differ, or may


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
    _folder: Path | None = None

    @property
    def origins(self) -> list[Origin]:
        return [each.origin for each in self.found]

    def run(self) -> None:
        self._folder = self.targets[OLD].new_folder()
        old = self._logs_of(OLD, "first", "recording each layer and operator")
        new = (
            self._logs_of(NEW, "second", f"giving each layer the inputs of {self._names[OLD]}") if old else {}
        )
        devices = (each.info.device for each in self.targets)
        judge = ArrayJudge(tolerance_for(self.case.options, self.settings, *devices))
        streams = [PairedLogs(old[name], log, judge) for name, log in new.items() if name in old]
        deaths = tuple(summarize(each) if isinstance(each, Killed) else "" for each in self.endings)
        blamed = [(logs, blames_in(logs, (deaths[OLD], deaths[NEW]))) for logs in streams]
        self._conclude(self._without_rounding(blamed))
        self.notes += dict.fromkeys(self._limits([*old.values(), *new.values()], bool(streams)))

    def discard(self) -> None:
        if self._folder:
            remove_tree(str(self._folder))

    @property
    def _names(self) -> list[str]:
        return [each.info.name for each in self.targets]

    def _logs_of(self, side: int, run: str, why: str, nudged: Sequence[int] = ()) -> dict[str, CallLog]:
        assert self._folder
        self.say(f"{self._names[side]}: {why}")
        lead, room = self.lead, min(MAX_BYTES, shutil.disk_usage(self._folder).free // 4)
        following = Following(
            folder=str(self._folder),
            run=run,
            earlier_runs=_RUNS[: _RUNS.index(run)],
            max_bytes=room,
            seconds=lead.seconds + _GRACE_SECONDS,
            step=lead.step,
            occurrence=lead.occurrence,
            tries_stages=lead.has_other_data,
            nudged=nudged,
        )
        seed = SEED if self.conditions.seed is None else self.conditions.seed
        conditions = dataclasses.replace(self.conditions, seed=seed, following=following)
        self.endings.append(self.targets[side].observe(self.case, conditions))
        return {} if isinstance(self.endings[-1], Missing) else read_logs(str(self._folder), run)

    def _without_rounding(
        self, blamed: list[tuple[PairedLogs, list[Blame]]]
    ) -> list[tuple[PairedLogs, list[Blame]]]:
        """Run the second target again with the inputs of the doubtful calls nudged, to see how they round."""
        doubtful: dict[int, Blame] = {}
        for logs, blames in blamed:
            plain = {each.key for each in blames if _is_plain(each, logs)}
            doubtful |= {id(each): each for each in blames if each.key not in plain}
        if not doubtful:
            return blamed
        calls = ((each.computed_by or each.seen_at) for each in doubtful.values())
        numbers = sorted({call.partner for call in calls if call and call.partner is not None})
        nudged = self._logs_of(NEW, "nudged", "measuring how those layers round", numbers)
        kept = []
        for logs, blames in blamed:
            log = nudged.get(logs.logs[NEW].stream) or CallLog("")
            twins = {call.partner: call for call in log.calls}

            def stays(blame: Blame) -> bool:
                if id(blame) not in doubtful:
                    return _is_plain(blame, logs)  # noqa: B023
                assert blame.gap and blame.seen_at
                what, name = blame.operand
                twin = getattr(twins.get(blame.seen_at.partner), what, {}).get(name)  # noqa: B023
                left = twin and twin.array and logs.judge.beyond_nudge(blame.gap, twin.array)  # noqa: B023
                return bool(left and not left.is_swamped)

            kept.append((logs, list(filter(stays, blames))))
        return kept

    def _conclude(self, blamed: list[tuple[PairedLogs, list[Blame]]]) -> None:
        clean, changes = Redactor(self.settings).text, crossed_changes(*(each.info for each in self.targets))
        has_sure = any(not each.is_weak for _, blames in blamed for each in blames)
        faint = 0
        for logs, blames in blamed:
            origins, left_out = origins_among(each for each in blames if not (has_sure and each.is_weak))
            faint += left_out
            for blame in origins[: MAX_ORIGINS - len(self.found)]:
                origin = describe(blame, logs, self._names, clean)
                origin.suspects = fitting(changes, origin)
                self.found.append(FoundOrigin(origin, blame, logs))
            self.layers += [each for each in layers_of(logs, self.origins) if each not in self.layers]
        if faint:
            self.notes.append(
                f"{faint} more places differ by less than 1 in 10,000, and are not listed as origins"
            )
        if len(self.found) == MAX_ORIGINS:
            self.notes.append(f"only the first {MAX_ORIGINS} origins are listed")

    def _limits(self, logs: list[CallLog], has_compared: bool) -> Iterator[str]:
        """What the search did not cover, so that its list of origins is not taken for more than it is."""
        has_error = any(each.kind == "error" for each in self.origins)
        for name, ending in zip(self._names, self.endings, strict=False):
            if isinstance(ending, Missing | TimedOut) or not (ran(ending) or has_error):
                yield f"the search for origins ended early on {name}: {summarize(ending)}"
                return
        said = {topic for log in logs for topic in log.remarks}
        if not self.found:
            yield _NOT_FOUND if has_compared else "no origin was found: it calls no layer or operator"
        if "full" in said:
            yield "the search for origins ran out of room, so it left out some calls; free space under TMPDIR"
        elif said & {"gap", "stopped"}:
            yield "origins were sought in the first calls from each line, and where the runs first differ"
        if "out_of_time" in said:
            yield "not all of the compiled code was tried, as that took too long"
        for fault in (log.remarks["fault"] for log in logs if "fault" in log.remarks):
            yield f"not all of the compiled code was tried: {real_cause(Redactor(self.settings).text(fault))}"


def _is_plain(blame: Blame, logs: PairedLogs) -> bool:
    """Whether it needs no nudged run. A tensor from outside may hold the time, and a rerun shows that."""
    if blame.gap is None or blame.kind in ("data", "weights"):
        return True
    call = blame.computed_by or blame.place
    inputs = [each.array for each in (*call.inputs.values(), *call.output_gradients.values())]
    return blame.kind != "outside" and logs.judge.is_plain(blame.gap, inputs)
