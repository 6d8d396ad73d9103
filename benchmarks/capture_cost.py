"""Measure what comparing a command costs, against bare runs and smaller jobs. Exits 1 if a goal is missed."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from mscompat.base.settings import Settings
from mscompat.cases.command import parse_command
from mscompat.records.observation import ran
from mscompat.targets.pool import open_targets
from mscompat.targets.spec import TargetSpecs, parse_target
from mscompat.targets.workspace import Workspace

OLD, NEW = "2.7.0", "2.10.0"
PROJECTS = Path(__file__).parents[1] / "tests/examples/projects"
SCRIPTS = ("mindcv_train.py", "mindcv_validate.py", "mindyolo_train.py", "mindyolo_predict.py")
ARRAY = """
import mindspore as ms, numpy as np
from mscompat import case
@case
def array():
    shift = {shift} if ms.__version__ == "2.10.0" else 0
    return ms.Tensor(np.random.RandomState(0).rand({size}).astype("f") + shift)
"""
OUTPUT = """
import time
began = time.time()
for step in range({size} // 100):
    print(f"{{time.time() - began:.6f}} s, step {{step}}, loss {{1 / (step + 1):.6f}} ".ljust(99, "x"))
"""


class Figure(NamedTuple):
    name: str
    ratio: float
    goal: float | None


class Cost(NamedTuple):
    seconds: float
    own_megabytes: float
    children_megabytes: float  # of the largest


def cost_of(command: list[str], folder: Path, expected: int = 0) -> Cost:
    began, own, children = time.monotonic(), 0, 0
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            children = max([children, *(each.memory_info().rss for each in process.children(recursive=True))])
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    if process.returncode != expected:
        sys.exit(f"exit status {process.returncode}: {' '.join(command)}")
    return Cost(time.monotonic() - began, own / 1e6, children / 1e6)


def compare(folder: Path, *arguments: str, expected: int = 0) -> Cost:
    return cost_of([sys.executable, "-m", "mscompat", "compare", *arguments], folder, expected)


def ratio(rounds: int, ours: Callable[[], float], other: Callable[[], float]) -> float:
    """Of interleaved runs."""
    return median(ours() / other() for _ in range(rounds))


def of_project(script: str, scratch: Path, rounds: int) -> Iterator[Figure]:
    requirements = str(PROJECTS / f"requirements-{script.partition('_')[0]}.txt")
    settings, folder = Settings(requirements=[requirements]), scratch / script
    shutil.copytree(PROJECTS, folder)
    specs = TargetSpecs([parse_target(each, settings) for each in (OLD, NEW)], settings)
    with chdir(folder), open_targets(specs, print) as pool:
        (old, new), endpoint = pool.start(), pool.confirm()[1]
        workspace = Workspace(pool.scratch, settings)
        cost_of([str(new.python), "make_data.py"], folder)

        def bare(python: Path | None) -> float:
            with tempfile.TemporaryDirectory() as copy:
                shutil.copytree(folder, copy, dirs_exist_ok=True)
                return cost_of([str(python), script], Path(copy)).seconds

        def captured() -> float:
            with closing(pool.connect(endpoint, workspace, captures=True)) as observer:
                began = time.monotonic()
                if not ran(observer.observe(parse_command([script], None).case(str))):
                    sys.exit(f"{script} failed")
                workspace.discard()
                return time.monotonic() - began

        def compared(first: str) -> tuple[float, int]:
            """Its time, and how many runs it made."""
            result = scratch / "result.json"
            # On some CPUs the two releases really differ in speed. benchmarks/cost_alarms.py is about that.
            untimed = ["--no-cost"] if first != NEW else []
            cost = compare(
                folder, first, NEW, "-r", requirements, *untimed, "--json", str(result), "--", script
            )
            (case,) = json.loads(result.read_bytes())["cases"]
            return cost.seconds, sum(outcome["runs"] for outcome in case["outcomes"])

        of_capture, of_compare = [], []
        for _ in range(rounds):
            pairs = [(captured(), bare(new.python)) for _ in range(2)]
            seconds, runs = compared(NEW)
            of_capture += [ours / plain for ours, plain in pairs]
            of_compare.append(seconds / sum(plain for _, plain in pairs))
        yield Figure(f"{script}: captured / bare", median(of_capture), 1.3)
        # The goal is for two runs that agree, and the trainings log times, which takes reruns. It goes by the
        # script and not by the runs that were made, or a needless rerun would escape it.
        goal = None if script.endswith("_train.py") else 1.5
        yield Figure(f"{script}: compare {NEW} {NEW} in {runs} runs / two bare", median(of_compare), goal)
        if script != "mindyolo_train.py":  # which does find something
            seconds, runs = compared(OLD)  # once, as it is long
            upgrade = seconds / (bare(old.python) + bare(new.python))
            yield Figure(f"{script}: compare {OLD} {NEW} in {runs} runs / two bare", upgrade, goal)


def of_projects(scratch: Path, rounds: int) -> Iterator[Figure]:
    for script in SCRIPTS:
        yield from of_project(script, scratch, rounds)


def of_sizes(scratch: Path, rounds: int) -> Iterator[Figure]:
    def array(size: int, shift: int) -> float:
        (scratch / "arrays.py").write_text(ARRAY.format(size=size, shift=shift))
        return compare(scratch, OLD, NEW, "--cases", "arrays.py", expected=shift).seconds

    def output(size: int) -> float:
        (scratch / "output.py").write_text(OUTPUT.format(size=size))
        return compare(scratch, OLD, NEW, "--", "output.py").seconds

    differing = ratio(rounds, lambda: array(10**6, 1), lambda: array(10**6, 0))
    yield Figure("a million elements: differing / equal", differing, 1.5)
    yield Figure("ten million differing elements / a million", array(10**7, 1) / array(10**6, 1), 10)
    yield Figure("100 MB of output with a time in each line / 10 MB", output(10**8) / output(10**7), 11)


def of_memory(scratch: Path, rounds: int) -> Iterator[Figure]:
    """Peak memory at ten times the steps. It does not vary, so there is one round."""
    shutil.copy(Path(__file__).with_name("bare_training.py"), scratch)
    with open_targets(TargetSpecs([parse_target(NEW, Settings())], Settings()), print) as pool:
        python = str(pool.start()[0].python)
    for mode, steps in (("graph", 500), ("pynative", 200)):
        commands = [
            ["bare_training.py", "dense", mode, str(each), "/dev/null"] for each in (steps, 10 * steps)
        ]
        short, long = (compare(scratch, NEW, NEW, "--", *words) for words in commands)
        bare_short, bare_long = (cost_of([python, *words], scratch) for words in commands)
        growth = long.children_megabytes / short.children_megabytes
        own_growth = bare_long.own_megabytes / bare_short.own_megabytes
        yield Figure(
            f"{mode}: the controller at ten times the steps", long.own_megabytes / short.own_megabytes, 1.1
        )
        yield Figure(f"{mode}: the bare program at ten times the steps", own_growth, None)
        yield Figure(f"{mode}: the captured program's growth / the bare one's", growth / own_growth, 1.1)


def main() -> None:
    parts = {"projects": of_projects, "sizes": of_sizes, "memory": of_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=3, help="interleaved repeats; the median ratio counts")
    arguments, missed = parser.parse_args(), 0
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in parts[name](Path(scratch), arguments.rounds):
                is_met = figure.goal is None or figure.ratio <= figure.goal
                missed += not is_met
                verdict = f"at most {figure.goal}  {'met' if is_met else 'MISSED'}" if figure.goal else ""
                print(f"{figure.name:<66}{figure.ratio:6.2f}  {verdict}", flush=True)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
