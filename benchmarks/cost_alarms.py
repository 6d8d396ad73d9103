"""Show that `compare` finds a layer that is three times slower, and raises no alarm on a busy machine.

Exits 1 on a miss.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parents[1] / "tests" / "examples"
# The arguments of slowed.py, and the measure, layer and pass that must be named.
PLANTED = {
    "operators": ("time", "body", "forward"),
    "loop": ("time", "body", "forward"),
    "sleep": ("time", "body", "forward"),
    "loop --backward --steps 20": ("time", "body", "backward"),
    "sleep --backward --steps 20": ("time", "body", "backward"),
    "operators --compiled graph": ("time", "body", "forward"),
    "operators --compiled jit": ("time", "body", "forward"),
    "memory --steps 2": ("memory", "body", "forward"),
    "calls --mindcv --steps 8": ("time", "layer3", "forward"),
    "sleep --mindcv --steps 8": ("time", "layer3", "forward"),
}
# Load that comes and goes is worse than steady load, which slows both targets alike.
LOAD = """
import random, sys, time
random.seed(sys.argv[1])
while True:
    until = time.monotonic() + random.uniform(1, 8)
    while time.monotonic() < until:
        bytes(1 << 22).count(1)
    time.sleep(random.uniform(0, 5))
"""


def compare(folder: Path, targets: list[str], arguments: str) -> tuple[Any, int, str]:
    """The detail of the one verdict, the exit code, and how long it took."""
    requirements = ["-r", str(EXAMPLES / "projects/requirements-mindcv.txt")] if "mindcv" in arguments else []
    command = [
        sys.executable,
        "-m",
        "mscompat",
        "compare",
        *targets,
        *requirements,
        "--json",
        "../result.json",
    ]
    started = time.perf_counter()
    ended = subprocess.run(
        [*command, "--", "slowed.py", *arguments.split()], cwd=folder, capture_output=True, text=True
    )
    if ended.returncode not in (0, 1):
        sys.exit(f"slowed.py {arguments} failed:\n{ended.stdout}{ended.stderr}")
    (case,) = json.loads((folder.parent / "result.json").read_text())["cases"]
    effort = f"{time.perf_counter() - started:4.0f} s, {ended.stderr.count(': timing it'):2} more runs"
    return case["details"][0], ended.returncode, effort


def is_found(folder: Path, release: str, arguments: str) -> bool:
    detail, code, effort = compare(folder, [release, "slowed"], arguments)
    # To fill memory takes time too.
    costs = {each["measure"]: each for each in (detail["cost"], detail.get("other_cost")) if each}
    cost = costs.get(PLANTED[arguments][0], {"ratio": 0, "origins": []})
    named = [(cost["measure"], each["cell"], each["pass"]) for each in cost["origins"]]
    is_right = code == 1 and named == [PLANTED[arguments]]
    print(
        f"{arguments:<30}{effort}  {cost['ratio']:5.1f}  {'named' if is_right else f'MISS: {named}'}",
        flush=True,
    )
    return is_right


def is_quiet(folder: Path, release: str) -> bool:
    detail, code, effort = compare(folder, [release, release], "loop --steps 30")
    print(f"{'against itself, busy':<30}{effort}  {f'ALARM: {detail}' if code else 'no alarm'}", flush=True)
    return not code


@contextmanager
def busy_machine(processes: int) -> Iterator[None]:
    with ExitStack() as held:
        for seed in range(processes):
            process = held.enter_context(subprocess.Popen([sys.executable, "-c", LOAD, str(seed)]))
            held.callback(process.kill)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="2.10.0")
    parser.add_argument("--runs", type=int, default=20, help="of the release against itself")
    parser.add_argument(
        "--load", type=int, default=len(os.sched_getaffinity(0)), help="busy processes meanwhile"
    )
    parser.add_argument("--planted", nargs="*", choices=list(PLANTED), default=list(PLANTED))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(EXAMPLES / "cost", Path(scratch, "project")))
        settings = (
            f"[tool.mscompat.targets.slowed]\ntarget = {json.dumps(arguments.release)}\nenv.SLOWED = '1'\n"
        )
        (folder / "pyproject.toml").write_text(settings)
        found = [is_found(folder, arguments.release, each) for each in arguments.planted]
        with busy_machine(arguments.load if arguments.runs else 0):
            quiet = [is_quiet(folder, arguments.release) for _ in range(arguments.runs)]
    print(f"\n{sum(found)} of {len(found)} named; {quiet.count(False)} alarms in {len(quiet)} runs")
    sys.exit(not all([*found, *quiet]))


if __name__ == "__main__":
    main()
