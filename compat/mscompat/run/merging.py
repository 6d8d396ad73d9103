"""Read stored results, and put the shards of a run together again."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from packaging.version import Version

from mscompat.cases.hashing import digest
from mscompat.errors import UsageError
from mscompat.records.results import FORMAT, CaseResult, HostInfo, Run, ShardInfo, TargetInfo, conclude
from mscompat.report.hosts import some

MAX_RESULT_BYTES = 512 << 20


class Part(NamedTuple):
    path: Path
    run: Run
    shard: ShardInfo


class _Header(Struct):
    format: int


def read_run(given: Path) -> Run:
    """A result of `compare` or `check`: its file, or its `--out` folder."""
    path = given / "result.json" if given.is_dir() else given
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_RESULT_BYTES + 1) if path.stat().st_size <= MAX_RESULT_BYTES else None
        if data is None or len(data) > MAX_RESULT_BYTES:
            raise UsageError(f"{path}: a result may be {MAX_RESULT_BYTES >> 20} MiB at most")
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise UsageError(f"{path} has format {found}; this mscompat reads format {FORMAT}")
        run = msgspec.json.decode(text, type=Run)
        _validate(run)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a whole result of `compare` or `check`: {error}") from None
    return run


def merge(paths: Sequence[Path]) -> Run:
    """The run that these results make up. Its counts and exit code are worked out anew."""
    parts = []
    for path in paths:
        run = read_run(path)
        if run.shard:
            parts.append(Part(path, run, run.shard))
        elif len(paths) > 1:
            raise UsageError(f"{path} is a whole run, not a shard, so it cannot be merged with others")
        else:
            whole = conclude(run.targets, run.cases, run.interrupted, run.hosts)
            return replace(whole, outside_suite=run.outside_suite)
    _refuse_strangers(parts)
    _refuse_gaps_and_doubles(parts)
    parts.sort(key=lambda part: part.shard.index)
    worked = [part for part in parts if part.run.cases]
    interrupted = any(part.run.interrupted for part in parts)
    cases = _cases(parts)
    whole = conclude(_targets(worked), cases, interrupted, _hosts(worked))
    return replace(whole, outside_suite=parts[0].run.outside_suite)


def _validate(run: Run) -> None:
    targets = len(run.targets)
    for case in run.cases:
        lengths = {len(case.verdicts) + 1, len(case.details) + 1, len(case.outcomes), len(case.timeline)}
        if lengths != {targets} or targets < 2:
            raise ValueError(f"{case.id} does not have a verdict for each pair of targets")
        for at, detail in enumerate(case.details):
            if not all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,99}", change) for change in detail.changes):
                raise ValueError(f"{case.id} names something that is not the id of a change")
            for target in run.targets[at : at + 2] if detail.changes else ():
                Version(str(target.release))


def _refuse_strangers(parts: list[Part]) -> None:
    first_seen: dict[str, tuple[str, Path]] = {}
    for path, _, shard in parts:
        for name, value in {"number of shards": str(shard.count), **shard.run}.items():
            known, where = first_seen.setdefault(name, (value, path))
            if value != known:
                raise UsageError(
                    f"{where} and {path} are parts of different runs: they differ in {name} "
                    f"({known} and {value})"
                )


def _refuse_gaps_and_doubles(parts: list[Part]) -> None:
    count = parts[0].shard.count
    paths = defaultdict(list)
    for part in parts:
        paths[part.shard.index].append(str(part.path))
    problems = [
        f"shard {index}/{count} is given more than once: {some(given)}"
        for index, given in paths.items()
        if len(given) > 1
    ]
    if gaps := [f"{index}/{count}" for index in range(1, count + 1) if index not in paths]:
        problems.append(
            f"shard {gaps[0]} is missing" if len(gaps) == 1 else f"shards {some(gaps)} are missing"
        )
    if problems:
        raise UsageError("; ".join(problems))


def _cases(parts: list[Part]) -> list[CaseResult]:
    """In the order of the whole run: the first shard's leftover goldens and entries come last."""
    total, count = parts[0].shard.cases, len(parts)
    dealt = [len(range(at, total, count)) for at in range(count)]
    for at, (path, run, _) in enumerate(parts):
        if len(run.cases) < dealt[at] or (at and len(run.cases) > dealt[at]):
            raise UsageError(
                f"{path} holds {len(run.cases)} cases, but shard {at + 1}/{count} has {dealt[at]}"
            )
    cases = [parts[at % count].run.cases[at // count] for at in range(total)]
    if digest(case.id for case in cases) != parts[0].shard.run.get("selection"):
        raise UsageError("these shards do not hold the cases that were selected; one has been edited")
    return cases + parts[0].run.cases[dealt[0] :]


def _targets(parts: list[Part]) -> list[TargetInfo]:
    if len({len(part.run.targets) for part in parts}) > 1:
        raise UsageError("these shards do not have the same number of targets; one has been edited")
    targets = []
    for versions in zip(*(part.run.targets for part in parts), strict=True):
        sides = list(zip(parts, versions, strict=True))
        first, chosen = next((side for side in sides if not side[1].error), sides[0])
        notes = dict.fromkeys(chosen.notes)
        for part, info in sides:
            if info.error and info.error != chosen.error:
                notes[f"could not be set up in shard {part.shard.index}/{part.shard.count}: {info.error}"] = (
                    None
                )
            elif not info.error and info.essence != chosen.essence:
                raise UsageError(
                    f"{first.path} and {part.path} are parts of different runs: "
                    f"{info.name} is {chosen.essence} in one, and {info.essence} in the other"
                )
            notes |= dict.fromkeys(info.notes)
        targets.append(replace(chosen, notes=list(notes)))
    return targets


def _hosts(parts: list[Part]) -> list[HostInfo]:
    hosts: dict[bytes, HostInfo] = {}
    for host in (host for part in parts for host in part.run.hosts):
        unharmed = replace(host, lost_workers=0)
        hosts.setdefault(msgspec.json.encode(unharmed), unharmed).lost_workers += host.lost_workers
    return list(hosts.values())
