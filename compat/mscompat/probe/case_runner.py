"""Run one `@case` function or test in this process, and report what it returned or raised."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any, NoReturn

from mscompat.probe import context, isolation, pytest_runner
from mscompat.probe.capture.sites import raised_at
from mscompat.probe.capture.start import Capturing
from mscompat.probe.modelling import disown_accident
from mscompat.probe.script_hooks import follow_calls
from mscompat.protocol.events import Unobservable, describe_error, emit
from mscompat.protocol.job import Job


def run_and_exit(job: Job) -> NoReturn:
    process = os.getpid()
    event = _run(job)
    if os.getpid() == process:  # not in a copy that the case forked
        emit(job.report, **event)
        context.conclude(job)
    # MindSpore's exit handlers are slow, and the supervisor cleans up in their place.
    os._exit(0)


def _run(job: Job) -> dict[str, object]:
    try:
        if job.imports_mindspore:
            context.prepare(importlib.import_module("mindspore"), job)
        if job.suite:
            return pytest_runner.run(job)
        isolation.watch_files(job)
        capturing = Capturing(job)
        capturing.disturb()
        follow_calls(job, capturing)
        capturing.measure()
        function = getattr(_load(job.path, job.root), str(job.function))
        arguments = [] if job.row is None else [function.each[job.row]]
        may_raise = function.may_raise
    except BaseException as error:  # the case never started, so `may_raise` does not excuse this
        disown_accident(error)
        return {"error": describe_error(error), "raised_at": raised_at(error)}

    try:
        result = function(*arguments)
        from mscompat.probe.encode import encode  # only now: it needs NumPy, which a broken target may lack

        # Operators run lazily, so their errors can surface while the result is being read.
        return {"value": encode(result, job.capture.folder)}
    except Unobservable as error:
        return {"refused": str(error)}
    except BaseException as error:
        disown_accident(error)
        is_declared = _is_declared(error, may_raise)
        return {"error": describe_error(error), "declared": is_declared, "raised_at": raised_at(error)}
    finally:
        capturing.finish()


def _is_declared(error: BaseException, may_raise: Any) -> bool:
    """A NameError is a slip in the case, unless the case asks for that very type."""
    kinds = may_raise if isinstance(may_raise, tuple) else (may_raise,)
    if isinstance(error, NameError):
        kinds = tuple(kind for kind in kinds if issubclass(kind, NameError))
    return isinstance(error, kinds)


def _load(path: str, root: str) -> object:
    if root:
        sys.path[:0] = [os.path.dirname(path), root]
    loader = SourceFileLoader("mscompat_case", path)  # named, as the suffix may be in capitals
    spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
