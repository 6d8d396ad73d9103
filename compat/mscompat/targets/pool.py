"""Start the live targets of a run on this machine, and stop them again. `open_targets` is the way in."""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import cycle, islice
from pathlib import Path

from packaging.version import Version

from mscompat.base.cache import cache_home
from mscompat.base.errors import USE_LINUX, SetupError, UsageError
from mscompat.base.files import PACKAGE, mark_as_cache
from mscompat.base.redaction import secrets_in
from mscompat.changes import coverage_gaps
from mscompat.probe.cleanup import remove_tree
from mscompat.probe.modelling import REFERENCE, RELEASE_VARIABLE
from mscompat.targets import machine
from mscompat.targets.ascend import Toolkit, entries
from mscompat.targets.identity import identify, try_shims
from mscompat.targets.install.provision import Recipe
from mscompat.targets.install.reference import ReferenceRecipe
from mscompat.targets.install.releases import violated_pins
from mscompat.targets.install.sources import package_sources
from mscompat.targets.machine import HostDevices, WorkerSlot, assign_slots
from mscompat.targets.revisions import folders_imported_from, lay_out
from mscompat.targets.server import Server, connect
from mscompat.targets.spec import Spec, TargetSpecs
from mscompat.targets.target import HASH_SEEDS, Endpoint, Target
from mscompat.targets.variables import import_path, variables_of, with_pythonpath
from mscompat.targets.workspace import UsersCode, Workspace


def open_targets(
    specs: TargetSpecs, say: Callable[[str], None] = lambda _: None, servers: int = len(HASH_SEEDS)
) -> "closing[TargetPool]":
    """Use it in a `with`. Nothing is installed or started until the pool is first asked for a target.

    Jobs are forked from `servers` processes of each target, which have imported MindSpore. With none, each
    job imports it itself.
    """
    return closing(TargetPool(specs, say, servers))


@dataclass
class StartedTarget:
    spec: Spec
    endpoint: Endpoint
    prefix: Path | None = None  # the environment, if we installed it
    python: Path | None = None
    variables: dict[str, str] = field(default_factory=dict)
    toolkit: Toolkit | None = None
    misfit: str = ""  # why that does not go with its release
    servers: list[Server] = field(default_factory=list)


