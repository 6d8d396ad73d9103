"""What one run of one case on one target gave."""

from msgspec import Struct

from mscompat.records import values
from mscompat.records.capture import Capture

_PREVIEWED_LINES = 1000


class _Observation(Struct, tag_field="outcome", omit_defaults=True, forbid_unknown_fields=True):
    pass


class Returned(_Observation, tag="returned"):
    value: values.Value
    capture: Capture | None = None  # of a test

    def __post_init__(self) -> None:
        values.validate(self.value)


class Raised(_Observation, tag="raised"):
    type: str
    cause: str
    declared: bool = False  # the case said that it may raise this


class Exited(_Observation, tag="exited"):
    """A program's end. Output is held as lines; `stderr` has what its main process's own code printed."""

    status: int
    stdout: list[str]
    stderr: list[str] = []
    error: str = ""  # the type of the uncaught exception
    cause: str = ""
    capture: Capture | None = None


class Killed(_Observation, tag="killed"):
    signal: str


class TimedOut(_Observation, tag="timed-out"):
    seconds: float


class Missing(_Observation, tag="missing"):
    """Nothing was observed."""

    reason: str
    fell_back: bool = False  # it ran, but on the CPU in place of the device asked for


Observation = Returned | Raised | Exited | Killed | TimedOut | Missing


def ran(observation: Observation) -> bool:
    return isinstance(observation, Returned) or (isinstance(observation, Exited) and observation.status == 0)


def capture_of(observation: Observation) -> Capture | None:
    return observation.capture if isinstance(observation, Returned | Exited) else None


def failures_of(observation: Observation) -> set[tuple[str, str]]:
    """The kinds of those that did not end it."""
    capture = capture_of(observation)
    return {(each.what, each.type) for each in capture.failures} if capture else set()


def died(observation: Observation) -> bool:
    return isinstance(observation, Killed | TimedOut)


def summarize(observation: Observation) -> str:
    match observation:
        case Returned(value):
            return values.preview(value)
        case Raised(type_name, cause):
            return f"{type_name}: {cause}"
        case Exited(0, stdout, stderr):
            if observation.capture and observation.capture.failures:
                return str(observation.capture.failures[0])
            text = "\n".join(stdout[:_PREVIEWED_LINES] + stderr[:_PREVIEWED_LINES]).strip("\n")
            return f"printed {values.preview(text)}" if text else "printed nothing"
        case Exited(status, error=error, cause=cause):
            return ": ".join(filter(None, [f"exit status {status}", error, cause]))
        case Killed(signal):
            return f"killed by {signal}"
        case TimedOut(seconds):
            return f"still running after {seconds:g} s"
        case Missing(reason):
            return reason
