"""Write what a live target did into its goldens."""

from pathlib import Path

import msgspec

from mscompat.base.errors import EXIT_DIFFERENT, EXIT_INCOMPLETE
from mscompat.base.files import BUNDLED_SUITES
from mscompat.base.settings import Settings
from mscompat.cases.hashing import digest
from mscompat.goldens import lookup as goldens
from mscompat.goldens import store as golden_store
from mscompat.judge.arrays import Tolerance
from mscompat.judge.verdicts import Comparer
from mscompat.protocol.node_ids import encloses
from mscompat.records.golden import GoldenEntry, GoldenFile, Provenance
from mscompat.records.observation import (
    Missing,
    Observation,
    Raised,
    Returned,
    TimedOut,
    failures_of,
    ran,
    summarize,
)
from mscompat.records.results import FORMAT, CaseResult, Recording, TargetInfo
from mscompat.run.plan import Selection


def open_goldens(info: TargetInfo, settings: Settings) -> None:
    """Raise SetupError if the target has goldens that cannot be read, and so must not be overwritten."""
    path = golden_store.golden_path(*_place(info, settings))
    if path.exists():
        golden_store.load(path)


def record(
    info: TargetInfo, selection: Selection, results: list[CaseResult], settings: Settings, prune: bool
) -> Recording:
    """Store each result that repeats and holds on other machines, and say why any other was left out."""
    provenance = Provenance(info.python or "", info.dependencies, info.system)
    environment = digest([msgspec.json.encode(provenance).decode()])[:8]
    comparer = Comparer(Tolerance(0, 0), guesses_noise=True)
    place = _place(info, settings)
    recording = Recording(FORMAT, info, str(golden_store.golden_path(*place)))
    fell_back = False
    with golden_store.updating(*place) as file:
        file.environments[environment] = provenance
        for case, result in zip(selection.cases, results, strict=True):
            (outcome,) = result.outcomes
            observation = outcome.observation
            if outcome.disagreeing:
                recording.flaky[case.id] = f"{outcome.disagreeing} of {outcome.runs} runs disagree"
            elif outcome.moved:
                recording.not_portable[case.id] = outcome.moved
            elif observation is None or isinstance(observation, Missing | TimedOut):
                recording.not_run[case.id] = outcome.summary
                fell_back |= isinstance(observation, Missing) and observation.fell_back
            elif observation == Returned(None):
                recording.not_run[case.id] = "it returns nothing; return what to compare"
            else:
                old = file.cases.get(case.id)
                is_bundled = Path(case.root) == BUNDLED_SUITES
                if old and is_bundled and _differs_in_noise_only(old.observation, observation, comparer):
                    observation = old.observation  # keeps timings out of the git diff
                if case.kind == "test":
                    _drop_superseded(file, case.id, ran(observation))
                file.cases[case.id] = GoldenEntry(
                    source=case.source_hash,
                    environment=environment,
                    bundled=is_bundled,
                    measured=not is_bundled,
                    sink=outcome.ran_on.sink if outcome.ran_on else None,
                    observation=observation,
                )
                recording.recorded.append(case.id)
                is_declared = isinstance(observation, Raised) and observation.declared
                if failures_of(observation) or not (ran(observation) or is_declared):
                    recording.failing[case.id] = summarize(observation)
        for case_id in selection.unused(file):
            (recording.pruned if prune else recording.unused).append(case_id)
            if prune:
                del file.cases[case_id]
    if recording.flaky or recording.not_portable or fell_back:
        recording.exit_code = EXIT_DIFFERENT
    elif recording.not_run:
        recording.exit_code = EXIT_INCOMPLETE
    return recording


def _drop_superseded(file: GoldenFile, node_id: str, has_run: bool) -> None:
    """A node that cannot be collected is recorded in place of its tests, and they in place of it."""
    while holder := goldens.uncollected_holder(node_id, file.cases):
        del file.cases[holder]
    for other in [] if has_run else list(file.cases):
        if other.startswith(node_id.removesuffix(".")) and other != node_id and encloses(node_id, other):
            del file.cases[other]


def _place(info: TargetInfo, settings: Settings) -> tuple[Path, str, str, str]:
    folder = Path(settings.golden or goldens.DEFAULT_FOLDER).absolute()
    return folder, str(info.release), str(info.device), str(info.mode)


def _differs_in_noise_only(old: Observation, new: Observation, comparer: Comparer) -> bool:
    before, after = (msgspec.json.encode(comparer.without_noise(each)) for each in (old, new))
    return before == after
