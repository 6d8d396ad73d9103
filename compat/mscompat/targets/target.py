"""Run cases on a target whose server has started."""

import copy
import dataclasses
import json
import os
import socket
import tempfile
from pathlib import Path

from msgspec import Struct, field, structs

from mscompat.base.errors import SetupError
from mscompat.base.files import TASKS
from mscompat.base.redaction import Redactor
from mscompat.base.settings import Settings
from mscompat.cases.command import PYTHON
from mscompat.cases.data_cache import variables_for
from mscompat.cases.model import Case
from mscompat.cases.observer import PLAIN, Conditions, Observer
from mscompat.probe.modelling import FLIPPED_VARIABLE, RELEASE_VARIABLE, REPORT_VARIABLE
from mscompat.protocol.job import CaptureOptions, Job, ShimChoice
from mscompat.protocol.notebooks import is_notebook
from mscompat.records.observation import Exited, Missing, Observation, Returned
from mscompat.records.results import TargetInfo
from mscompat.targets import activity
from mscompat.targets.install.ipython import ipython_for
from mscompat.targets.install.sources import PackageSources
from mscompat.targets.machine import WorkerSlot, confinement, older_instruction_set, other_cores
from mscompat.targets.observations import JobOutput
from mscompat.targets.server import connect
from mscompat.targets.workspace import JobSite, UsersCode, Workspace

# Every first run has the first, so that two targets print a set alike. A rerun may have the second.
HASH_SEEDS = ("1", "2")
IDLE_SECONDS = 600  # for a command with no time limit: without new output or a new value
MAX_CAPTURE_BYTES = 1 << 30  # of one run's values
MAX_HELD_BYTES = 4 << 30  # of the weights that one run keeps for another
_IMPORT_SECONDS = 300


class Endpoint(Struct):
    """All that a worker needs in order to use a target."""

    info: TargetInfo
    # Attempts take turns among these. Forks of one server share its hash seed and its addresses, so a
    # second server is what gives a rerun other ambient state.
    addresses: list[str] = []
    device: str | None = None  # as asked for; `info` has what the probe found
    mode: str | None = None
    older_address: str = ""  # for `record`: a server that is held to an older instruction set
    has_own_hash_seed: bool = False
    own_words: dict[str, str] = {}  # its versions and paths, each with its placeholder
    code: UsersCode = field(default_factory=UsersCode)
    python: str = ""
    sources: PackageSources = field(default_factory=PackageSources)  # of tools that are installed later
    secrets: list[str] = []  # among its variables. A script may have set them


