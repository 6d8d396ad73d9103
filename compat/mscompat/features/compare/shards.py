"""Put the shards of a run together again."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from mscompat.base.errors import EXIT_INCOMPLETE, UsageError, worst
from mscompat.cases.hashing import digest
from mscompat.records.results import CaseResult, HostInfo, Run, ShardInfo, TargetInfo, conclude
from mscompat.report.terminal import some


class StoredShard(NamedTuple):
    path: Path
    run: Run
    shard: ShardInfo


class _ShardSet:
    """The shards of one run."""

    def __init__(self) -> None:
        self.parts: list[StoredShard] = []
        self.indexes: set[int] = set()
        self._facts: dict[str, tuple[str, Path]] = {}  # each with the shard that first stated it

    def add(self, part: StoredShard) -> None:
        self.parts.append(part)
        self.indexes.add(part.shard.index)
        for name, value in _facts_of(part).items():
            self._facts.setdefault(name, (value, part.path))

    def objection(self, part: StoredShard) -> str | None:
        """Why `part` cannot belong to this run, or None if it can."""
        for name, value in _facts_of(part).items():
            known, where = self._facts.get(name, (value, part.path))
            if value != known:
                return (
                    f"{where} and {part.path} are parts of different runs: they differ in {name} "
                    f"({known} and {value})"
                )
        return None


def merge(stored: Sequence[tuple[Path, Run]]) -> list[Run]:
    """The whole runs that these results make up. Their counts and exit codes are worked out anew."""
    wholes = [
        _concluded(run, run.targets, run.cases, run.interrupted, run.hosts)
        for _, run in stored
        if not run.shard
    ]
    sets = _shard_sets([StoredShard(path, run, run.shard) for path, run in stored if run.shard])
    lacking = [each for each in sets if len(each.indexes) < each.parts[0].shard.count]
    for one, other in combinations(lacking, 2):
        if one.indexes.isdisjoint(other.indexes):  # they were probably meant to complete each other
            raise UsageError(one.objection(other.parts[0]) or "shards are missing from several runs")
    for shards in sets:
        _refuse_doubles(shards.parts, is_one_of_several=len(sets) + len(wholes) > 1)
    return [*wholes, *(_merged(shards.parts) for shards in sets)]


def _concluded(
    like: Run, targets: list[TargetInfo], cases: list[CaseResult], interrupted: bool, hosts: list[HostInfo]
) -> Run:
    """`like` gives what does not depend on the cases."""
    whole = conclude(targets, cases, interrupted, hosts)
    exit_code = worst([whole.exit_code, EXIT_INCOMPLETE if like.missing_shards else 0])
    own = {name: getattr(whole, name) for name in ("targets", "cases", "counts", "interrupted", "hosts")}
    return replace(like, **own, exit_code=exit_code, shard=None)


def _facts_of(part: StoredShard) -> dict[str, str]:
    return {"number of shards": str(part.shard.count), **part.shard.run}


def _shard_sets(parts: list[StoredShard]) -> list[_ShardSet]:
    sets: list[_ShardSet] = []
    # An empty shard states fewer facts and may fit several runs, so it chooses last.
    for part in sorted(parts, key=lambda each: not each.run.cases):
        fitting = [shards for shards in sets if not shards.objection(part)]
        if not fitting:
            sets += (fitting := [_ShardSet()])
        min(fitting, key=lambda shards: part.shard.index in shards.indexes).add(part)
    return sets


def _merged(parts: list[StoredShard]) -> Run:
    parts.sort(key=lambda part: part.shard.index)
    worked = [part for part in parts if part.run.cases] or parts[:1]
    count, given = parts[0].shard.count, {part.shard.index for part in parts}
    missing = [f"{index}/{count}" for index in range(1, count + 1) if index not in given]
    interrupted = any(part.run.interrupted for part in parts)
    stamps = [part.run.stamp for part in parts if part.run.stamp]
    stamp = min(stamps, key=lambda each: each.date, default=None)
    stamp = stamp and replace(stamp, command=re.sub(r" --shard[ =]\S+", "", stamp.command, count=1))
    like = replace(parts[0].run, missing_shards=missing, stamp=stamp)
    return _concluded(like, _targets(worked), _cases(parts), interrupted, _hosts(worked))


def _refuse_doubles(parts: list[StoredShard], is_one_of_several: bool) -> None:
    count = parts[0].shard.count
    paths = defaultdict(list)
    for part in parts:
        paths[part.shard.index].append(str(part.path))
    problems = [
        f"shard {index}/{count} is given more than once: {some(given)}"
        for index, given in paths.items()
        if len(given) > 1
    ]
    if problems:
        where = f"in the run of {parts[0].path}, " if is_one_of_several else ""
        raise UsageError(where + "; ".join(problems))


def _cases(parts: list[StoredShard]) -> list[CaseResult]:
    """In the order of the whole run: the first shard's leftover goldens and entries come last."""
    total, count = parts[0].shard.cases, parts[0].shard.count
    by_position: dict[int, CaseResult] = {}
    leftovers: list[CaseResult] = []
    for path, run, shard in parts:
        # Shards take the cases in turn, so shard 2 of 3 has the second case, the fifth and so on.
        dealt = range(shard.index - 1, total, count)
        if len(run.cases) < len(dealt) or (shard.index > 1 and len(run.cases) > len(dealt)):
            raise UsageError(
                f"{path} holds {len(run.cases)} cases, but shard {shard.index}/{count} has {len(dealt)}"
            )
        by_position |= zip(dealt, run.cases, strict=False)
        leftovers += run.cases[len(dealt) :]
    cases = [by_position[at] for at in sorted(by_position)]
    if len(parts) == count and digest(case.id for case in cases) != parts[0].shard.run.get("selection"):
        raise UsageError("these shards do not hold the cases that were selected; one has been edited")
    return cases + leftovers


def _targets(parts: list[StoredShard]) -> list[TargetInfo]:
    if len({len(part.run.targets) for part in parts}) > 1:
        raise UsageError("these shards do not have the same number of targets; one has been edited")
    targets = []
    for versions in zip(*(part.run.targets for part in parts), strict=True):
        sides = list(zip(parts, versions, strict=True))
        first, chosen = next((side for side in sides if not side[1].error), sides[0])
        notes = list(chosen.notes)
        for part, info in sides:
            if info.error and info.error != chosen.error:
                shard = f"{part.shard.index}/{part.shard.count}"
                notes.append(f"could not be set up in shard {shard}: {info.error}")
            elif not info.error and info.essence != chosen.essence:
                raise UsageError(
                    f"{first.path} and {part.path} are parts of different runs: "
                    f"{info.name} is {chosen.essence} in one, and {info.essence} in the other"
                )
            notes += info.notes
        targets.append(replace(chosen, notes=list(dict.fromkeys(notes))))
    return targets


def _hosts(parts: list[StoredShard]) -> list[HostInfo]:
    hosts: dict[bytes, HostInfo] = {}
    for host in (host for part in parts for host in part.run.hosts):
        unharmed = replace(host, lost_workers=0)
        hosts.setdefault(msgspec.json.encode(unharmed), unharmed).lost_workers += host.lost_workers
    return list(hosts.values())
