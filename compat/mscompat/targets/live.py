"""Observe cases on a running target."""

import json
import re
import shutil
import signal
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mscompat.cases.model import Case
from mscompat.data.supply import variables_for
from mscompat.errors import SetupError
from mscompat.probe.modelling import FLIPPED_VARIABLE, RELEASE_VARIABLE, REPORT_VARIABLE
from mscompat.probe.report import MAX_OUTPUT_BYTES, MAX_REPORT_BYTES
from mscompat.records.observation import Exited, Killed, Missing, Observation, Raised, Returned, TimedOut, ran
from mscompat.records.results import Execution, TargetInfo
from mscompat.targets.accelerators import confinement
from mscompat.targets.causes import real_cause
from mscompat.targets.conditions import Condition, other_cores
from mscompat.targets.server import connect
from mscompat.targets.workspace import Site, Workspace

_IMPORT_SECONDS = 300
_NEARLY_FULL_BYTES = 1 << 20
_FLOODED = Missing(f"it printed more than {MAX_OUTPUT_BYTES >> 20} MiB, and was stopped; print a summary")


class Endpoint(Struct):
    """All that a worker needs in order to use a target."""

    info: TargetInfo
    # Attempts take turns among these. Forks of one server share its hash seed and its addresses, so a
    # second server is what gives a rerun other ambient state.
    addresses: list[str] = []
    device: str | None = None  # as asked for; `info` has what the probe found
    mode: str | None = None
    older_address: str = ""  # for `record`: a server that is held to an older instruction set


