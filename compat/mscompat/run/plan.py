"""What a run is to do, as data that can be sent to pytest-xdist's workers."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mscompat.base.errors import UsageError
from mscompat.base.files import BUNDLED_SUITES
from mscompat.base.settings import Settings, split_place
from mscompat.cases.discovery import CaseSource
from mscompat.cases.model import Case
from mscompat.goldens import lookup as goldens
from mscompat.protocol.node_ids import file_of, lineage
from mscompat.records.golden import GoldenFile
from mscompat.records.results import TargetInfo
from mscompat.run.shards import WHOLE, Shard
from mscompat.targets.project_copy import survey, with_large_parts
from mscompat.targets.spec import TargetSpecs
from mscompat.targets.target import Endpoint


class Plan(msgspec.Struct):
    cases: list[Case]
    settings: Settings
    endpoints: list[Endpoint] = []  # one for each target, goldens included, in the order of comparison
    scratch: str = ""  # with `--tx`, each host fills in its own
    recording: bool = False
    may_run_reference: bool = False  # whether the reference may be started, to explain a difference

    @property
    def targets(self) -> list[TargetInfo]:
        return [endpoint.info for endpoint in self.endpoints]


@dataclass(frozen=True)
class Selection:
    """The cases of a whole run, before `--shard`."""

    sources: list[CaseSource]
    cases: list[Case]
    is_whole: bool  # nothing was filtered out, so a golden or an entry without a case is left over
    outside_suite: frozenset[str] = frozenset()  # the ids that exist, but that `--suite` left out
    left_out: int | None = 0  # by `-k` or `--only`; None if they were not counted

    def lacks(self, named: Iterable[tuple[str, bool]]) -> list[str]:
        """Of (id, is bundled) pairs, the ids that belong to these sources but are not found in them."""
        present = {case.id for case in self.cases} | self.outside_suite
        # A node that could not be collected stands for its tests, be it among these or among those named.
        nodes = {case.id for case in self.cases if case.kind == "test"}
        present.update(holder for node in nodes for holder in lineage(node))
        return [
            case_id
            for case_id, is_bundled in named
            if self.is_whole
            and case_id not in present
            and nodes.isdisjoint(lineage(case_id))
            and any(s.covers(case_id) and is_bundled == (s.root == BUNDLED_SUITES) for s in self.sources)
        ]

    def unused(self, recorded: GoldenFile) -> list[str]:
        return self.lacks((case_id, golden.bundled) for case_id, golden in recorded.cases.items())


def make_plan(
    specs: TargetSpecs, selection: Selection, live: Sequence[Endpoint], scratch: str, shard: Shard = WHOLE
) -> Plan:
    """`live` are the targets that are not goldens, once each has said what it is."""
    settings, endpoints = specs.settings, with_goldens(specs, selection, live)
    cases = shard.share(selection.cases)
    if not specs.is_recording and shard.number == 1:  # the one shard that is never empty
        cases += _absent_cases(selection, settings, golden_files(endpoints))
    releases = {endpoint.info.release for endpoint in endpoints if not endpoint.info.error}
    may_run_reference = any_works(live) and settings.trials and len(releases) > 1
    return Plan(cases, settings, endpoints, scratch, specs.is_recording, may_run_reference)


def any_works(endpoints: Iterable[Endpoint]) -> bool:
    """Whether a target is running. If none is, there is no work to spread."""
    return any(each.info.evidence != "recorded" and not each.info.error for each in endpoints)


def with_goldens(specs: TargetSpecs, selection: Selection, live: Sequence[Endpoint]) -> list[Endpoint]:
    """All targets in order. A lone one that is not being recorded gets its own goldens before it."""
    settings, case_ids = specs.settings, {case.id for case in selection.cases}

    def find(name: str, release: str, device: str | None, mode: str | None) -> Endpoint:
        if settings.against:
            device, other_mode = split_place(settings.against)
            mode = other_mode or mode
        info = goldens.find(name, release, device or "CPU", mode or "pynative", settings.golden, case_ids)
        return Endpoint(info)

    rest = iter(live)
    endpoints = [
        find(spec.name, str(spec.release), spec.device, spec.mode) if spec.kind == "golden" else next(rest)
        for spec in specs.specs
    ]
    if len(endpoints) > 1 or specs.is_recording:
        return endpoints
    info = endpoints[0].info
    if info.error:
        why = f"not looked up, as {info.name} did not start"
        return [Endpoint(TargetInfo("golden", "recorded", error=why)), *endpoints]
    return [find(f"golden@{info.release}", str(info.release), info.device, info.mode), *endpoints]


def golden_files(endpoints: Iterable[Endpoint]) -> list[GoldenFile]:
    infos = (endpoint.info for endpoint in endpoints if endpoint.info.evidence == "recorded")
    return [goldens.load(Path(info.location)) for info in infos if info.location and not info.error]


def _absent_cases(selection: Selection, settings: Settings, files: Iterable[GoldenFile]) -> list[Case]:
    """An `accept` entry or a golden whose case is gone. It becomes a case, so that the result names it."""
    accepted = selection.lacks(
        (entry.case, (BUNDLED_SUITES / entry.case.partition("::")[0]).is_file()) for entry in settings.accept
    )
    unused = [case_id for file in files for case_id in selection.unused(file)]
    return [Case(case_id, "absent") for case_id in dict.fromkeys(accepted + unused)]


def refuse_uncopyable(cases: list[Case], links: list[str]) -> None:
    """Scripts and tests run in a copy of their project. Raise UsageError if none can be made."""
    copied = [case for case in cases if case.kind in ("script", "test")]
    for root in {case.root for case in copied}:
        survey(Path(root), with_large_parts(Path(root), links))
        linked = {os.path.relpath(os.path.abspath(link), root) for link in links}
        for case in copied:
            if case.root == root and not case.command and linked.intersection(lineage(file_of(case.id))):
                raise UsageError(f"{case.path} is under `link`, so it would run in your own folder")
