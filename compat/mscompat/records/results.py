"""The results of `compare`, `check` and `record`, and the parts that other results share.

Here and in each feature's result, the comment on a field is its meaning in docs/reference/json.md.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from packaging.version import Version

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE, EXIT_INTERRUPTED, worst
from mscompat.records.observation import Observation

FORMAT = 1
MAX_SHARDS = 10_000
MAX_LISTED = 10  # differences of one verdict
# A result keeps code, charts and images for the report. These bound their size.
MAX_SOURCE_LINES = 80
MAX_SOURCE_CHARS = 4000
MAX_PICTURE_SIDE = 64
MAX_LAYERS = 5000
SMALLEST_DECADE, LARGEST_DECADE = -9, 4  # gaps beyond these are counted with them

Count = Annotated[int, Meta(ge=0, le=2**53)]
Png = Annotated[bytes, Meta(max_length=32 << 10)]


class Verdict(StrEnum):
    """In the order in which a summary shows them."""

    CHANGED = "changed"
    BROKE = "broke"
    CRASHED = "crashed"
    FLAKY = "flaky"
    UNTESTED = "untested"
    NOT_RUN = "not-run"
    FIXED = "fixed"
    SAME = "same"


ACCEPTABLE = frozenset({Verdict.CHANGED, Verdict.BROKE, Verdict.CRASHED, Verdict.FIXED})
DIFFERENT = frozenset({Verdict.CHANGED, Verdict.BROKE, Verdict.CRASHED, Verdict.FLAKY})
# What is `fixed` failed on the first target, so none of its results has been compared.
INCOMPLETE = frozenset({Verdict.UNTESTED, Verdict.NOT_RUN, Verdict.FIXED})


# What ties a difference to its changes: the case is their witness, the error is one that only they cause,
# or a rerun with those changes turned round, by their shims or in the reference, left no difference. Or else
# the API snapshots differ as the error says, or `scan` reports the line of each origin.
Grounds = Literal["witness", "error", "api", "shims", "reference", "scan", "unexplained"]


Sink = Literal["on", "off", "mixed"]


class Execution(Struct, omit_defaults=True):
    """How a case really ran, whatever was asked for."""

    device: str | None = None
    mode: str | None = None
    sink: Sink | None = None  # None if no Model trained or evaluated


class Stamp(Struct):
    """How and when a result was made."""

    command: str  # as it was typed, less any secrets
    date: str  # when it started, in UTC, as in "2026-12-31T23:59:00+00:00"
    selection: str = ""  # the options that left something out, such as "-k conv"


class ShimReport(Struct):
    like: str  # the release that the target was made to act like
    applied: list[str]  # the ids of the changes that were shimmed
    skipped: dict[str, str]  # the changes that remain, each with the reason


class TargetInfo(Struct):
    name: str  # as on the command line
    # it ran on MindSpore, was read from goldens, or ran on the NumPy reference
    evidence: Literal["measured", "recorded", "modelled"]
    release: str | None = None
    python: str | None = None
    device: str | None = None
    mode: str | None = None
    dependencies: dict[str, str] = {}  # the version of each other package
    location: str | None = None  # the imported package, or the golden file
    notes: list[str] = []
    error: str | None = None  # why it could not be set up
    shims: ShimReport | None = None  # set under `--shims`
    fell_back: bool = False  # it accepted the device asked for, and then ran on the CPU
    system: dict[str, str] = {}  # the CPU's `architecture`; on Ascend also the `CANN`, `driver` and `chip`
    revision: str | None = None  # of the project, under `--base`; None for the working tree

    @property
    def label(self) -> str:
        return f"{self.name} at {self.revision}" if self.revision else self.name

    @property
    def essence(self) -> str:
        """What must agree for results from two machines to belong to one run."""
        return f"MindSpore {self.release} ({self.evidence}, {self.device}, {self.mode})"


class HostInfo(Struct):
    """A machine that was asked to run cases."""

    name: str  # as in `cases[].host`
    via: Literal["local", "ssh", "popen"] = "local"  # how it was reached
    hostname: str = ""  # what it calls itself
    system: str = ""
    processor: str = ""
    cores: int = 0
    python: str = ""  # the version that runs mscompat there
    devices: dict[str, list[str]] = {}  # the ids of its accelerators, by kind
    targets: list[TargetInfo] = []  # those that run, as they were set up there
    lost_workers: int = 0  # how many of its workers died
    idle: str | None = None  # why it got no work, though nothing is wrong with it
    error: str | None = None  # why it failed

    @property
    def exit_code(self) -> int:
        if any(target.fell_back for target in self.targets):
            return EXIT_DIFFERENT
        return EXIT_INCOMPLETE if self.error else 0


class ShardInfo(Struct):
    """Which part of which run a result is."""

    index: Annotated[int, Meta(ge=1)]  # from 1
    count: Annotated[int, Meta(le=MAX_SHARDS)]  # how many shards the run has
    cases: Annotated[int, Meta(ge=1)]  # how many the whole run has
    run: dict[str, str]  # what all its parts have in common, mostly as digests

    def __post_init__(self) -> None:
        if self.index > self.count:
            raise ValueError(f"there is no shard {self.index}/{self.count}")


class GapMap(Struct):
    """Where two arrays differ: a row for each index but the last, thinned to `MAX_PICTURE_SIDE` a side."""

    image: Png  # a PNG file. Each pixel shows the widest gap of the elements that it stands for
    shape: list[int]  # of the arrays
    least: float | None  # the gap of the palest colour; None if all are NaN or infinite
    widest: float | None  # the gap of the darkest


class Element(Struct, array_like=True):
    index: str  # such as "[2, 1]"
    before: str
    after: str


class Difference(Struct, omit_defaults=True):
    place: str  # where in the result, the output or the files
    size: str  # how large it is, in words
    before: str
    after: str
    diff: list[
        str
    ] = []  # of a text of several lines, in the unified format. A line with "?" says that it is cut
    worst: list[Element] = []  # of an array: the elements that are furthest apart
    gaps: GapMap | None = None  # of an array that is too large to read


class CaseCode(Struct, omit_defaults=True):
    """A case's code: a function with its row and the definitions that it uses, or a script's start."""

    file: str  # as in the case's id
    line: int  # where `text` starts
    text: Annotated[str, Meta(max_length=MAX_SOURCE_CHARS)]
    is_cut: bool = False  # the code is longer than `text`


class Cause(Struct, frozen=True, omit_defaults=True):
    """A known change, as the catalogue of the run described it."""

    id: str
    title: str  # worded for the direction of the two targets
    seen: str = ""  # what users see
    remedy: str = ""  # what to do
    like: str = ""  # the release that a shim can make the later target act like; empty if there is no shim
    shim_note: str = ""  # where the shim falls short, or why there is none
    declared: bool | None = None  # whether the release notes mention it; None if they were not checked


class Decade(Struct, array_like=True):
    """How many gaps are at least 10^`exponent`, and below ten times that."""

    exponent: Annotated[int, Meta(ge=SMALLEST_DECADE, le=LARGEST_DECADE)]
    within: Count  # gaps within the tolerance
    beyond: Count  # gaps beyond it


class Histogram(Struct):
    """The absolute gaps between two targets' numbers, over the arrays or lines that differ."""

    equal: Count  # how many numbers have no gap
    decades: list[Decade]
    not_finite: Count = 0  # unequal, and NaN or infinite on a side


