"""What this process's targets are running now, so that a long wait can be explained."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mscompat.cases.observer import Conditions
from mscompat.protocol.job import STEP_FILE

_running: dict[Path, str] = {}  # by the folder of each job's capture


@contextmanager
def running(target: str, conditions: Conditions, capture: Path) -> Iterator[None]:
    _running[capture] = f"{_stage_of(conditions)} on {target}"
    try:
        yield
    finally:
        del _running[capture]


def now_running() -> str:
    """Such as "measuring rounding on 2.10.0, step 120". Empty if nothing is."""
    for capture, stage in list(_running.items()):
        with suppress(OSError, ValueError):
            return f"{stage}, step {int((capture / STEP_FILE).read_text()):,}"
        return stage
    return ""


def _stage_of(conditions: Conditions) -> str:
    stages = {
        "searching for origins": conditions.following,
        "measuring rounding": conditions.nudge,
        "looking for noise": conditions.clock_rate,
        "timing": conditions.timing not in (None, "beside"),
        "running again": conditions.attempt,
    }
    return next((stage for stage, applies in stages.items() if applies), "running")
