"""The result of `nightly`, as `--json` writes it."""

from enum import StrEnum

from msgspec import Struct

from mscompat.features.speed.result import Measurement, SpeedVerdict
from mscompat.records.results import CaseResult, Stamp, TargetInfo, Verdict

KEPT_NIGHTS = 30


class Trend(StrEnum):
    """In the order in which a summary shows them."""

    NEW = "new"
    FLAKY = "flaky"
    RECOVERED = "recovered"
    STILL_FAILING = "still-failing"
    UNCHECKED = "unchecked"  # it was failing, and tonight's run left it out


class NightFinding(Struct):
    id: str  # a case's; or "set-up", or "speed: " and a metric
    trend: Trend
    verdict: str
    summary: str
    since: str  # when it began to fail; if it is new, tonight
    was: str | None = None  # its verdict when it was last seen
    changed: list[str] = []  # in the environment or the case's source, since it was last seen
    case: CaseResult | None = None  # a failing case, as `check` gives it


class PastSpeed(Struct, array_like=True):
    metric: str
    verdict: SpeedVerdict
    ratio: float | None  # to the baseline of that night
    low: float | None  # with `high`, the interval of `ratio`
    high: float | None


class PastNight(Struct):
    started: str
    exit_code: int
    counts: dict[Verdict, int]
    speed: list[PastSpeed]


class TargetNight(Struct):
    """One night of one target, on one device, in one mode, on one machine."""

    target: TargetInfo
    device: str
    mode: str
    machine: str
    environment: dict[str, str] = {}  # the versions and hardware that it ran with
    previous: str | None = None  # when the night before began
    changed: list[str] = []  # in the environment, since then
    counts: dict[Verdict, int] = {}  # how many cases have each verdict
    findings: list[NightFinding] = []  # what fails, or has stopped failing
    speed: list[Measurement] = []
    machine_ratio: float | None = None  # the calibration's time, over its time in the baseline
    exit_code: int = 0
    past: list[PastNight] = []  # up to 30 nights before this one, oldest first
    goldens: TargetInfo | None = None  # what it was checked against
    left_out: int = 0  # cases that `--suite` and `--shard` left out


class Night(Struct):
    format: int
    started: str  # the time, in UTC
    history: str  # the path of the SQLite history
    targets: list[TargetNight] = []  # one entry for each target
    unreached: list[str] = []  # targets that an interruption left out
    errors: list[str] = []  # why something is not in the history
    interrupted: bool = False
    exit_code: int = 0
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        for finding in (each for target in self.targets for each in target.findings):
            if finding.case:
                finding.case.validate(2)
