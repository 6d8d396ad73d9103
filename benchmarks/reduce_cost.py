"""Measure `reduce` on ResNet-50 against plain runs of that program, in turn. Exits 1 if a goal is missed."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from mscompat.base.settings import Settings
from mscompat.changes.releases import RECORDED
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import parse_target

SCRIPT = Path(__file__).with_name("bare_resnet.py")
OLD, NEW, FIRST = "2.7.0", "2.10.0", "2.7.1"
MOST_RUNS, MOST_LINES = 30, 30


def timed(command: list[str | Path], folder: str) -> tuple[float, "subprocess.CompletedProcess[str]"]:
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return time.monotonic() - began, done


def one_round(pythons: list[Path]) -> tuple[float, int]:
    """How many plain runs it took, and the lines of its reproducer."""
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as out:
        shutil.copy(SCRIPT, project)
        runs = [timed([python, SCRIPT.name], project) for python in pythons]
        for _, done in runs:
            done.check_returncode()
        reducing = ["-m", "mscompat", "reduce", OLD, NEW, "--out", out, "--", SCRIPT.name]
        seconds, done = timed([sys.executable, *reducing], project)
        result = json.loads(Path(out, "result.json").read_text())
        script = Path(result["reproducer"]).read_text() if result["reproducer"] else ""
        if "FastGelu" not in script or result["first_release"] != FIRST:
            sys.exit(f"the wrong answer:\n{done.stdout}{done.stderr}")
        if len({timed([python, result["reproducer"]], out)[1].stdout for python in pythons}) == 1:
            sys.exit(f"the reproducer prints the same on both releases:\n{script}")
    plain = mean(each for each, _ in runs)
    print(f"{script}a plain run: {plain:.1f} s; reduce: {seconds:.1f} s", flush=True)
    return seconds / plain, len(script.splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="interleaved repeats; the median ratio counts")
    rounds, settings = parser.parse_args().rounds, Settings()
    releases = RECORDED[RECORDED.index(OLD) :]
    recipes = {each: Recipe(parse_target(each, settings), settings) for each in releases}
    with ExitStack() as held:
        for recipe in recipes.values():  # installing is not timed
            held.enter_context(recipe.provide(print))
        pythons = [recipes[each].environment.python for each in (OLD, NEW)]
        ratios, lengths = zip(*(one_round(pythons) for _ in range(rounds)), strict=True)
    goals = [("reduce / a plain run", median(ratios), MOST_RUNS), ("lines", max(lengths), MOST_LINES)]
    for name, value, most in goals:
        print(f"{name:<24}{value:6.1f}  at most {most}  {'met' if value <= most else 'MISSED'}")
    sys.exit(0 if all(value <= most for _, value, most in goals) else 1)


if __name__ == "__main__":
    main()
