"""The result of `trace`, as `--json` writes it."""

import math
from typing import Literal

from msgspec import Struct

from mscompat.records.results import (
    FORMAT,
    FailedAt,
    Layer,
    Observed,
    Origin,
    RankResult,
    Stamp,
    TargetInfo,
    validate_changes,
)

Stage = Literal["data", "init", "forward", "update", "state", "eval"]
# How data differs: the same rows in another order, other rows, other values, or another dtype.
DataKind = Literal["order", "rows", "values", "dtype"]
REPLAYABLE = ("data", "init")  # the stages that `--replay` takes


class Operation(Struct):
    name: str
    file: str
    line: int


class Divergence(Struct, kw_only=True):
    stage: Stage
    step: int
    name: str  # of the column, parameter, output or metric
    changes: list[str] = []  # known changes whose shims, and no others, removed it in a rerun
    suspects: list[str] = []  # known changes that fit, and were not or could not be tried
    kind: DataKind | Literal["failure"] | None = None  # how the data differs, or "failure" if one side failed
    detail: str  # the difference, in words
    size: float | None = None  # the gap at the worst element
    relative: float | None = None  # that gap, divided by the size of the element
    allowed: float | None = None  # the gap that the tolerance and the drift allow there
    file: str | None = None  # with `line`, the place in the script
    line: int | None = None
    also: list[str] = []  # the other names that differ at this point
    pipeline: list[Operation] = []  # the dataset's operations, from its source on
    stream: str = ""  # the process or thread, if not the main one
    held: bool = False  # seen while the second run took the first run's weights
    origins: list[Origin] = []  # where the differences arise. `name` may be only a victim of these
    layers: list[Layer] = []  # the networks that have an origin, layer by layer


class Drift(Struct):
    from_step: int  # the first with a gap beyond the tolerance
    loss_gap: float | None  # the widest, between the targets
    own_loss_gap: float | None  # the widest, between the first target and its nudged runs
    held_every: int | None  # steps between the resets of the second run's weights, when that was checked


class LossPoint(Struct, array_like=True):
    step: int
    first: float | None  # the loss on the first target; None for NaN and infinity
    second: float | None  # the same on the second target
    spread: float | None  # the widest gap so far between the first target and its nudged runs

    @property
    def pair(self) -> tuple[float, float]:
        return (
            math.nan if self.first is None else self.first,
            math.nan if self.second is None else self.second,
        )


class Ending(Struct):
    steps: int  # how many it took
    stopped: Literal["steps", "disk"] | None  # the limit that stopped it: `--steps` or `--disk`
    failure: str | None  # the error that ended it
    failed_at: FailedAt | None = None  # where to look into that


class Trace(Struct, kw_only=True):
    format: int = FORMAT
    command: list[str]  # the words after `--`
    rerun: str = ""  # the command line that traces it again
    targets: list[TargetInfo]
    seed: int | None = None  # as given to `--seed`
    no_dropout: bool = False  # whether `--no-dropout` was given
    replay: list[str] = []  # what `--replay` gave to the second run: "data", "init" or both
    first_divergence: Divergence | None = None  # None if none was found
    unseeded: Divergence | None = None  # where a target first differs from itself
    unseeded_on: str | None = None  # that target
    seed_helps: bool | None = None  # whether it repeated itself once its random state was fixed
    drift: Drift | None = None  # set if rounding alone grew past the tolerance
    identical: bool = False  # no gap at all, in what was recorded
    last_agreed_step: int = 0  # how far the runs agreed
    evaluations: int = 0  # outputs and metrics that agreed
    ranks: list[RankResult] = []  # under a launcher such as msrun
    endings: list[Ending] = []  # how the run ended on each target
    losses: list[LossPoint] = []  # the two losses, by step
    unseen: list[str] = []  # what the trace could not see
    set_aside: list[str] = []  # the noise in its output
    observed: Observed | None = None  # how much there was to compare
    notes: list[str] = []
    incomplete: str | None = None  # why it proves nothing that no divergence was found
    interrupted: bool = False  # Ctrl-C or a signal stopped it; the rest is what was known by then
    runs: int = 0  # how often the script was run
    exit_code: int = 0
    stamp: Stamp | None = None  # its command, selection and date

    def validate(self) -> None:
        if len(self.targets) != 2:
            raise ValueError("it does not have two targets")
        if self.first_divergence:
            validate_changes(self.first_divergence.changes, self.targets)
