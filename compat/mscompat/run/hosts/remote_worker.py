"""The host's side: set up the targets, take in the run's files, then serve as an xdist worker."""

import atexit
import os
import signal
import threading
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mscompat.base.cache import cache_home
from mscompat.base.errors import MscompatError
from mscompat.base.files import BUNDLED_SUITES, locked, mark_as_cache
from mscompat.base.settings import Settings
from mscompat.cases.model import Case
from mscompat.goldens.store import golden_path
from mscompat.probe.cleanup import remove_tree
from mscompat.records.results import CaseResult
from mscompat.run.execution import ISOLATING_VARIABLES
from mscompat.run.hosts.messages import Assignment, HostPaths, RemoteSpec, SetUpRequest, SetUpResult, unpack
from mscompat.run.plan import Plan
from mscompat.run.worker import CaseSession
from mscompat.targets import machine
from mscompat.targets.machine import WorkerSlot
from mscompat.targets.pool import TargetPool
from mscompat.targets.spec import Spec, TargetSpecs, parse_target

# xdist starts pytest in this process next, and our plugin finds its work here.
prepared: list[CaseSession] = []


def serve(channel: Any) -> None:
    """The first thing that runs on a host, once the controller has greeted it."""
    worker = RemoteWorker(channel)
    try:
        prepared.append(worker.prepare())
    except MscompatError as error:
        channel.send(("error", str(error)))
    except OSError as error:
        channel.send(("error", ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))))


class RemoteWorker:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        signal.signal(signal.SIGINT, _interrupt)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        # When the controller lets go or is lost, we stop as for Ctrl-C, be it in an install or in a case.
        main_thread = threading.get_ident()
        self._hang_up = channel.gateway.newchannel()
        self._hang_up.setcallback(lambda _: signal.pthread_kill(main_thread, signal.SIGINT), endmarker=None)

    def prepare(self) -> CaseSession:
        self._answer(HostPaths(machine.identity(), str(cache_home() / "received"), str(BUNDLED_SUITES)))
        request = msgspec.json.decode(self._channel.receive(), type=SetUpRequest)
        for folder in request.uploads:
            self._keep(Path(folder))
        wanted = list(map(_spec, request.targets))
        specs = TargetSpecs(wanted, request.settings, request.shims, request.is_recording)
        pool = TargetPool(specs, lambda said: self._channel.send(("say", said)))
        atexit.register(pool.close)
        with chdir(request.folder):
            pool.start()
        endpoints = pool.confirm()
        cases_folder = pool.scratch / "sent" if pool.is_live else None
        host = machine.describe([each.info for each in endpoints])
        self._answer(SetUpResult(host, pool.device_ids(), str(cases_folder or "")))

        assignment = msgspec.json.decode(self._channel.receive(), type=Assignment)
        assert cases_folder
        plan, live = assignment.plan, iter(endpoints)
        plan.endpoints = [each if each.info.evidence == "recorded" else next(live) for each in plan.endpoints]
        plan.scratch = str(pool.scratch)
        self._unpack(cases_folder)
        self._receive_goldens(plan)
        os.environ.update(ISOLATING_VARIABLES)
        session = _HostSession(plan, assignment.slot, pool)
        atexit.register(session.pytest_unconfigure)  # pytest may never get that far
        self._answer(None)
        return session

    def _keep(self, folder: Path) -> None:
        """Receive an upload into the cache, unless it is there."""
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark_as_cache(folder.parent)
        with locked(folder.with_suffix(".lock")):
            is_wanted = not folder.exists()
            self._answer(is_wanted)
            if is_wanted:
                partial = folder.with_suffix(".partial")
                remove_tree(str(partial))
                try:
                    self._unpack(partial)
                    partial.rename(folder)
                finally:
                    remove_tree(str(partial))

    def _receive_goldens(self, plan: Plan) -> None:
        for at, info in enumerate(plan.targets):
            if info.evidence == "recorded" and not info.error:
                folder = Path(plan.scratch, f"golden{at}")
                for name, content in self._channel.receive().items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
                info.location = str(golden_path(folder, str(info.release), str(info.device), str(info.mode)))

    def _unpack(self, folder: Path) -> None:
        unpack(self._channel.receive, lambda: self._answer(None), folder)

    def _answer(self, content: object) -> None:
        self._channel.send(("answer", msgspec.to_builtins(content)))


class _HostSession(CaseSession):
    def __init__(self, plan: Plan, slot: WorkerSlot, pool: TargetPool) -> None:
        super().__init__(plan, slot)
        self._pool = pool

    def run_case(self, case: Case) -> CaseResult:
        result = super().run_case(case)
        if self._pool.has_lost_a_server():  # we would fail every case, and fast; be replaced instead
            self.pytest_unconfigure()
            self._pool.close()
            os._exit(1)
        return result


def _spec(wanted: RemoteSpec) -> Spec:
    found = parse_target(wanted.word, Settings())
    return replace(
        found,
        name=wanted.name,
        pins=tuple(wanted.pins),
        requirements=tuple(wanted.requirements),
        source=tuple(wanted.source),
        env=wanted.env,
        device=wanted.device,
        mode=wanted.mode,
    )


def _interrupt(*_: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # execnet sends another, which would cut the clean-up short
    raise KeyboardInterrupt
