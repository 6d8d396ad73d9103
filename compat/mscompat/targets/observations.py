"""Make an observation of what a job left: the supervisor's reply, the job's report, and its capture."""

import base64
import json
import os
import re
import shutil
import signal
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from mscompat.base.errors import OWN_FAULT
from mscompat.base.redaction import Redactor
from mscompat.cases.model import Case
from mscompat.probe.capture.sites import Sites
from mscompat.protocol.events import MAX_OUTPUT_BYTES, MAX_REPORT_BYTES
from mscompat.protocol.job import OUTPUT_OF
from mscompat.protocol.ranks import rank_of
from mscompat.records.observation import (
    Capture,
    Exited,
    Failure,
    Killed,
    Missing,
    Observation,
    Raised,
    Returned,
    TimedOut,
    ran,
)
from mscompat.records.results import Execution, FailedAt, TargetInfo
from mscompat.records.usage import ProcessUsage, Profile, Usage
from mscompat.records.values import with_text
from mscompat.targets.logs import is_msrun_log, keep_log
from mscompat.targets.workspace import JobSite

_NEARLY_FULL_BYTES = 1 << 20
_FLOODED = Missing(f"it printed more than {MAX_OUTPUT_BYTES >> 20} MiB, and was stopped; print a summary")
_UNCOVERED = (
    "no overlay can be mounted here, so linked files are safe from Python's writes but not from other code's"
)
_SECTION = re.compile(r"^-{10,}\n- ([^:\n]+):.*\n-{10,}$", re.MULTILINE)
_STOCK_SECTIONS = ("Framework Unexpected Exception Raised", "C++ Call Stack")
_MAX_CHARS = 500


