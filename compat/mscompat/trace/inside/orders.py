"""What the controller asks of one traced run."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Orders:
    records: str = ""  # the file for the trace; without one, the script is only seeded
    remarks: str = ""  # the file for what is said about it: JSON lines
    max_bytes: int = 0  # of the trace
    folders: dict[str, str] = field(default_factory=dict)  # of the user's code, each as it is shown
    steps: int | None = None  # stop before the step after this one
    finish_passes: bool = False  # after such a stop, read on to the end of each dataset's pass
    seed: int | None = None
    no_dropout: bool = False

    store: str = ""  # the folder of whole values, which one run keeps for others
    max_store_bytes: int = 0  # for replays, and again for anchors
    keep: tuple[str, ...] = ()  # of "data", "init" and "anchors"
    take: tuple[str, ...] = ()
    anchors: tuple[int, ...] = ()  # the steps after which all weights are kept or taken

    nudge: float = 0.0  # relative size; its negative moves every weight the other way
    nudge_seed: int = 0
    nudge_from: int = 1  # the first step that starts from nudged weights