class Target(Observer):
    """Runs one job at a time. Each worker and each thread has its own."""

    can_vary = True

    def __init__(
        self,
        endpoint: Endpoint,
        workspace: Workspace,
        settings: Settings,
        *,
        captures: bool = False,
        slot: WorkerSlot | None = None,
    ) -> None:
        """With `captures`, programs and tests are captured, and secrets are taken out of all text.

        Forked cases keep to the cores of the `slot`. On an accelerator, all cases keep to its device.
        """
        self.endpoint, self._workspace, self._timeout = endpoint, workspace, settings.timeout
        self.info, self.own_words, self.asked_device = endpoint.info, endpoint.own_words, endpoint.device
        self._redactor = Redactor(settings, endpoint.secrets) if captures else None
        self._cores = slot.cores() if slot else []
        # A lone worker keeps all the devices that it was given, as a command under msrun needs.
        self._device_id = slot.device_ids.get(self.info.name) if slot and slot.neighbours > 1 else None
        self._connections: dict[str, socket.socket] = {}
        self.last_capture_folder = ""
        self.last_covered: list[str] = []  # the members of the public surface that the last job used

    def observe(self, case: Case, conditions: Conditions = PLAIN) -> Observation:
        self.last_execution, self.last_usage, self.last_covered = None, None, []
        self.last_failed_at = None
        if conditions.clock_rate:  # this run looks for noise, so all else that may be noise differs too
            conditions = dataclasses.replace(conditions, attempt=1)  # which has the other hash seed
            self.close()  # a new connection gives the job another parent, whose id it may print
        is_captured = self._redactor is not None and case.kind != "function"
        is_captured &= conditions.timing in (None, "beside")
        try:
            with self._workspace.site(case, is_captured, self.endpoint.code) as site:
                self.last_capture_folder = str(site.capture)
                job = self._job(case, site, conditions, is_captured)
                with activity.running(self.info.label, conditions, site.capture):
                    reply = json.loads(self._run(job, self._address(job, conditions)))
                output = JobOutput(case, site, self.info, self._redactor)
                observation = output.observation(reply, job.timeout, self._device)
                self.last_execution, self.last_usage = output.execution, output.usage
                self.last_covered = [each for used in output.events["used"] for each in used]
                if conditions.keeps_log:
                    self.last_failed_at = output.failed_at(observation)
                for path in output.events["wrote_outside"]:
                    self._workspace.outside_writers[path] = self.endpoint
                if is_captured and isinstance(observation, Returned | Exited):
                    return output.with_capture(observation)
                return observation
        except SetupError as error:
            return Missing(str(error))
        except (ConnectionError, TimeoutError) as error:
            self.close()
            return Missing(f"lost the process that runs cases on {self.info.name}: {error}")
        except OSError as error:
            return Missing(f"cannot prepare a scratch folder under TMPDIR: {error.strerror}")

    def on(self, device: str | None, mode: str | None) -> "Target":
        """The same installation on another device, or in another mode. The caller must close it."""
        name = f"{self.info.name} ({device}, {mode})"
        other, info = copy.copy(self), structs.replace(self.info, name=name, device=device, mode=mode)
        other.endpoint = structs.replace(self.endpoint, info=info, device=device, mode=mode)
        other.info, other.asked_device, other._connections = info, device, {}
        return other

    def new_folder(self) -> Path:
        """One that jobs on any target of this workspace can write to. It lasts as long as captures do."""
        return Path(tempfile.mkdtemp(dir=self._workspace.kept))

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    @property
    def _device(self) -> str:
        return self.endpoint.device or self.info.device or "CPU"

    def _job(self, case: Case, site: JobSite, conditions: Conditions, is_captured: bool) -> Job:
        shims = conditions.shims
        if shims is None and self.info.shims and self.info.shims.applied:
            shims = ShimChoice(self.info.shims.like, self.info.shims.applied)
        # These are read when MindSpore is imported, so they would have no effect on a fork.
        at_import = dict(case.options.env or {})
        if conditions.older_instructions and not self.endpoint.older_address:
            at_import |= older_instruction_set()
        if shims and self.info.evidence == "modelled":  # the reference has both behaviours, and needs no shim
            at_import[RELEASE_VARIABLE] = conditions.release or str(self.info.release)
            at_import[FLIPPED_VARIABLE] = " ".join(f"{change}={shims.like}" for change in shims.only)
            shims = None
        # An accelerator's runtime does not survive a fork.
        is_fresh = bool(case.kind == "script" or case.options.fresh or at_import or self._device != "CPU")
        cores = [] if is_fresh else self._cores
        timeout, progress = case.options.timeout or self._timeout, None
        if case.command and not case.options.timeout:
            timeout, progress = IDLE_SECONDS, str(site.capture)
        if conditions.following:
            progress = conditions.following.folder
        workspace = self._workspace
        others = (path for path, writer in workspace.outside_writers.items() if writer is not self.endpoint)
        return Job(
            command=self._as_run(site.command),
            suite=case.suite,
            path=site.path,
            function=case.function,
            row=case.row,
            root=site.root,
            listing=conditions.listing,
            imports_mindspore=conditions.imports_mindspore,
            device=self.endpoint.device,
            mode=self.endpoint.mode,
            shims=shims,
            counts_coverage=conditions.counts_coverage,
            is_fresh=is_fresh,
            cwd=str(site.cwd),
            env=self._variables(case, site, conditions.attempt, at_import),
            cores=other_cores(cores) if conditions.other_cores else cores,
            timeout=timeout,
            progress=conditions.listing.journal if conditions.listing else progress,
            report=str(site.report),
            log=str(site.log),
            capture=self._capture_options(conditions.capture, site, is_captured),
            copies=site.pythonpath,
            protected=site.protected,
            layers=str(site.layers),
            scratch=str(workspace.folder.parent),
            temporary=os.path.realpath(site.tmpdir),
            written_by_others=list(others),
        )

    def _as_run(self, command: list[str]) -> list[str]:
        """A notebook is given to our own runner."""
        if not (command[:1] == [PYTHON] and command[1:-1] in ([], ["--"]) and is_notebook(command[-1])):
            return command
        ipython = ipython_for(self.info, self.endpoint.python, self.endpoint.sources)
        return [PYTHON, str(TASKS / "notebook.py"), ipython, command[-1]]

    def _variables(self, case: Case, site: JobSite, attempt: int, own: dict[str, str]) -> dict[str, str]:
        variables = {"TMPDIR": site.tmpdir, "PWD": str(site.cwd)}
        if not self.endpoint.has_own_hash_seed:
            variables["PYTHONHASHSEED"] = HASH_SEEDS[attempt % len(HASH_SEEDS)]
        variables |= variables_for(case) | own
        if self.info.evidence == "modelled":
            variables[REPORT_VARIABLE] = str(site.report)
        return variables | confinement(self._device, self._device_id)

    def _capture_options(self, asked: CaptureOptions, site: JobSite, is_captured: bool) -> CaptureOptions:
        options = dataclasses.replace(asked, folder=str(site.capture), folders=site.shown)
        if asked.stops_when_full or asked.following:  # these set their own limits
            return options
        if asked.keep or asked.take:
            store = str(self._workspace.kept)
            options = dataclasses.replace(options, store=store, max_store_bytes=MAX_HELD_BYTES)
        return dataclasses.replace(options, max_bytes=MAX_CAPTURE_BYTES if is_captured else 0)

    def _address(self, job: Job, conditions: Conditions) -> str:
        if conditions.older_instructions and self.endpoint.older_address:
            return self.endpoint.older_address
        # A fresh process takes nothing from its server, so the second need not be started for it.
        addresses = self.endpoint.addresses
        return addresses[0 if job.is_fresh else conditions.attempt % len(addresses)]

    def _run(self, job: Job, address: str) -> str:
        """Gives the supervisor's reply."""
        if address not in self._connections:
            self._connections[address] = connect(Path(address))
        connection = self._connections[address]
        connection.settimeout(None if job.progress else job.timeout + _IMPORT_SECONDS)
        connection.sendall(job.to_json().encode() + b"\n")
        with connection.makefile(encoding="ascii") as replies:
            reply = replies.readline()
        if not reply.endswith("\n"):
            raise ConnectionError("it ended without an answer")
        return reply
