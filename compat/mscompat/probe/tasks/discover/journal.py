"""Work through a list, and write each answer at once, since the next piece of work may crash."""

from __future__ import annotations

import json
import resource
import signal
import warnings
from collections.abc import Callable
from typing import Any

import mindspore

_MAX_BYTES = 6 << 30  # that a call may add to the process, since some take a number for a size


def read_orders(path: str) -> Any:
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def work_through(orders: dict[str, Any], do: Callable[[str], dict[str, Any]]) -> int:
    """It stops early if an error has left MindSpore unusable. The controller then starts a new process."""
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if mindspore.get_context("device_target") == "CPU":  # a device maps its own memory into the process
        with open("/proc/self/statm", encoding="ascii") as sizes:
            most = int(sizes.read().split()[0]) * resource.getpagesize() + _MAX_BYTES
        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        resource.setrlimit(resource.RLIMIT_AS, (most if limit < 0 else min(most, limit),) * 2)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # a handler would not run while native code hangs
    with open(orders["journal"], "ab", buffering=0) as journal:
        journal.write(b"\n")  # the last process may have been killed in the middle of a line
        for key, work in orders["work"].items():
            signal.alarm(orders["seconds"])
            signal.setitimer(signal.ITIMER_PROF, 0 if "@ms.jit" in work else orders["cpu_seconds"])
            outcome = do(work)
            journal.write(json.dumps({"key": key, "outcome": outcome}).encode() + b"\n")
            if "error" in outcome and not _is_usable():
                break
    return 0


def _is_usable() -> bool:
    try:
        return bool((mindspore.Tensor([1.0, 2.0])[1] + 1).asnumpy() == 3)
    except Exception:
        return False
