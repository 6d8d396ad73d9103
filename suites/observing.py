"""Ways to observe more than a first value, for the suites under surface/."""

from pathlib import Path

from mscompat.probe.encode import encode
from mscompat.probe.modelling import disown_accident
from mscompat.probe.report import Unobservable


def outcome(action):
    """What `action()` returns, or the type of its error. For side questions, never a case's main call."""
    try:
        result = action()
        encode(result)  # operators run lazily, and fail only when they are read
    except Unobservable:
        raise
    except Exception as error:
        disown_accident(error)
        return {"raises": type(error).__name__}
    return result


def files_left(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())
