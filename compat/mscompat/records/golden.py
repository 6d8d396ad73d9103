"""The goldens of one release, device and mode, as they are held in memory and in an index."""

from typing import Generic, TypeVar

from msgspec import Struct

from mscompat.records.observation import Observation
from mscompat.records.results import Sink

Held = TypeVar("Held")  # an observation, or the key under which it is stored


class Provenance(Struct, forbid_unknown_fields=True, omit_defaults=True):
    python: str
    dependencies: dict[str, str]
    system: dict[str, str] = {}  # as in a result's targets


class GoldenEntry(Struct, Generic[Held], forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    source: str  # the hash of the case's source
    environment: str  # a key of the file's `environments`
    bundled: bool = False  # from the suites that come with mscompat
    sink: Sink | None = None
    measured: bool = False  # its noise was found by experiment, and is marked in it
    observation: Held


class Entries(Struct, Generic[Held], forbid_unknown_fields=True):
    format: int
    release: str
    device: str
    mode: str
    environments: dict[str, Provenance]
    cases: dict[str, GoldenEntry[Held]]

    def __post_init__(self) -> None:
        for case_id, golden in self.cases.items():
            if golden.environment not in self.environments:
                raise ValueError(f"{case_id} names an environment that the file lacks")


Golden = GoldenEntry[Observation]
GoldenFile = Entries[Observation]
Index = Entries[str]
