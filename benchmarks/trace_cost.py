"""Measure a traced training run against the same run untraced, in turn. Exits 1 if a goal is missed."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import psutil

from mscompat.base.settings import Settings
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import parse_target

SCRIPT = Path(__file__).with_name("bare_training.py")
NETS, MODES = ("conv", "dense"), ("pynative", "graph")
STEPS = 500


class Cost(NamedTuple):
    seconds: float  # from the script's first line, so with the import of MindSpore
    training_seconds: float
    peak_megabytes: float


def run(command: list[str], scratch: Path) -> tuple[Cost, float]:
    """The mean cost of the script's runs, and the command's own peak memory."""
    figures = scratch / "figures"
    figures.write_text("")
    quiet = subprocess.DEVNULL
    process, peak = (
        psutil.Popen([*command, str(figures)], cwd=scratch / "project", stdout=quiet, stderr=quiet),
        0,
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    costs = map(json.loads, figures.read_text().splitlines())
    return Cost(*map(mean, zip(*costs, strict=True))), peak / 1e6


def benchmark(release: str, python: Path, modes: list[str], rounds: int, scratch: Path) -> bool:
    (scratch / "project").mkdir()
    shutil.copy(SCRIPT, scratch / "project")
    traced = [sys.executable, "-m", "mscompat", "trace", release, release, "--"]
    goals: list[tuple[str, float, float | None]] = []
    for workload in product(NETS, modes):
        script, name, pairs = [SCRIPT.name, *workload, str(STEPS)], ", ".join(workload), []
        for _ in range(rounds):
            (plain, _), (ours, controller) = (
                run([*each, *script], scratch) for each in ([str(python)], traced)
            )
            print(f"{name}: untraced {plain}, traced {ours}", flush=True)
            pairs.append((ours, plain))
        goals.append((f"{name}: traced / untraced", median(a.seconds / b.seconds for a, b in pairs), 1.15))
        in_training = median(a.training_seconds / b.training_seconds for a, b in pairs)
        goals.append((f"{name}: Model.train alone", in_training, None))
    longer, longer_controller = run([*traced, *script[:-1], str(10 * STEPS)], scratch)
    goals.append(("the script's memory at ten times", longer.peak_megabytes / ours.peak_megabytes, 1.1))
    goals.append(("the controller's memory at ten times", longer_controller / controller, 1.1))
    for name, value, most in goals:
        print(
            f"{name:<40}{value:6.2f}",
            f" at most {most}  {'met' if value <= most else 'MISSED'}" if most else "",
        )
    return all(most is None or value <= most for _, value, most in goals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="2.10.0")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved repeats; the median ratio counts")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    arguments = parser.parse_args()
    recipe = Recipe(parse_target(arguments.release, Settings()), Settings())
    with recipe.provide(print), tempfile.TemporaryDirectory() as scratch:
        python = recipe.environment.python
        met = benchmark(arguments.release, python, arguments.modes, arguments.rounds, Path(scratch))
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
