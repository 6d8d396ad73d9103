"""`--shard I/N`: one part of a run, and the facts that all parts of one run must share."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from mscompat.base.errors import UsageError
from mscompat.cases.hashing import digest
from mscompat.cases.model import Case
from mscompat.goldens import lookup as goldens
from mscompat.records.results import MAX_SHARDS, ShardInfo, TargetInfo
from mscompat.targets.machine import code_digest
from mscompat.targets.spec import Spec, TargetSpecs

# These are paths, which differ between machines, or they count through the cases and targets.
_INDIRECT_SETTINGS = {
    "cases",
    "scripts",
    "pytest",
    "golden",
    "link",
    "targets",
    "with",
    "requirements",
    "env",
    "source",
}

Item = TypeVar("Item")


class Shard(NamedTuple):
    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not (found and 1 <= int(found[1]) <= int(found[2]) <= MAX_SHARDS):
            raise UsageError(f"--shard takes I/N, with I from 1 to N and N up to {MAX_SHARDS}, not {text!r}")
        return cls(int(found[1]), int(found[2]))

    def share(self, items: Sequence[Item]) -> list[Item]:
        """Every Nth item, not a block: neighbouring cases tend to cost alike."""
        return list(items[self.number - 1 :: self.of])


WHOLE = Shard(1, 1)


def describe(
    shard: Shard, cases: Sequence[Case], specs: TargetSpecs, targets: Iterable[TargetInfo]
) -> ShardInfo:
    """What `report` compares to tell that shards belong together. `cases` are those of the whole run."""
    settings = specs.settings
    installs = any(spec.is_installed_by_us for spec in specs.specs)
    facts = {
        "targets": " ".join(spec.name for spec in specs.specs),
        "selection": digest(case.id for case in cases),
        "case sources": _summed([(case.source_hash, case.options) for case in cases]),
        "mscompat": code_digest(),
        "--shims": str(specs.shims).lower(),
        "targets' settings": _summed([_particulars(spec) for spec in specs.specs]),
        "requirements": _summed(
            [_content(word) for word in (*settings.extra_packages, *settings.requirements) if installs]
        ),
    }
    for key, value in msgspec.to_builtins(settings).items():
        if key not in _INDIRECT_SETTINGS:
            facts[f"setting `{key}`"] = _summed(value) if isinstance(value, list | dict) else str(value)
    for info in targets:
        if info.evidence == "recorded" and info.location and not info.error:
            held = goldens.load(Path(info.location)).cases
            facts[f"goldens of {info.release}"] = _summed([held.get(case.id) for case in cases])
    return ShardInfo(shard.number, shard.of, len(cases), facts)


def _particulars(spec: Spec) -> list[object]:
    wheel = _content(spec.url or spec.path) if spec.kind == "wheel" else ""
    own = [_content(each) for each in (*spec.pins, *spec.requirements)]
    base = [spec.base.commit] if spec.base else []
    return [spec.kind, wheel, own, spec.env, spec.device, spec.mode, *base]


def _summed(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()[:16]


def _content(word: str | Path | None) -> str:
    """A requirement as it is; a file by what it holds; a folder by its name."""
    path = Path(os.path.expanduser(str(word)))
    if not os.path.isfile(path):
        return path.resolve().name if os.path.isdir(path) else str(word)
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