class LiveObserver:
    def __init__(
        self,
        endpoint: Endpoint,
        workspace: Workspace,
        timeout: float,
        cores: Sequence[int] = (),
        card: str | None = None,
    ) -> None:
        """Forked cases keep to `cores`, if any are given. On an accelerator, all cases keep to `card`."""
        self.info = endpoint.info
        self.last_execution: Execution | None = None
        self._last_used: list[str] = []
        self._card = card
        self._endpoint, self._workspace, self._timeout, self._cores = endpoint, workspace, timeout, cores
        self._connections: dict[str, socket.socket] = {}

    def observe(self, case: Case, attempt: int = 0, **particulars: Any) -> Observation:
        """With the target's shims. `particulars` are added to the probe's job."""
        shims = self.info.shims
        if shims and shims.applied and self.info.evidence == "modelled":
            return self.observe_as(case, str(self.info.release), shims.like, shims.applied, **particulars)
        settings = {"like": shims.like, "only": shims.applied} if shims and shims.applied else None
        return self._observe(case, attempt, shims=settings, **particulars)

    def observe_under(self, case: Case, condition: Condition) -> Observation:
        if condition == Condition.OLDER_INSTRUCTIONS:
            return self._observe(case, 0, address=self._endpoint.older_address)
        return self._observe(case, 0, cores=other_cores(self._cores if self._is_forked(case) else ()))

    def observe_traced(self, case: Case) -> tuple[Observation, list[str]]:
        """Also gives the members of the public surface that the case used."""
        return self._observe(case, 0, traced=True), self._last_used

    def observe_like(self, case: Case, like: str, only: Sequence[str]) -> Observation:
        return self._observe(case, 0, shims={"like": like, "only": list(only)})

    def observe_as(
        self, case: Case, release: str, like: str, only: Sequence[str], **particulars: Any
    ) -> Observation:
        """On the reference: observe as `release`, but with some changes as the release `like` has them."""
        variables = {RELEASE_VARIABLE: release, FLIPPED_VARIABLE: " ".join(f"{each}={like}" for each in only)}
        options = replace(case.options, env={**(case.options.env or {}), **variables})
        return self._observe(replace(case, options=options), 0, **particulars)

    def observe_with(self, case: Case, **particulars: Any) -> Observation:
        """With these entries added to the probe's job, or in place of its own."""
        return self._observe(case, 0, **particulars)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _observe(self, case: Case, attempt: int, *, address: str = "", **particulars: Any) -> Observation:
        self.last_execution, self._last_used = None, []
        address = address or self._endpoint.addresses[attempt % len(self._endpoint.addresses)]
        timeout = case.options.timeout or self._timeout
        try:
            with self._workspace.site(case) as site:
                reply = self._request(address, self._job(case, site, timeout) | particulars)
                return self._interpret(case, site, reply, timeout)
        except SetupError as error:
            return Missing(str(error))
        except (ConnectionError, TimeoutError) as error:
            self.close()
            return Missing(f"lost the process that runs cases on {self.info.name}: {error}")
        except OSError as error:
            return Missing(f"cannot prepare a scratch folder under TMPDIR: {error.strerror}")

    @property
    def _device(self) -> str:
        return self._endpoint.device or self.info.device or "CPU"

    def _is_forked(self, case: Case) -> bool:
        """An accelerator's runtime does not survive a fork."""
        wants_fresh = case.kind == "script" or case.options.fresh or case.options.env
        return not wants_fresh and self._device == "CPU"

    def _job(self, case: Case, site: Site, timeout: float) -> dict[str, Any]:
        variables = {"TMPDIR": site.tmpdir, "PWD": str(site.cwd)}
        variables |= variables_for(case) | (case.options.env or {})
        if self.info.evidence == "modelled":
            variables[REPORT_VARIABLE] = str(site.report)
        variables |= confinement(self._device, self._card)
        is_forked = self._is_forked(case)
        return {
            "path": site.path,
            "root": site.root,
            "function": case.function,
            "row": case.row,
            "pytest": case.suite,
            "fresh": not is_forked,
            "imports_mindspore": True,
            "shims": None,
            "cwd": str(site.cwd),
            "report": str(site.report),
            "env": variables,
            "timeout": timeout,
            "cores": list(self._cores) if is_forked else [],
            "device": self._endpoint.device,
            "mode": self._endpoint.mode,
        }

    def _request(self, address: str, job: dict[str, Any]) -> str:
        if address not in self._connections:
            self._connections[address] = connect(Path(address))
        connection = self._connections[address]
        connection.settimeout(None if job.get("progress") else job["timeout"] + _IMPORT_SECONDS)
        connection.sendall(json.dumps(job).encode() + b"\n")
        with connection.makefile(encoding="ascii") as replies:
            reply = replies.readline()
        if not reply.endswith("\n"):
            raise ConnectionError("it ended without an answer")
        return reply

    def _interpret(self, case: Case, site: Site, reply_text: str, timeout: float) -> Observation:
        reply = json.loads(self._portable(reply_text, site))
        if "import_error" in reply:
            error = reply["import_error"]
            return Missing(f"importing MindSpore raised {error['type']}: {real_cause(error['message'])}")
        if reply.get("exceeded") == "output":
            return _FLOODED
        if site.report.stat().st_size > MAX_REPORT_BYTES:
            return Missing(f"its result takes more than {MAX_REPORT_BYTES >> 20} MiB; give a part of it")
        # A line without its end was cut short when the job was killed.
        lines = self._portable(site.report.read_text("ascii"), site).split("\n")[:-1]
        events: dict[str, Any] = {}
        own_stderr = []
        for event in map(json.loads, lines):
            if "not_modelled" in event:  # whatever the case did after that is not MindSpore's doing
                return Missing(event["not_modelled"])
            self._last_used += event.pop("used", [])
            own_stderr.append(event.pop("stderr", ""))
            events.update(event)
        if self.info.location and events.get("imported", "<mindspore>") != "<mindspore>":
            return Missing(f"it imported MindSpore from {events['imported']}, not from {self.info.name}")
        self.last_execution = _execution(events)
        has_failed = "error" in events and not events.get("declared")  # as when the device is refused
        if self._device != "CPU" and events.get("device") == "CPU" and not has_failed:
            return Missing(f"it fell back to the CPU from the {self._device} device", fell_back=True)
        if "exceeded" in reply:
            observation: Observation = TimedOut(timeout)
        elif reply["status"] < 0:
            observation = Killed(_signal_name(-reply["status"]))
        elif case.kind == "script":
            observation = _script_observation(reply, events, "".join(own_stderr))
        elif case.kind == "test" and "refused" in events:
            observation = Missing(f"{self.info.name}: {events['refused']}")
        else:
            observation = _function_observation(reply, events)
        hit_full_disk = not ran(observation) and "No space left on device" in repr(observation)
        if hit_full_disk or shutil.disk_usage(site.report.parent).free < _NEARLY_FULL_BYTES:
            return Missing("no space is left on the disk that holds TMPDIR; free some, or set TMPDIR")
        return observation

    def _portable(self, json_text: str, site: Site) -> str:
        """Replace the paths that belong to this run or this machine."""
        places = {**site.placeholders, self.info.location or "": "<mindspore>"}
        for path in sorted(filter(None, places), key=len, reverse=True):
            as_whole_path = rf"{re.escape(json.dumps(path)[1:-1])}(?![\w-])"
            json_text = re.sub(as_whole_path, places[path], json_text)
        return json_text


def _execution(events: dict[str, Any]) -> Execution | None:
    execution = Execution(events.get("device"), events.get("mode"))
    if "sank" in events:
        execution.sink = "mixed" if "fed" in events else "on"
    elif "fed" in events:
        execution.sink = "off"
    return None if execution == Execution() else execution


def _script_observation(reply: dict[str, Any], events: dict[str, Any], own_stderr: str) -> Observation:
    if "flooded" in events:
        return _FLOODED
    exited = Exited(
        reply["status"], reply["stdout"].split("\n"), own_stderr.split("\n") if own_stderr else []
    )
    if exited.status and "error" in events:
        exited.error, exited.cause = events["error"]["type"], real_cause(events["error"]["message"])
    elif exited.status:
        exited.cause = _last_line(reply["stderr"])
    return exited


def _function_observation(reply: dict[str, Any], events: dict[str, Any]) -> Observation:
    if "value" in events:
        return Returned(events["value"])
    if "refused" in events:
        return Missing(events["refused"])
    if "error" in events:
        error = events["error"]
        during = f" (in {events['during']})" if events.get("during") else ""
        return Raised(error["type"], real_cause(error["message"]) + during, bool(events.get("declared")))
    cause = (
        f"the process ended with status {reply['status']} before the case did. {_last_line(reply['stderr'])}"
    )
    return Raised("SystemExit", cause.strip())


def _last_line(text: str) -> str:
    return real_cause(text.strip().rpartition("\n")[2])


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")