class TargetPool:
    """The environments, servers and scratch folder of live targets. Whoever makes one must close it.

    A target that is of no use has an `info.error`.
    """

    def __init__(
        self, specs: TargetSpecs, say: Callable[[str], None], servers: int = len(HASH_SEEDS)
    ) -> None:
        self._specs, self.settings, self._say = specs, specs.settings, say
        self._preload, self._servers_each = servers > 0, max(servers, 1)
        self._started: list[StartedTarget] = []
        self.is_live = False  # whether any target has started
        self._is_confirmed = False
        self._servers: list[Server] = []
        self._connected: list[Target] = []
        self._held = ExitStack()

    @cached_property
    def scratch(self) -> Path:
        try:
            folder = Path(tempfile.mkdtemp(prefix="mscompat-")).resolve()
            self._held.callback(remove_tree, str(folder))
            mark_as_cache(folder)
        except OSError as error:
            raise SetupError(f"cannot make a scratch folder under TMPDIR: {error.strerror}") from None
        return folder

    def start(self) -> list[StartedTarget]:
        """Install the targets and start their servers. It returns while they still import MindSpore."""
        specs = self._specs.live
        if self._started or not specs:
            return self._started
        if sys.platform != "linux":
            raise UsageError(
                f"running MindSpore needs Linux. {USE_LINUX}. "
                "`scan`, `changes`, `explain`, `report` and golden@ targets work here"
            )
        specs = [
            replace(each, base=each.base and lay_out(each.base, self.scratch / "base")) for each in specs
        ]
        # All at first, so that a slip in a requirement is found before anything is installed.
        recipes = [self._recipe(spec) for spec in specs]
        for spec, recipe in zip(specs, recipes, strict=True):
            info = spec.unstarted()
            self._started.append(StartedTarget(spec, Endpoint(info, device=spec.device, mode=spec.mode)))
            if (self.settings.extra_packages or self.settings.requirements) and not recipe:
                info.notes.append("--with and -r do not apply: your own environment is never modified")
            try:
                self._install_and_serve(self._started[-1], recipe)
            except SetupError as error:
                info.error = str(error)
            except OSError as error:
                info.error = f"{error.filename or cache_home()}: {error.strerror}"
            if info.error and len(self._started) < len(specs):  # the rest may take minutes to install
                self._say(f"{spec.name} could not be set up: {info.error}")
        self.is_live = any(not target.endpoint.info.error for target in self._started)
        return self._started

    def confirm(self) -> list[Endpoint]:
        """Wait until each target has said what it is, and has tried its shims."""
        started = self.start()
        if started and not self._is_confirmed:
            first = self._specs.specs[0]
            like = str(first.release) if first.kind == "golden" else None
            for at, target in enumerate(started):
                is_shimmed = self._specs.shims and (at > 0 or first.kind == "golden")
                if is_shimmed and like is None:
                    target.endpoint.info.error = "--shims needs the first target's release, which is unknown"
                self._identify(target, like if is_shimmed else None)
                if not is_shimmed:
                    like = target.endpoint.info.release
            self._is_confirmed = True
        return [target.endpoint for target in started]

    def targets(self) -> list[Target]:
        """Each with a workspace of its own. Each call gives new ones, so that threads can work at once."""
        return [self.connect(endpoint) for endpoint in self.confirm()]

    def connect(
        self, endpoint: Endpoint, workspace: Workspace | None = None, captures: bool = False
    ) -> Target:
        workspace = workspace or Workspace(self.scratch, self.settings)
        self._connected.append(Target(endpoint, workspace, self.settings, captures=captures))
        return self._connected[-1]

    @contextmanager
    def checking(self, target: StartedTarget) -> Iterator[Target]:
        """For our own questions to a target. If its server has died, a SetupError says how."""
        try:
            with closing(self.connect(target.endpoint)) as connected:
                yield connected
        except SetupError as error:
            raise SetupError(target.servers[0].last_words() or str(error)) from None

    def device_ids(self) -> dict[str, list[str]]:
        """For each target on an accelerator, the devices that it may use."""
        # Only a target can say which device it takes, and waiting for that would slow a run on the CPU.
        if machine.accelerators() or any(
            each.toolkit or each.spec.device not in (None, "CPU") for each in self.start()
        ):
            self.confirm()
            return machine.device_ids_for((each.endpoint.info, each.variables) for each in self._started)
        return {}

    def slots(self, workers: int) -> list[WorkerSlot]:
        """For as many of the workers as can each have a device of their own."""
        here = HostDevices(machine.local_name(), "", self.device_ids())
        return [slot for slot in assign_slots([here] * workers) if slot]

    def has_lost_a_server(self) -> bool:
        working = (target for target in self._started if not target.endpoint.info.error)
        return any(server.has_ended for target in working for server in target.servers)

    def close(self) -> None:
        for server in self._servers:  # all at first, so that they clean up side by side
            server.release()
        while self._servers:
            self._servers.pop().wait()
        while self._connected:
            self._connected.pop().close()
        self._held.close()

    def _recipe(self, spec: Spec) -> Recipe | None:
        if not spec.is_installed_by_us:
            return None
        if spec.kind != "reference":
            return Recipe(spec, self.settings)
        recipe = ReferenceRecipe(spec, self.settings)
        return recipe if recipe.is_needed else None

    def _install_and_serve(self, target: StartedTarget, recipe: Recipe | None) -> None:
        spec, endpoint = target.spec, target.endpoint
        python, target.variables = spec.path or Path(sys.executable), variables_of(spec)
        if recipe:
            manifest = self._held.enter_context(recipe.provide(self._say))
            python, target.prefix = recipe.environment.python, recipe.environment.folder
            endpoint.info.notes += recipe.notes(manifest)
        self._say(f"starting {spec.name}")
        target.python, endpoint.python = python, str(python)
        endpoint.has_own_hash_seed = "PYTHONHASHSEED" in target.variables
        endpoint.secrets = list(secrets_in(target.variables))
        endpoint.sources = recipe.sources if recipe else package_sources()
        _find_users_code(target, python)
        if spec.kind == "reference":
            _compile_reference(python)
        else:
            _examine_toolkit(target, python)
        # A later server imports MindSpore only if a rerun needs it.
        for hash_seed in islice(cycle(HASH_SEEDS), self._servers_each):
            target.servers.append(self._serve(python, _of_server(target, hash_seed)))
            endpoint.addresses.append(str(target.servers[-1].address))
        with suppress(OSError):  # have the import begin; if the server is dead, its first use says why
            connect(target.servers[0].address).close()
        if self._specs.is_recording and self.settings.portable:
            older = self._serve(python, _of_server(target, HASH_SEEDS[0]) | machine.older_instruction_set())
            endpoint.older_address = str(older.address)
            endpoint.info.notes += machine.limits_here()

    def _serve(self, python: Path, variables: dict[str, str]) -> Server:
        address = self.scratch / f"{len(self._servers)}.sock"
        self._servers.append(Server(python, variables, address, self._preload))
        return self._servers[-1]

    def _identify(self, target: StartedTarget, like: str | None) -> None:
        info = target.endpoint.info
        if not info.error:
            try:
                with self.checking(target) as connected:
                    identify(connected, target.spec, target.prefix)
                    info.shims = try_shims(connected, like) if like else None
            except SetupError as error:
                info.error = str(error)
        if info.shims:
            info.notes += coverage_gaps(info.shims.like, str(info.release))
        if not info.error and info.evidence == "measured":
            for pin, installed in violated_pins(Version(info.release or "0"), info.dependencies):
                info.notes.append(f"has {installed}, outside {pin.requirement}: {pin.why}")


