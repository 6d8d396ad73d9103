"""Have each Python process of a user's program start the capture, without changing how the program runs."""

from __future__ import annotations

import atexit
import os
import shlex
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from types import ModuleType
from typing import Any

from mscompat.probe import context, isolation
from mscompat.probe.capture.sites import caller, raised_at
from mscompat.probe.capture.start import Capturing
from mscompat.probe.importing import after_import, wrap
from mscompat.probe.modelling import disown_accident
from mscompat.protocol.events import describe_error, emit
from mscompat.protocol.job import Job
from mscompat.protocol.ranks import rank_of

_STARTUP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
_JOB_VARIABLE = "MSCOMPAT_JOB"


def hooked_environment(environment: Mapping[str, str], job: Job) -> dict[str, str]:
    """An environment in which Python calls `install` before it runs anything."""
    folder = os.path.dirname(job.report)
    path, launchers = os.path.join(folder, "job.json"), os.path.join(folder, "bin")
    with open(path, "w", encoding="ascii") as file:
        # The variables may hold secrets, and the processes have them already.
        file.write(replace(job, env={}).to_json())
    # Shell scripts often set PYTHONPATH anew. The `python` that they find puts our folder back.
    os.mkdir(launchers)
    for name in ("python", "python3", "python{}.{}".format(*sys.version_info)):
        with open(os.open(os.path.join(launchers, name), os.O_WRONLY | os.O_CREAT, 0o700), "wb") as script:
            search_path = f'{shlex.quote(_STARTUP)}"${{PYTHONPATH:+:$PYTHONPATH}}"'
            variables = f"PYTHONPATH={search_path} {_JOB_VARIABLE}={shlex.quote(path)}"
            script.write(os.fsencode(f'#!/bin/sh\n{variables} exec {shlex.quote(sys.executable)} "$@"\n'))
    return {
        **_hooked(environment, path),
        "PATH": launchers + os.pathsep + environment.get("PATH", os.defpath),
    }


def install() -> None:
    """Start the capture in this process. Our `sitecustomize` calls this in each Python of a program."""
    if not os.path.exists(os.environ.get(_JOB_VARIABLE, "")):
        return
    with open(os.environ[_JOB_VARIABLE], encoding="ascii") as file:
        job = Job.from_json(file.read())
    after_import("mindspore", lambda mindspore: context.prepare(mindspore, job))
    after_import("mindspore.parallel.cluster.process_entity._api", _mute_msrun)
    # It runs the program up to `init`, but computes none of its results, and is not waited for.
    is_scheduler = os.environ.get("MS_ROLE") == "MS_SCHED"
    if is_scheduler:
        job.capture = replace(job.capture, max_bytes=0, following=None, timing=None)
    capturing = begin(job)
    if sys.stderr and not is_scheduler:
        capturing.messages.copy_own(sys.stderr)
        capturing.messages.copy_own_bytes()
    if not capturing.is_main:
        capturing.messages.watch_for_crash()
        _print_whole_lines()
        if os.environ.get("MS_ROLE") == "MS_WORKER" and sys.stdout:
            capturing.messages.copy_output_of_rank()
    os.register_at_fork(after_in_child=_print_whole_lines)

    @wrap(threading.Thread, "start")
    def start(original: Callable[..., None], thread: threading.Thread) -> None:
        if (starter := caller()) and capturing.sites.is_own(starter):
            _print_whole_lines()
            capturing.end_step()  # or what the thread does to the weights would count as this step's
        original(thread)

    atexit.register(_report_end, job, capturing, os.getpid())


def begin(job: Job) -> Capturing:
    """Capture this process from here on, and the processes that it starts."""
    isolation.watch_files(job)
    capturing = Capturing(job)
    capturing.disturb()
    capturing.watch()
    follow_calls(job, capturing)
    capturing.measure()
    path = os.environ[_JOB_VARIABLE]

    def keep_children_hooked(subprocess: ModuleType) -> None:
        @wrap(subprocess.Popen, "__init__")
        def start(original: Callable[..., None], *arguments: Any, **keywords: Any) -> None:
            given = keywords.get("env")
            if given is not None or _STARTUP not in os.environ.get("PYTHONPATH", ""):
                keywords["env"] = _hooked(os.environ if given is None else given, path)
            # msrun echoes its ranks' logs, mixed and cut short by chance. We have their output by rank.
            if arguments[1:] and _is_echo_of_msrun(arguments[1]):
                keywords["stdout"] = subprocess.DEVNULL
            original(*arguments, **keywords)

    after_import("subprocess", keep_children_hooked)
    return capturing


def remark(note: str) -> None:
    """Add a note to the verdict on this run."""
    with open(os.environ[_JOB_VARIABLE], encoding="ascii") as file:
        emit(Job.from_json(file.read()).report, note=note)


def follow_calls(job: Job, capturing: Capturing) -> None:
    """Log the calls of layers and operators, if the job asks for that."""
    following = job.capture.following

    def leave() -> None:
        """Without raising: the program's handlers would save a half-trained model, or go on."""
        capturing.finish()
        os._exit(0)

    def start(mindspore: ModuleType) -> None:
        from mscompat.probe.calls.follower import Followers  # only now, as it needs NumPy

        assert following
        capturing.followers = Followers(mindspore, following, capturing.sites, capturing.process_name, leave)
        atexit.register(capturing.finish)  # after MindSpore's own handlers, so it runs before them

    if following:
        after_import("mindspore", start)


def _mute_msrun(launching: ModuleType) -> None:
    """It announces each process that it starts, in words that differ between releases."""
    vars(launching)["print"] = lambda *_, **__: None


def _is_echo_of_msrun(command: object) -> bool:
    starter = caller()
    is_of_msrun = starter is not None and str(starter.f_globals.get("__name__")).startswith(
        "mindspore.parallel.cluster"
    )
    return is_of_msrun and isinstance(command, list) and os.path.basename(command[0]) == "tail"


def _print_whole_lines() -> None:
    """We run programs unbuffered, where the words that threads and processes print would mix in one line."""
    with suppress(AttributeError, ValueError):  # it may be absent or closed
        sys.__stdout__.reconfigure(line_buffering=True, write_through=False)  # type: ignore[union-attr]


def _hooked(environment: Mapping[Any, Any], job_path: str) -> dict[str, str]:
    variables = {os.fsdecode(name): os.fsdecode(value) for name, value in environment.items()}
    others = [
        each for each in variables.get("PYTHONPATH", "").split(os.pathsep) if each not in ("", _STARTUP)
    ]
    return {**variables, "PYTHONPATH": os.pathsep.join([_STARTUP, *others]), _JOB_VARIABLE: job_path}


def _report_end(job: Job, capturing: Capturing, process: int) -> None:
    # A fork inherits this exit handler.
    if os.getpid() != process:
        return
    capturing.finish()
    error = getattr(sys, "last_value", None)
    if error is not None:
        disown_accident(error)
        if capturing.is_main:
            emit(job.report, error=describe_error(error), raised_at=raised_at(error))
        elif capturing.messages.is_own(error) or isinstance(error, SyntaxError):
            name = capturing.process_name()
            capturing.messages.fail(f"{'a child' if rank_of(name) is None else name} died", error)
    context.conclude(job)