class JobOutput:
    """What one job left behind.

    In all its text this run's paths are replaced, and secrets are taken out if a redactor is given.
    """

    def __init__(self, case: Case, site: JobSite, info: TargetInfo, redactor: Redactor | None) -> None:
        self._case, self._site, self._info, self._redactor = case, site, info, redactor
        self._places = {**site.placeholders, info.location or "": "<mindspore>"}
        self.events: defaultdict[str, list[Any]] = defaultdict(list)

    @property
    def execution(self) -> Execution | None:
        execution = Execution(self._last("device"), self._last("mode"))
        if self.events["sank"]:
            execution.sink = "mixed" if self.events["fed"] else "on"
        elif self.events["fed"]:
            execution.sink = "off"
        return None if execution == Execution() else execution

    @property
    def usage(self) -> Usage | None:
        processes = msgspec.convert(self.events["usage"], list[ProcessUsage])
        profiles = msgspec.convert(self.events["profile"], list[Profile])
        return Usage.of(processes, profiles) if processes else None

    def observation(self, reply: Mapping[str, Any], timeout: float, device: str) -> Observation:
        if missing := self._read_report(reply):
            return missing
        has_failed = self.events["error"] and not self._last("declared")  # as when the device is refused
        if device != "CPU" and self._last("device") == "CPU" and not has_failed:
            return Missing(f"it fell back to the CPU from the {device} device", fell_back=True)
        if "exceeded" in reply:
            observation: Observation = TimedOut(timeout)
        elif reply["status"] < 0:
            observation = Killed(_signal_name(-reply["status"]))
        elif self.events["refused"]:
            whose = "" if self._case.kind == "function" else f"{self._info.name}: "
            observation = Missing(whose + self._clean(self._last("refused")))
        elif self._case.kind == "script":
            observation = self._of_program(reply)
        else:
            observation = self._of_function(reply)
        cause = "" if ran(observation) else getattr(observation, "cause", "")
        hit_full_disk = "No space left on device" in cause
        # A job that could not write may have failed, or lost output, through no fault of MindSpore's.
        if hit_full_disk or shutil.disk_usage(self._site.report.parent).free < _NEARLY_FULL_BYTES:
            return Missing("no space is left on the disk that holds TMPDIR; free some, or set TMPDIR")
        return observation

    def failed_at(self, observation: Observation) -> FailedAt | None:
        """If it failed: its log is kept, and this says where."""
        is_expected = isinstance(observation, Missing) or getattr(observation, "declared", False)
        if is_expected or (ran(observation) and not self.events["failure"]):
            return None
        places = list(filter(None, self.events["raised_at"]))
        is_of_launcher = self._failure_of_a_rank is not None
        path, line, text = places[0 if is_of_launcher else -1] if places else ("", 0, "")
        file = Sites(self._site.shown).name_of(path)
        for root in filter(None, (self._site.root, self._case.root)):
            file = file.removeprefix(root + os.sep)
        log = keep_log(self._whole_log(), self._info.name.rpartition("/")[2], self._case.id)
        return FailedAt(self._clean(file), line, self._clean(text), log)

    def _whole_log(self) -> Iterator[str]:
        written = self._site.written() if self._case.kind == "script" else ()
        of_ranks = sorted((name, path) for name, path in written if path and is_msrun_log(name))
        for name, path in [("", str(self._site.log)), *of_ranks]:
            with suppress(OSError), open(path, "rb") as file:
                text = self._clean(file.read(MAX_OUTPUT_BYTES).decode("utf-8", "backslashreplace"))
                yield f"\n==> {name} <==\n{text}" if name else text

    def with_capture(self, observation: Returned | Exited) -> Observation:
        from mscompat.targets.captures.files import gather  # NumPy is slow to import
        from mscompat.targets.captures.records import streams_in

        folder, outside = str(self._site.capture), list(dict.fromkeys(self.events["wrote_outside"]))
        capture = Capture(has_values=self._info.evidence != "modelled", folder=folder)
        rewritten = [(path, path) for path in outside if path in self.events["replaced_outside"]]
        # Temporary names are random, so these files go by their order.
        left = filter(os.path.isfile, dict.fromkeys(self.events["wrote_temporary"]))
        temporary = [
            (f"{self._site.tmpdir}/{number}{Path(path).suffix}", path) for number, path in enumerate(left, 1)
        ]
        capture.files = gather([*self._site.written(), *rewritten, *temporary], folder, self._clean)
        of_ranks = [(path.name, str(path)) for path in sorted(self._site.capture.glob(f"{OUTPUT_OF}*"))]
        capture.files += sorted(gather(of_ranks, folder, self._clean), key=lambda each: each.name)
        capture.messages, capture.failures = self._lines("messages"), self._failures()
        for stream in streams_in(folder):
            if stream.remarks["fault"]:
                return Missing(f"{OWN_FAULT}: {self._clean(stream.remarks['fault'][0])}")
            if stream.remarks["full"]:  # a process that was killed has not said how much it dropped
                count, digest = next(iter(stream.remarks["dropped"]), (1, hash(folder)))
                before = capture.dropped or (0, 0)
                capture.dropped = before[0] + count, before[1] ^ digest
        capture.notes = [f"it writes to {self._clean(path)}, outside the project" for path in outside[:3]]
        capture.notes += dict.fromkeys(self.events["note"])
        if self.events["uncovered"] and any(copy.links for copy in self._site.copies.values()):
            capture.notes.append(_UNCOVERED)
        if taken := [path for path in self.events["read_outside"] if path not in outside]:
            capture.tainted = f"it read {self._clean(taken[0])}, which a run on another target wrote"
        observation.capture = capture
        return observation

    def _read_report(self, reply: Mapping[str, Any]) -> Missing | None:
        if "import_error" in reply:
            error = reply["import_error"]
            return Missing(f"importing MindSpore raised {error['type']}: {self._cause(error['message'])}")
        if self._site.report.stat().st_size > MAX_REPORT_BYTES:
            return Missing(f"its result takes more than {MAX_REPORT_BYTES >> 20} MiB; give a part of it")
        # A line without its end was cut short when the job was killed.
        for event in map(json.loads, self._site.report.read_text("ascii").split("\n")[:-1]):
            for name, what in event.items():
                self.events[name].append(what)
        if self.events["not_modelled"]:  # whatever the case did after that is not MindSpore's doing
            return Missing(self._clean(self.events["not_modelled"][0]))
        # A folder of the user's that is called `mindspore` would hide the target's.
        for place in self.events["imported"] if self._info.location else ():
            if place != self._info.location:
                return Missing(f"it imported MindSpore from {self._clean(place)}, not from {self._info.name}")
        return _FLOODED if reply.get("exceeded") == "output" or self.events["flooded"] else None

    def _of_program(self, reply: Mapping[str, Any]) -> Observation:
        exited = Exited(reply["status"], self._lines("stdout") or [""], self._lines("stderr"))
        # A shell passes on the status of the Python that it ran last. msrun raises when a rank has failed.
        of_rank = self._failure_of_a_rank
        of_shell = self._last("failure") if self._site.command[0] != "python" else None
        error = of_rank or self._last("error") or of_shell
        if exited.status and error and "type" in error:
            exited.error, exited.cause = error["type"], self._cause(error["message"])
            exited.cause += f" ({error['what']})" if of_rank else ""
        elif exited.status:
            exited.cause = self._last_line(reply["stderr"])
        return exited

    def _of_function(self, reply: Mapping[str, Any]) -> Observation:
        if self.events["value"]:
            value = with_text(self._last("value"), self._clean, everywhere=True)
            self._attach_arrays(value)
            return Returned(value)
        if error := self._last("error"):
            during = f" (in {self._last('during')})" if self._last("during") else ""
            return Raised(error["type"], self._cause(error["message"]) + during, bool(self._last("declared")))
        cause = f"the process ended with status {reply['status']} before the case did."
        return Raised("SystemExit", f"{cause} {self._last_line(reply['stderr'])}".strip())

    def _attach_arrays(self, node: Any) -> None:
        """In place of the names of their files."""
        if isinstance(node, dict) and "npy" in node:
            node["npy"] = base64.b64encode((self._site.capture / node["npy"]).read_bytes()).decode()
        elif isinstance(node, dict):
            items = node.get("items", node["values"] if node.get("dtype") == "object" else ())
            self._attach_arrays(list(items.values()) if isinstance(items, dict) else items)
        elif isinstance(node, list):
            for item in node:
                self._attach_arrays(item)

    def _failures(self) -> list[Failure]:
        failures = [
            Failure(each["what"], each.get("type", ""), self._cause(each.get("message", "")))
            for each in self.events["failure"]
        ]
        # A shell does not say that its child crashed, so each child leaves a dump if it does.
        if not any("killed" in each.what for each in failures):
            for dump in filter(os.path.getsize, self._site.capture.glob("*.crash")):
                cause = dump.read_text("utf-8", "replace").partition("\n")[0].rpartition(": ")[2]
                failures.append(Failure("a child crashed", cause))
        return list(dict.fromkeys(failures))

    def _lines(self, name: str) -> list[str]:
        path = Path(self._site.capture, name)
        if not path.exists():
            return []
        text = self._clean(path.read_bytes().decode("utf-8", "backslashreplace"))
        path.unlink()
        return text.split("\n") if text else []

    @property
    def _failure_of_a_rank(self) -> Any:
        return next((each for each in self.events["failure"] if rank_of(each["what"]) is not None), None)

    def _last(self, event: str) -> Any:
        return self.events[event][-1] if self.events[event] else None

    def _last_line(self, text: str) -> str:
        return self._cause(text.strip().rpartition("\n")[2])

    def _cause(self, message: str) -> str:
        return real_cause(self._clean(message))

    def _clean(self, text: str) -> str:
        # The longest first, since one folder may lie inside another.
        for path in sorted(filter(None, self._places), key=len, reverse=True):
            if path in text:
                text = re.sub(rf"{re.escape(path)}(?![\w-])", self._places[path].replace("\\", r"\\"), text)
        return self._redactor.text(text) if self._redactor else text


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


def real_cause(message: str) -> str:
    headline, *rest = _SECTION.split(message)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    cause = sections.get("Python Call Stack") or sections.get("Dataset Pipeline Error Message") or headline
    if not cause.strip():  # as when no kernel is found. The later lines of a section name nodes of the graph
        told = (
            f"{title}: {text.strip().splitlines()[0]}" for title, text in sections.items() if text.strip()
        )
        cause = next((each for each in told if not each.startswith(_STOCK_SECTIONS)), "")
    if loading := sections.get("Device load error message"):  # the headline only says to look there
        cause = f"{headline.partition('. ')[0]}. {loading}"
    if "Traceback (most recent call last):" in cause:
        lines = cause.rpartition("Traceback (most recent call last):")[2].splitlines()
        cause = " ".join(line for line in lines if not line.startswith(" ")).strip() or cause
    cause = " ".join(cause.split()).removeprefix("[ERROR] ")
    return cause if len(cause) <= _MAX_CHARS else cause[: _MAX_CHARS - 3] + "..."