def _find_users_code(target: StartedTarget, python: Path) -> None:
    base, folders = target.spec.base, list(target.spec.pythonpath)
    if base:
        folders += map(str, folders_imported_from(base, import_path(python, target.variables)))
        listed = dict.fromkeys([*entries(target.variables, "PYTHONPATH"), *folders])
        target.variables = with_pythonpath(target.variables, list(listed))
    target.endpoint.code = UsersCode(list(dict.fromkeys(folders)), base=base)


def _examine_toolkit(target: StartedTarget, python: Path) -> None:
    target.toolkit = Toolkit.of(target.variables)
    if target.toolkit:
        target.endpoint.info.system = target.toolkit.facts()
        if target.spec.device in (None, "Ascend"):
            target.misfit = target.toolkit.misfit(import_path(python, target.variables))
            target.endpoint.info.notes += filter(None, [target.misfit])


def _of_server(target: StartedTarget, hash_seed: str) -> dict[str, str]:
    variables = {"PYTHONHASHSEED": hash_seed, **target.variables}
    if target.spec.kind != "reference":
        return variables
    variables[RELEASE_VARIABLE] = str(target.spec.release)
    return with_pythonpath(variables, [REFERENCE, *entries(variables, "PYTHONPATH")])


@cache
def _compile_reference(python: Path) -> None:
    """Targets write no bytecode and the controller never imports the reference, so nothing else would."""
    if not os.access(PACKAGE, os.W_OK):
        return
    folders = [PACKAGE / "reference", PACKAGE / "changes"]
    if python.samefile(sys.executable):
        for folder in folders:
            compileall.compile_dir(folder, quiet=2)
    else:  # bytecode is for one version of Python
        subprocess.run([python, "-I", "-m", "compileall", "-qq", *folders], check=False)
