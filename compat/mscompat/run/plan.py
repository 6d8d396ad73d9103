"""What a run is to do, as data that can be sent to pytest-xdist's workers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mscompat.cases.discovery import Source
from mscompat.cases.model import Case
from mscompat.errors import UsageError
from mscompat.files import BUNDLED_SUITES
from mscompat.records.results import TargetInfo
from mscompat.settings import Settings
from mscompat.targets import goldens
from mscompat.targets.fleet import Fleet
from mscompat.targets.live import Endpoint
from mscompat.targets.script_copy import survey
from mscompat.targets.spec import Spec


class Plan(msgspec.Struct):
    cases: list[Case]
    settings: Settings
    endpoints: list[Endpoint] = []
    scratch: str = ""
    recording: bool = False

    @property
    def targets(self) -> list[TargetInfo]:
        return [endpoint.info for endpoint in self.endpoints]


@dataclass(frozen=True)
class Selection:
    sources: list[Source]
    cases: list[Case]
    is_whole: bool  # nothing was filtered out, so a golden or an entry without a case is left over

    def lacks(self, named: Iterable[tuple[str, bool]]) -> list[str]:
        """Of (id, is bundled) pairs, the ids that belong to these sources but are not found in them."""
        present = {case.id for case in self.cases}
        return [
            case_id
            for case_id, is_bundled in named
            if self.is_whole
            and case_id not in present
            and any(s.covers(case_id) and is_bundled == (s.root == BUNDLED_SUITES) for s in self.sources)
        ]

    def unused(self, recorded: goldens.GoldenFile) -> list[str]:
        return self.lacks((case_id, golden.bundled) for case_id, golden in recorded.cases.items())


def live_plan(specs: Sequence[Spec], selection: Selection, settings: Settings, fleet: Fleet) -> Plan:
    """A plan over the given targets, none of them goldens, which are up once this returns."""
    _refuse_uncopyable(selection.cases if specs else [], settings.link)
    endpoints = fleet.open(specs)
    is_running = any(not endpoint.info.error for endpoint in endpoints)
    return Plan(list(selection.cases), settings, endpoints, str(fleet.scratch) if is_running else "")


def comparison_plan(specs: Sequence[Spec], selection: Selection, settings: Settings, fleet: Fleet) -> Plan:
    """Compare the targets in order. A lone target is compared with its own goldens."""
    if len(specs) == 1 and specs[0].kind == "golden":
        raise UsageError("goldens cannot be checked against themselves; name the release to run")
    plan = live_plan([spec for spec in specs if spec.kind != "golden"], selection, settings, fleet)
    case_ids = {case.id for case in selection.cases}
    absent = selection.lacks(
        (entry.case, (BUNDLED_SUITES / entry.case.partition("::")[0]).is_file()) for entry in settings.accept
    )

    def recorded(name: str, release: str, device: str | None, mode: str | None) -> Endpoint:
        info, file = goldens.find(
            name, release, device or "CPU", mode or "pynative", settings.golden, case_ids
        )
        absent.extend(selection.unused(file) if file else [])
        return Endpoint(info)

    for at, spec in enumerate(specs):
        if spec.kind == "golden":
            plan.endpoints.insert(at, recorded(spec.name, str(spec.release), spec.device, spec.mode))
    if len(specs) == 1:
        info = plan.endpoints[0].info
        unknown = Endpoint(
            TargetInfo("golden", "recorded", error=f"not looked up, as {info.name} did not start")
        )
        name = f"golden@{info.release}"
        own = unknown if info.error else recorded(name, str(info.release), info.device, info.mode)
        plan.endpoints.insert(0, own)
    plan.cases += [Case(case_id, "absent") for case_id in dict.fromkeys(absent)]
    return plan


def _refuse_uncopyable(cases: list[Case], links: list[str]) -> None:
    scripts = [case for case in cases if case.kind == "script"]
    for root in {script.root for script in scripts}:
        linked = {name for name, kind in survey(Path(root), links).items() if kind == "link"}
        for script in scripts:
            if script.root == root and linked & {script.id, *map(str, Path(script.id).parents)}:
                raise UsageError(f"{script.path} is under `link`, so it would write to your own folder")