class Picture(Struct, omit_defaults=True):
    """The first image that differs, thinned to `MAX_PICTURE_SIDE` pixels a side."""

    place: str
    before: Png  # a PNG file
    after: Png  # a PNG file
    before_shape: list[int]
    after_shape: list[int]
    gaps: Png | None = None  # brighter where they differ more; None if their sizes differ


class Layer(Struct, frozen=True, array_like=True):
    """One layer of a network, for the tree on the page."""

    network: str  # the class of its outermost layer
    cell: str  # its path from there; empty for the network itself
    type: str  # its class


# What differs at an origin. "call": a layer or an operator gives other results from the same inputs.
# "error": it raises or crashes on one target. "compiled": it differs only when it is compiled.
# "weights": a layer's weights differ before any operator has changed them. "data": a stage of a dataset.
# "outside": a tensor comes from code that is not MindSpore's, such as NumPy. "cost": its time or memory.
OriginKind = Literal["call", "error", "compiled", "weights", "data", "outside", "cost"]


class Origin(Struct, kw_only=True):
    """A place where a difference arises. What differs only because its inputs do is not an origin."""

    cell: str | None  # the layer's path in its network; empty for the network itself; None outside any layer
    type: str  # the layer's class. Outside any layer, the function or the dataset's stage
    operator: str | None = None  # such as "ops.clamp" or "Tensor.__mul__"; None if no one operator is known
    pass_: Literal["forward", "backward"] = field(default="forward", name="pass")
    file: str = ""  # with `line`, the nearest code outside MindSpore that makes the call
    line: int = 0
    kind: OriginKind = "call"  # call, error, compiled, weights, data, outside or cost
    text: str = ""  # the code on that line
    network: str = ""  # the class of the outermost layer, where `cell` starts
    made_at: str = ""  # the file and line that made the layer
    stream: str = ""  # the process or thread, if not the main one
    detail: str = ""  # how it differs, in words
    call: str = ""  # the call as code, with names for its inputs
    inputs: list[str] = []  # the name, type and first values of each input
    before: str = ""  # what it gave on the first target
    after: str = ""  # what it gave on the second
    suspects: list[str] = []  # known changes between the two releases to this layer or operator


