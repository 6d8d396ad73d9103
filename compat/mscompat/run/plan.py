"""What a run is to do, as data that can be sent to pytest-xdist's workers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mscompat.cases.discovery import Source
from mscompat.cases.model import Case
from mscompat.errors import UsageError
from mscompat.files import BUNDLED_SUITES
from mscompat.records.golden import GoldenFile
from mscompat.records.results import TargetInfo
from mscompat.settings import Settings, split_place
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
    adviser: Endpoint | None = None  # the reference, for explaining differences

    @property
    def targets(self) -> list[TargetInfo]:
        return [endpoint.info for endpoint in self.endpoints]


@dataclass(frozen=True)
class Selection:
    sources: list[Source]
    cases: list[Case]
    is_whole: bool  # nothing was filtered out, so a golden or an entry without a case is left over
    outside_suite: frozenset[str] = frozenset()  # the ids that exist, but that `--suite` left out

    def lacks(self, named: Iterable[tuple[str, bool]]) -> list[str]:
        """Of (id, is bundled) pairs, the ids that belong to these sources but are not found in them."""
        present = {case.id for case in self.cases} | self.outside_suite
        return [
            case_id
            for case_id, is_bundled in named
            if self.is_whole
            and case_id not in present
            and any(s.covers(case_id) and is_bundled == (s.root == BUNDLED_SUITES) for s in self.sources)
        ]

    def unused(self, recorded: GoldenFile) -> list[str]:
        return self.lacks((case_id, golden.bundled) for case_id, golden in recorded.cases.items())


class Planner:
    """Starts the targets at once, and finishes the plan when it is first asked for.

    In between, pytest and its workers can start up while the targets import MindSpore.
    """

    def __init__(
        self,
        specs: Sequence[Spec],
        selection: Selection,
        settings: Settings,
        fleet: Fleet,
        recording: bool = False,
        shims: bool = False,
    ) -> None:
        """The targets are compared in order. A lone one is recorded, or compared with its own goldens.

        With `shims`, each later target is made to behave like the first.
        """
        if len(specs) == 1 and specs[0].kind == "golden":
            raise UsageError("goldens are recorded from a real MindSpore, and checked against one; name it")
        if recording and specs[0].kind == "reference":
            raise UsageError("goldens are recorded from a real MindSpore, never from the reference")
        if shims and any(spec.kind == "golden" for spec in specs[1:]):
            raise UsageError("--shims needs targets that run; only the first may be goldens")
        self._shims = shims
        self.selection = selection
        self._specs, self._settings, self._fleet, self._recording = specs, settings, fleet, recording
        live = [spec for spec in specs if spec.kind != "golden"]
        _refuse_uncopyable(selection.cases if live else [], settings.link)
        self._launched = fleet.launch(live, preload=True)
        for target in self._launched if recording and settings.portable else ():
            fleet.add_older_machine(target)
        self.is_live = any(not target.endpoint.info.error for target in self._launched)
        self.finished: Plan | None = None
        self._unused: list[str] = []

    def plan(self) -> Plan:
        if self.finished is None:
            endpoints = self._endpoints()
            cases = self.selection.cases
            if not self._recording:
                if len(endpoints) == 1:
                    endpoints.insert(0, self._own_goldens(endpoints[0].info))
                cases = cases + self._absent_cases()
            scratch = str(self._fleet.scratch) if self.is_live else ""
            self.finished = Plan(cases, self._settings, endpoints, scratch, self._recording)
            releases = {endpoint.info.release for endpoint in endpoints if not endpoint.info.error}
            if self.is_live and self._settings.trials and not self._shims and len(releases) > 1:
                self.finished.adviser = self._fleet.launch_adviser()
        return self.finished

    def _endpoints(self) -> list[Endpoint]:
        launched = iter(self._launched)
        endpoints: list[Endpoint] = []
        for spec in self._specs:
            if spec.kind == "golden":
                endpoints.append(self._goldens(spec.name, str(spec.release), spec.device, spec.mode))
                continue
            target, like = next(launched), None
            if self._shims and endpoints:
                like = endpoints[0].info.release
                if like is None:
                    target.endpoint.info.error = "--shims needs the first target's release, which is unknown"
            endpoints.append(self._fleet.confirm(target, like))
        return endpoints

    def _goldens(self, name: str, release: str, device: str | None, mode: str | None) -> Endpoint:
        case_ids = {case.id for case in self.selection.cases}
        folder = self._settings.golden
        if self._settings.against:
            device, other_mode = split_place(self._settings.against)
            mode = other_mode or mode
        info, file = goldens.find(name, release, device or "CPU", mode or "pynative", folder, case_ids)
        self._unused += self.selection.unused(file) if file else []
        return Endpoint(info)

    def _own_goldens(self, info: TargetInfo) -> Endpoint:
        if info.error:
            why = f"not looked up, as {info.name} did not start"
            return Endpoint(TargetInfo("golden", "recorded", error=why))
        return self._goldens(f"golden@{info.release}", str(info.release), info.device, info.mode)

    def _absent_cases(self) -> list[Case]:
        accepted = self.selection.lacks(
            (entry.case, (BUNDLED_SUITES / entry.case.partition("::")[0]).is_file())
            for entry in self._settings.accept
        )
        return [Case(case_id, "absent") for case_id in dict.fromkeys(accepted + self._unused)]


def _refuse_uncopyable(cases: list[Case], links: list[str]) -> None:
    scripts = [case for case in cases if case.kind == "script"]
    for root in {script.root for script in scripts}:
        linked = {name for name, kind in survey(Path(root), links).items() if kind == "link"}
        for script in scripts:
            if script.root == root and linked & {script.id, *map(str, Path(script.id).parents)}:
                raise UsageError(f"{script.path} is under `link`, so it would write to your own folder")
