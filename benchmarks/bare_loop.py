"""The baselines: run cases with no isolation, limits, judging or clean-up of processes.

    python bare_loop.py fork|fresh CASES.json

It runs under a target's interpreter, and prints how many cases ran.
"""

from __future__ import annotations

import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from typing import Any, NoReturn


def run_one(case: dict[str, Any]) -> NoReturn:
    sys.path[:0] = [os.path.dirname(case["path"]), case["root"]]
    spec = importlib.util.spec_from_file_location("bare_case", case["path"])
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)  # graph mode looks it up
    spec.loader.exec_module(module)
    function = getattr(module, case["function"])
    with suppress(function.may_raise):
        function(*([function.each[case["row"]]] if "row" in case else []))
    os._exit(0)


def start(how: str, case: dict[str, Any], folder: str) -> int:
    options = case.get("options", {})
    if how == "fresh" or options.get("fresh") or options.get("env"):
        command = [sys.executable, os.path.abspath(__file__), "one", json.dumps(case)]
        variables = {**os.environ, **options.get("env", {})}
        return subprocess.Popen(command, cwd=folder, env=variables, start_new_session=True).pid
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            os.chdir(folder)
            run_one(case)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    return child


def main(how: str, argument: str) -> None:
    compat = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "compat")
    sys.path.append(compat)
    if how == "one":
        run_one(json.loads(argument))
    from mscompat.probe.cleanup import remove_ipc

    if how == "fork":
        importlib.import_module("mindspore")
    with open(argument) as listing:
        cases = json.load(listing)
    children, ran = [], 0
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            children.append(start(how, case, folder))
            status = os.waitpid(children[-1], 0)[1]
            ran += status == 0
            if status:
                print(f"{case['id']} ended with wait status {status}", file=sys.stderr)
            with suppress(ProcessLookupError):
                os.killpg(children[-1], signal.SIGKILL)
    remove_ipc(children, started=0)
    print(f"ran {ran}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
