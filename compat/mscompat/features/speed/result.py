"""The result of `speed`, as `--json` writes it."""

from enum import StrEnum

from msgspec import Struct

from mscompat.records.results import Amount, Count, Origin, Stamp, TargetInfo

SUBJECT_PREFIX = "speed: "  # before a metric's name, in a report and in the history


class Sample(Struct, array_like=True):
    """One workload in one process. Times are in seconds, for a row or a step."""

    wall: float
    cpu: float = 0.0
    megabytes: float = 0.0
    calibration: float = 0.0  # the CPU time of a lap of the calibration, taken in between
    share: float = 1.0  # how much of the core the calibration got


class SpeedVerdict(StrEnum):
    REGRESSED = "regressed"
    NOT_RUN = "not-run"
    INCONCLUSIVE = "inconclusive"
    NO_WORSE = "no-worse"
    IMPROVED = "improved"
    SAME = "same"
    BASELINE = "baseline"  # there was nothing to set it against; later nights are set against it
    ACCEPTED = "accepted"


class Measurement(Struct):
    metric: str
    unit: str  # of `before` and `after`
    verdict: SpeedVerdict
    before: float | None = None  # in `unit`, as measured
    after: float | None = None  # in `unit`, as measured
    ratio: float | None = None  # of time or memory, so above 1 is worse, for throughput too
    interval: tuple[float, float] | None = None  # the 95% interval of `ratio`
    rounds: int = 0  # how many rounds were timed
    reason: str = ""


class Spending(Struct):
    """What one layer took on one target. Times are in ms, with each operator waited for."""

    calls: Count  # how often it was called
    forward: Amount  # its own time, without the layers that it calls
    backward: Amount  # its own time in backward passes
    inner: Amount  # the time of the layers inside it
    cpu: Amount  # its own CPU time, in all threads and both passes
    megabytes: Amount  # by how much it raised the peak memory

    @property
    def ms(self) -> float:
        return self.forward + self.backward


class LayerCost(Struct):
    """One line of the table of a command: a layer, or a part of the program that is outside any layer."""

    network: str  # the class of the outermost layer
    cell: str | None  # the layer's path from there; empty for the network itself; None outside any layer
    type: str  # the layer's class. Outside any layer: a function, an optimizer, `dataset` or `other code`
    operator: str | None  # outside any layer, the operator that the function calls
    is_compiled: bool  # it ran as compiled code, whose layers cannot be seen
    file: str  # with `line`, where it took the most time
    line: int
    before: Spending  # on the first target
    after: Spending  # on the second target


class SpeedPair(Struct):
    before: str  # the name of the first target
    after: str  # the name of the second target
    measurements: list[Measurement] = []
    layers: list[LayerCost] = []  # of a command, the largest rise in time first
    origins: list[Origin] = []  # the layers that account for a command's regressions
    notes: list[str] = []  # on how the layers were timed


class Speeds(Struct):
    format: int
    targets: list[TargetInfo]
    pairs: list[SpeedPair]  # one for each target but the first, against the target before it
    interrupted: bool
    exit_code: int
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        if len(self.pairs) + 1 != len(self.targets):
            raise ValueError("it does not have measurements for each pair of targets")