def _no_origins() -> list[Origin]:
    """msgspec leaves a plain default out of the JSON, but not one that a function gives."""
    return []


Measure = Literal["time", "memory"]
# CPU time is that of all threads and processes. Elapsed time leaves out any wait for a free core.
Quantity = Literal["CPU time", "elapsed time", "peak memory"]
Amount = Annotated[float, Meta(ge=0, le=1e15)]


class Cost(Struct):
    """A large and confirmed rise in what a case takes, less its start-up."""

    measure: Measure  # time or memory
    ratio: Amount  # after / before: the median over the pairs of runs
    origins: list[Origin]  # the layers that account for it, the largest rise first
    quantity: Quantity  # CPU time, elapsed time or peak memory
    before: Amount  # in seconds or MB
    after: Amount  # in seconds or MB
    pairs: int  # how many pairs of runs were made
    fingerprint: str  # what an `accept` entry gives as its `difference`
    accepted: str = ""  # the reason that its `accept` entry gives
    notes: list[str] = []  # on how the layers were timed
    layers: list[Layer] = []  # the networks that have an origin, layer by layer


def amounts_in_words(quantity: Quantity, before: float, after: float) -> str:
    if quantity == "peak memory":
        return f"{before:,.0f} MB -> {after:,.0f} MB"
    return (
        f"{before:,.2f} s -> {after:,.2f} s"
        if after >= 0.1
        else f"{before * 1e3:.1f} ms -> {after * 1e3:.1f} ms"
    )


class RankResult(Struct):
    """One process of a distributed run."""

    rank: int
    values: int  # how many of its values there were to compare
    differs: bool  # in its values or its output, perhaps only because another rank does


def ranks_in_words(ranks: Sequence[RankResult]) -> list[str]:
    """One line, or none for a run that has no ranks."""

    def state(each: RankResult) -> str:
        agreed = f"agrees in {each.values:,} values" if each.values else "computed nothing"
        return "differs" if each.differs else agreed

    return ["; ".join(f"rank {each.rank} {state(each)}" for each in ranks)] if ranks else []


