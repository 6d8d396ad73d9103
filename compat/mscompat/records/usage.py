"""What one run cost: its time and memory, in all and layer by layer. Times are in seconds."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from mscompat.probe.capture.meter import unhindered


class ProcessUsage(Struct):
    """What `probe/capture/meter.py` reports of one process."""

    began: float  # by a clock that all processes share
    ended: float
    start_up: float  # the part of its life that was start-up
    own: float  # the part that the capture took
    cpu: float
    queued: float
    cores: int  # that it may use
    megabytes: float


class Charge(Struct, frozen=True):
    """What one operator on one line of one layer took, less the layers that it called."""

    # The layer's class. Outside any layer: a function, an optimizer, "dataset", "gradient" or "other code".
    type: str
    network: str
    cell: str | None  # None outside any layer
    made_at: str
    is_compiled: bool  # so what is inside it was not seen
    operator: str | None  # None for the layer's own Python code, whose `calls` are those of the layer
    is_backward: bool
    file: str
    line: int
    text: str
    calls: int
    cpu: float
    elapsed: float
    megabytes: float  # by how much it raised the peak


class Profile(Struct):
    """What `probe/calls/profiler.py` reports of one process."""

    charges: list[Charge]
    has_compiled: bool  # the program asks for compiled code
    sees_backward: bool  # layer by layer, and not only as a whole


class Usage(Struct):
    """Of all the Python processes of a run, less their start-up."""

    cpu: float
    wall: float
    elapsed: float  # `wall`, less the time for which other work kept the program off the cores
    megabytes: float  # the highest peak of any process
    with_start_up: float = 0.0  # the whole wall time
    profile: Profile | None = None

    @classmethod
    def of(cls, processes: Sequence[ProcessUsage], profiles: Sequence[Profile]) -> "Usage":
        # One process may wait for another's start-up, so the start-up of any is taken off the whole.
        whole = _covered((each.began, each.ended) for each in processes)
        wall = whole - _covered((each.began, each.began + each.start_up) for each in processes)
        wall -= max(each.own for each in processes)
        cpu, megabytes = sum(each.cpu for each in processes), max(each.megabytes for each in processes)
        queued, cores = max(each.queued for each in processes), max(each.cores for each in processes)
        elapsed = unhindered(wall, queued, cpu, cores)
        profile = Profile(
            [charge for each in profiles for charge in each.charges],
            any(each.has_compiled for each in profiles),
            all(each.sees_backward for each in profiles),
        )
        cpu, wall, elapsed, megabytes = (max(0.0, each) for each in (cpu, wall, elapsed, megabytes))
        return cls(cpu, wall, elapsed, megabytes, whole, profile if profiles else None)


def _covered(spans: Iterable[tuple[float, float]]) -> float:
    """The length of their union."""
    length, reached = 0.0, float("-inf")
    for start, end in sorted(spans):
        length += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return length
