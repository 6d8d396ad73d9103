"""Find the goldens of a release, device and mode, and answer from them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from mscompat.base.errors import SetupError
from mscompat.base.files import BUNDLED_GOLDEN
from mscompat.cases.hashing import NodeHasher
from mscompat.cases.model import Case
from mscompat.cases.observer import PLAIN, Conditions, Observer
from mscompat.changes.releases import RECORDED
from mscompat.goldens import store as golden_store
from mscompat.goldens.store import golden_path
from mscompat.protocol.node_ids import lineage
from mscompat.records.golden import Golden, GoldenFile
from mscompat.records.observation import Killed, Missing, Observation, Raised
from mscompat.records.results import Execution, TargetInfo

DEFAULT_FOLDER = Path("golden")


def load(path: Path) -> GoldenFile:
    """The goldens at `path`, whole. They are shared, so they must not be edited."""
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _load(path: Path, modified: int) -> GoldenFile:
    """`modified` is only part of the cache's key, so that a new recording is read again."""
    return golden_store.load(path)


def find(
    name: str, release: str, device: str, mode: str, folder: str | None, case_ids: Collection[str]
) -> TargetInfo:
    """Open goldens from `folder`; or else from ./golden or the bundled ones, whichever knows these cases."""
    info = TargetInfo(name, "recorded", release, device=device, mode=mode)
    folders = [Path(folder)] if folder else [DEFAULT_FOLDER, BUNDLED_GOLDEN]
    paths = [golden_path(each.absolute(), release, device, mode) for each in folders]
    chosen = None
    try:
        for path in filter(Path.exists, paths):
            goldens = load(path)
            is_of_other_cases = goldens.cases and goldens.cases.keys().isdisjoint(case_ids)
            if chosen is None or not is_of_other_cases:
                chosen, info.location = goldens, str(path)
            if not is_of_other_cases:
                break
    except SetupError as error:
        info.error = str(error)
        return info
    if chosen is None:
        known = sorted({path.parent.name for each in folders for path in each.glob(f"*/{paths[0].name}")})
        info.error = f"there are no goldens at {paths[0]}; `mscompat record` writes them."
        info.error += f" Recorded releases: {', '.join(known)}." if known else ""
        if device != "CPU":
            info.error += " `--against CPU` reads the CPU's goldens instead."
    elif chosen.cases:
        environments = Counter(golden.environment for golden in chosen.cases.values())
        provenance = chosen.environments[environments.most_common(1)[0][0]]
        info.python, info.dependencies = provenance.python, provenance.dependencies
        used = [chosen.environments[key] for key, _ in environments.most_common()]
        info.system = next((each.system for each in used if each.system), {})  # not all goldens state it
        if any(
            replace(each, system=each.system or info.system) != replace(provenance, system=info.system)
            for each in used
        ):
            info.notes.append(f"recorded in {len(environments)} environments; the most used is shown")
    return info


class GoldenObserver(Observer):
    def __init__(self, info: TargetInfo) -> None:
        assert info.location
        self.info = info
        self._goldens = load(Path(info.location)).cases

    def guesses_noise(self, case: Case) -> bool:
        return not (case.id in self._goldens and self._goldens[case.id].measured)

    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation:
        golden, source_hash = self._goldens.get(case.id), case.source_hash
        if golden is None and case.kind == "test" and (holder := uncollected_holder(case.id, self._goldens)):
            golden, source_hash = self._goldens[holder], NodeHasher(Path(case.root)).hash(holder)
        self.last_execution = Execution(sink=golden.sink) if golden and golden.sink else None
        if golden is None:
            return Missing(f"missing golden for {self.info.release}; `mscompat record` writes it")
        if golden.source != source_hash:
            return Missing(
                f"stale golden for {self.info.release}: the case has changed since it was recorded"
            )
        return golden.observation


def uncollected_holder(test_id: str, goldens: Mapping[str, Golden]) -> str | None:
    """The class, file or folder of a test, if that was recorded in its place as it could not be collected."""
    holders = (node for node in lineage(test_id)[1:] if node in goldens)
    return next((node for node in holders if isinstance(goldens[node].observation, Raised | Killed)), None)


def files_for(info: TargetInfo, cases: Iterable[Case]) -> dict[str, bytes]:
    """A golden folder with what a recorded target needs to answer for these cases, to send to a host."""
    whole = load(Path(str(info.location)))
    ids = {case.id for case in cases}
    ids |= {
        holder for case_id in ids - whole.cases.keys() if (holder := uncollected_holder(case_id, whole.cases))
    }
    return golden_store.as_files(
        replace(whole, cases={each: whole.cases[each] for each in ids & whole.cases.keys()})
    )


def bundled_observation(info: TargetInfo, case: Case) -> Observation | None:
    """What a bundled case did when it was recorded on this target's release, device and mode."""
    path = golden_path(BUNDLED_GOLDEN, str(info.release), str(info.device), str(info.mode))
    golden = load(path).cases.get(case.id) if path.exists() else None
    return golden.observation if golden and golden.source == case.source_hash else None


def bundled_case_count() -> int:
    """From an index, which is far quicker to read than the suites are."""
    index = golden_path(BUNDLED_GOLDEN, RECORDED[-1], "CPU", "pynative")
    return len(json.loads(index.read_bytes())["cases"])
