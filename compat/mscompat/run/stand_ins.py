"""Running targets that stand in for goldens in the search for origins, since goldens hold no layers."""

from dataclasses import replace

from mscompat.base.settings import Settings
from mscompat.cases.observer import Observer
from mscompat.records.results import TargetInfo
from mscompat.targets.install.provision import Recipe
from mscompat.targets.pool import TargetPool
from mscompat.targets.spec import TargetSpecs, parse_target
from mscompat.targets.target import Target
from mscompat.targets.workspace import Workspace


class StandIns:
    """Each is started when it is first needed. Nothing is installed: users keep goldens to be spared that."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings, self._workspace = settings, workspace
        self._targets: dict[tuple[str, str], Target | None] = {}
        self._pools: list[TargetPool] = []

    def of(self, goldens: Observer, other: Observer) -> Target | None:
        """`other` is the running target that the goldens are compared with."""
        key = goldens.info.name, other.info.name
        if key not in self._targets and isinstance(other, Target):
            self._targets[key] = self._make(goldens.info, other)
        return self._targets.get(key)

    def close(self) -> None:
        for target in filter(None, self._targets.values()):
            target.close()
        for pool in self._pools:
            pool.close()

    def _make(self, recorded: TargetInfo, other: Target) -> Target | None:
        is_same_release = recorded.release == other.info.release
        if is_same_release and (recorded.device, recorded.mode) != (other.info.device, other.info.mode):
            return other.on(recorded.device, recorded.mode)
        if is_same_release and other.info.device != "CPU":  # the device, or its driver, is the suspect
            return other.on("CPU", recorded.mode)
        if other.info.name == recorded.release:  # it would be compared with itself
            return None
        spec = parse_target(str(recorded.release), self._settings)
        spec = replace(spec, device=recorded.device, mode=recorded.mode)
        if not (spec.is_installed_by_us and Recipe(spec, self._settings).environment.manifest()):
            return None
        self._pools.append(pool := TargetPool(TargetSpecs([spec], self._settings), lambda _: None))
        (endpoint,) = pool.confirm()
        return None if endpoint.info.error else pool.connect(endpoint, self._workspace, captures=True)