def _no_cost() -> Cost | None:
    return None


class PairDetail(Struct, omit_defaults=True):
    """What lies behind one verdict."""

    reason: str = ""  # why it has this verdict
    differences: list[Difference] = []  # the first ten
    unlisted: int = 0  # differences beyond those listed
    fingerprint: str = ""  # what an `accept` entry gives as its `difference`
    accepted: str = ""  # the reason that its `accept` entry gives
    rerun: str = ""  # the command line that runs this case again
    changes: list[str] = []  # the ids of the known changes that explain it
    grounds: Grounds | None = None  # what shows that those are the cause
    api_change: str = ""  # the name or signature that explains it, if the catalogue has no entry for that
    causes: list[Cause] = []  # the description and remedy of each of `changes`
    histogram: Histogram | None = None  # the sizes of the gaps
    picture: Picture | None = None  # the first image that differs
    set_aside: list[str] = []  # the noise that was found, and so not compared
    ranks: list[RankResult] = []  # under a launcher such as msrun
    unpaired: int = 0  # how many values found no partner in the other run
    notes: list[str] = []  # what the verdict does not cover
    origins: list[Origin] = field(default_factory=_no_origins)  # where the differences arise
    layers: list[Layer] = []  # the networks that have an origin, layer by layer
    cost: Cost | None = field(default_factory=_no_cost)  # a rise in time or memory, whatever the verdict
    other_cost: Cost | None = None  # if both time and memory rose: the accepted one, or else the lesser

    @property
    def costs(self) -> list[Cost]:
        return [each for each in (self.cost, self.other_cost) if each]

    @property
    def remarks(self) -> list[str]:
        unpaired = [f"{self.unpaired:,} of the values found no partner"] if self.unpaired else []
        return [
            *ranks_in_words(self.ranks),
            *self.notes,
            *unpaired,
            *(f"set aside: {each}" for each in self.set_aside),
        ]


class Observed(Struct):
    """How much there was to compare: the least that any target gave."""

    values: int = 0
    files: int = 0
    lines: int = 0

    @classmethod
    def total(cls, parts: Sequence["Observed"]) -> "Observed":
        return cls(*(sum(getattr(each, name) for each in parts) for name in cls.__struct_fields__))

    def __str__(self) -> str:
        counts = {"value": self.values, "file": self.files, "line": self.lines}
        return ", ".join(f"{number:,} {noun}{'' if number == 1 else 's'}" for noun, number in counts.items())


class FailedAt(Struct, omit_defaults=True):
    """Where to look into a run that failed."""

    file: str = ""  # with `line`, the last of your own code that the error passed; empty if not known
    line: int = 0
    text: str = ""  # the code on that line
    log: str = ""  # the file with all that the run printed, on the machine that ran it


class Outcome(Struct, omit_defaults=True):
    """How a case behaved on one target."""

    summary: str  # what it gave, in a line
    runs: int  # how often it was run
    disagreeing: int = 0  # runs unlike the most common one
    failed: bool = False  # it raised, died or exited with an error
    ran_on: Execution | None = None  # the device and mode that it really used
    observation: Observation | None = None  # kept only for `record`
    moved: str = ""  # for `record`: how it differs on another machine
    failed_at: FailedAt | None = None  # set if its first run failed


