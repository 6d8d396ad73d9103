"""What the controller asks of a target."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

# How a run's time and memory are measured: "beside" its capture, or "alone". The other two also charge them
# to its "layers"; and to do so for compiled code too, they run that "uncompiled".
Timing = Literal["beside", "alone", "layers", "uncompiled"]
# To read all weights can take as long as a step. Where that is spaced, it is done in these first steps, and
# then once in so many.
FIRST_STEPS, SPACING = 16, 32
OUTPUT_OF = "output of "  # and then a rank: the name of a file in the capture's folder
STEP_FILE = "step"  # in the capture's folder: about how far training has come


@dataclass(frozen=True)
class Following:
    """Log the run's calls of layers and operators, in place of its capture. See `protocol/calls.py`."""

    folder: str
    run: str  # the name of this run's logs
    first_run: str = ""  # the run to whose values it is forced, unless it is the first itself
    max_bytes: int = 0
    seconds: float = 0.0  # after so long it may be stopped, once it is past its focus
    # The focus, where the difference was first seen: a training step, or else the nth call from some line.
    step: int = 0
    occurrence: int = 0
    tries_stages: bool = False  # of its datasets
    nudged: Sequence[int] = ()  # calls of the first run whose values are nudged
    awaited: Sequence[int] = ()  # calls of the first run. It stops when they have all ended
    only: Sequence[int] = ()  # if given, only these calls and the nudged ones have their tensors read


@dataclass(frozen=True)
class CaptureOptions:
    """What the capture records of a run, and how it changes the run on purpose."""

    folder: str = ""  # for all that is captured
    max_bytes: int = 0  # of the values in it; with 0, none are captured
    folders: dict[str, str] = field(default_factory=dict)  # of the user's code, each as it is shown

    stops_when_full: bool = False  # or else it goes on, and keeps one digest of the values that follow
    steps: int | None = None  # stop before the step after this one
    stream: str | None = None  # the one process or thread that `steps` is for, if not all
    finish_passes: bool = False  # after such a stop, read on to the end of each dataset's pass
    spaced_until: int = 0  # before this step, gradients and weights are recorded only at some steps
    seed: int | None = None
    no_dropout: bool = False
    clock_rate: float = 0.0  # unless 0, the clock is set to another date and runs this much faster

    store: str = ""  # the folder of whole values, which one run keeps for others
    max_store_bytes: int = 0  # for replays, and again for anchors
    keep: tuple[str, ...] = ()  # of "data", "init" and "anchors"
    take: tuple[str, ...] = ()
    anchors: tuple[int, ...] = ()  # the steps after which all weights are kept or taken; by default, all

    nudge: float = 0.0  # relative size; its negative moves every number the other way
    nudge_seed: int = 0
    nudge_from: int = 1  # the first step that starts from nudged weights

    following: Following | None = None
    timing: Timing | None = None

    def records_weights_at(self, step: int) -> bool:
        return not (FIRST_STEPS < step < self.spaced_until and step % SPACING)


@dataclass(frozen=True)
class ShimChoice:
    like: str  # the release to behave like
    only: Sequence[str]  # the ids of the changes to turn round


@dataclass(frozen=True)
class Listing:
    """List the tests of a pytest suite, and run none."""

    journal: str  # the file that takes each step of the collection, and then the tests
    within: Sequence[str]
    avoided: Sequence[str]


@dataclass
class Job:
    """One run of one case. The controller sends it to a target as a line of JSON."""

    # What to run: a program, a pytest node or a function.
    command: list[str]
    suite: str  # the path that pytest is given
    path: str  # the file that has the function
    function: str | None  # or the id of the pytest node
    row: str | None
    root: str  # the folder of the user's code
    listing: Listing | None

    # How MindSpore is set up.
    imports_mindspore: bool
    device: str | None
    mode: str | None
    shims: ShimChoice | None
    counts_coverage: bool

    # The process.
    is_fresh: bool  # a new interpreter, and not a fork of the server
    cwd: str
    env: dict[str, str]
    cores: list[int]  # if empty, all
    timeout: float
    progress: str | None  # a file or folder; whenever it grows, the timeout starts again

    # What is observed.
    report: str  # the file of events
    log: str  # takes stdout and stderr together
    capture: CaptureOptions

    # The user's files. See `probe/isolation.py`.
    copies: dict[str, str]  # the copy of each folder on PYTHONPATH
    protected: list[str]
    layers: str  # takes what is written to protected folders
    scratch: str
    temporary: str  # the real path of TMPDIR
    written_by_others: list[str]  # files outside the project that runs on other targets wrote

    # The supervisor fills these in, for the processes that the job starts.
    pid: int = 0
    has_overlays: bool = False

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> Job:
        fields = json.loads(text)
        capture = fields["capture"]
        capture["following"] = capture["following"] and Following(**capture["following"])
        for name, kind in (("listing", Listing), ("shims", ShimChoice), ("capture", CaptureOptions)):
            fields[name] = fields[name] and kind(**fields[name])
        return cls(**fields)
