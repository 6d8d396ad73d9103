"""Watch a user's script from inside its own interpreter, without changing how it runs."""

from __future__ import annotations

import atexit
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from mscompat.probe import context
from mscompat.probe.modelling import disown_accident
from mscompat.probe.report import MAX_OUTPUT_BYTES, describe_error, emit, printable

_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
_JOB_VARIABLE = "MSCOMPAT_JOB"


def hooked_environment(environment: dict[str, str], job: dict[str, Any]) -> dict[str, str]:
    """An environment in which Python calls `install` before it runs the script."""
    search_path = os.pathsep.join(filter(None, [_STARTUP, environment.get("PYTHONPATH")]))
    return {**environment, "PYTHONPATH": search_path, _JOB_VARIABLE: json.dumps(job)}


def install() -> None:
    job = json.loads(os.environ.pop(_JOB_VARIABLE))
    own_search_path = os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]
    if own_search_path:
        os.environ["PYTHONPATH"] = own_search_path
    sys.path.remove(_STARTUP)
    after_import("mindspore", lambda mindspore: context.prepare(mindspore, job))
    if job.get("trace"):
        importlib.import_module("mscompat.trace.inside.start").start(job)
    if not job.get("any_output"):
        _copy_own_stderr(job)
    atexit.register(_report_end, job, os.getpid())


def _report_end(job: dict[str, Any], process: int) -> None:
    if os.getpid() != process:
        return
    error = getattr(sys, "last_value", None)
    if error is not None:
        disown_accident(error)
        emit(job["report"], error=describe_error(error))
    context.conclude(job)


def _copy_own_stderr(job: dict[str, Any]) -> None:
    """Report what the user's code prints or logs to stderr. Libraries' logs and warnings are noise."""
    write = sys.stderr.write
    copied = 0

    def write_and_copy(text: str) -> int:
        nonlocal copied
        written = write(text)
        frame: FrameType | None = sys._getframe().f_back
        while frame and frame.f_globals.get("__name__") in ("logging", "pprint"):
            frame = frame.f_back
        if frame and frame.f_code.co_filename.startswith(job["root"] + os.sep):
            copied += len(text)
            if copied > MAX_OUTPUT_BYTES:
                emit(job["report"], flooded=True)
                os._exit(1)
            emit(job["report"], stderr=printable(text))
        return written

    sys.stderr.write = write_and_copy  # type: ignore[method-assign]


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Have `action` called on a module once it has loaded. Actions run in the order of these calls."""
    sys.meta_path.insert(0, _AfterImport(name, action))


class _AfterImport:
    """A finder that lets the usual ones find a module, and adds to its loading."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self.name, self.action = name, action
        self.searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self.name or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_prepare(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    self.action(module)

            spec.loader.exec_module = execute_and_prepare  # type: ignore[method-assign]
        return spec