class CaseResult(Struct):
    id: str
    verdicts: list[Verdict]  # one for each pair of neighbouring targets
    details: list[PairDetail]  # one for each verdict
    outcomes: list[Outcome]  # one for each target
    timeline: list[str]  # per target, a letter for its behaviour; "?" if flaky, "-" if not run
    changes: list[str] = []  # the ids of the known changes behind its differences, over all pairs
    stale: list[str] = []  # `accept` entries that no longer hold
    host: str | None = None  # the machine that ran it; None if `--tx` found no host for it
    source: CaseCode | None = None  # kept unless every verdict is `same` or `not-run`
    observed: Observed | None = None  # how much there was to compare

    @property
    def exit_code(self) -> int:
        verdicts = {v for v, detail in zip(self.verdicts, self.details, strict=True) if not detail.accepted}
        costs_more = any(not cost.accepted for detail in self.details for cost in detail.costs)
        if self.stale or verdicts & DIFFERENT or costs_more:
            return EXIT_DIFFERENT
        return EXIT_INCOMPLETE if verdicts & INCOMPLETE else 0

    def revert_at(self, at: int) -> int | None:
        """If the target after `at` goes back to an earlier behaviour: the last target that had it."""
        known = [
            (number, letter) for number, letter in enumerate(self.timeline[: at + 1]) if letter.isalpha()
        ]
        alike = [number for number, letter in known if letter == self.timeline[at + 1]]
        return alike[-1] if alike and alike[-1] != known[-1][0] else None

    def validate(self, targets: int) -> None:
        lengths = {len(self.verdicts) + 1, len(self.details) + 1, len(self.outcomes), len(self.timeline)}
        if lengths != {targets} or targets < 2:
            raise ValueError(f"{self.id} does not have a verdict for each pair of targets")


class Run(Struct):
    format: int
    targets: list[TargetInfo]  # in the order given; each is compared with the one before it
    cases: list[CaseResult]
    counts: dict[Verdict, int]  # how many there are of each verdict
    interrupted: bool
    exit_code: int
    outside_suite: int = 0  # bundled cases that `--suite` left out
    hosts: list[HostInfo] = []  # the machines that were asked to run cases
    shard: ShardInfo | None = None  # None in a whole result
    left_out: int | None = 0  # cases that `-k` or `--only` left out; None if they were not counted
    stamp: Stamp | None = None  # its command, selection and date
    missing_shards: list[str] = []  # those that `report` was not given, such as "2/3"

    def validate(self) -> None:
        for case in self.cases:
            case.validate(len(self.targets))
            for at, detail in enumerate(case.details):
                validate_changes(detail.changes, self.targets[at : at + 2])


class Recording(Struct):
    """What `record` did, by case id."""

    format: int
    target: TargetInfo
    path: str  # the file of goldens
    recorded: list[str] = []  # the cases that got a golden
    failing: dict[str, str] = {}  # recorded, but as failures, which prove nothing when they recur
    flaky: dict[str, str] = {}  # not recorded, as they disagree with themselves; each with the reason
    not_run: dict[str, str] = {}  # not recorded, as they did not run or showed nothing
    unused: list[str] = []  # goldens whose case is gone
    pruned: list[str] = []  # those of them that `--prune` dropped
    exit_code: int = 0
    not_portable: dict[str, str] = {}  # not recorded, as other machines would give other results
    hosts: list[HostInfo] = []


def validate_changes(changes: Iterable[str], between: Iterable[TargetInfo]) -> None:
    """A stored id becomes the name of a module to import, and its title depends on the two releases."""
    for change in changes:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", change):
            raise ValueError(f"{change!r} is not the id of a change")
        for target in between:
            Version(str(target.release))


def conclude(
    targets: list[TargetInfo], cases: list[CaseResult], interrupted: bool, hosts: Sequence[HostInfo] = ()
) -> Run:
    codes = [case.exit_code for case in cases] or [EXIT_INCOMPLETE]  # a run of no cases proves nothing
    exit_code = EXIT_INTERRUPTED if interrupted else worst([*codes, *(host.exit_code for host in hosts)])
    tally = Counter(verdict for case in cases for verdict in case.verdicts)
    counts = {verdict: tally[verdict] for verdict in Verdict if tally[verdict]}
    return Run(FORMAT, targets, cases, counts, interrupted, exit_code, hosts=list(hosts))
