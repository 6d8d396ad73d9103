"""Measure the main job as ratios within one run, on a warm environment. Exits 1 if a goal is missed."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec
import psutil

from mscompat.cases.discovery import choose_sources, discover
from mscompat.files import BUNDLED_SUITES
from mscompat.settings import Settings
from mscompat.targets.provision import Recipe
from mscompat.targets.spec import parse_target

MSCOMPAT = [sys.executable, "-m", "mscompat"]


class Measure(NamedTuple):
    seconds: float
    peak_megabytes: float  # of the process itself, without its children


def measure(label: str, command: list[str], expected_output: str) -> Measure:
    """A run that did not do all of its work is an error, not a fast result."""
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        result = Measure(time.perf_counter() - started, peak / 1e6)
        output.seek(0)
        if process.returncode or expected_output not in output.read():
            sys.exit(f"{label} failed: {' '.join(command)}")
    print(f"{label:<28}{result.seconds:7.1f} s", flush=True)
    return result


def copy_suites(folder: Path, copies: int) -> str:
    for module in BUNDLED_SUITES.iterdir():
        for copy in range(copies):
            if module.is_dir():
                shutil.copytree(module, folder / f"copy{copy}" / module.name)
    for helper in BUNDLED_SUITES.glob("*.py"):
        shutil.copy(helper, folder)
    return str(folder)


def benchmark(release: str, python: str, rounds: int, scratch: Path) -> bool:
    cases = discover(choose_sources([], [], Settings()))
    (scratch / "cases.json").write_bytes(msgspec.json.encode(cases))

    def bare(how: str) -> float:
        command = [
            python,
            "-B",
            str(Path(__file__).with_name("bare_loop.py")),
            how,
            str(scratch / "cases.json"),
        ]
        return measure(f"bare, {how} per case", command, f"ran {len(cases)}\n").seconds

    def check(workers: int) -> float:
        command = [*MSCOMPAT, "check", release, "-n", str(workers)]
        return measure(f"check -n {workers}", command, f"{len(cases)} same").seconds

    def compare(copies: int) -> Measure:
        suites = copy_suites(scratch / f"times{copies}", copies)
        command = [*MSCOMPAT, "compare", release, release, "--cases", suites, "-n", "2"]
        return measure(f"compare, {copies} x the cases", command, f"{len(cases) * copies} same")

    print(f"{len(cases)} cases on MindSpore {release}, {psutil.cpu_count()} cores")
    check(2)  # warms the file cache
    interleaved = [(bare("fork"), check(1), check(2)) for _ in range(rounds)]
    fresh, once, tenfold = bare("fresh"), compare(1), compare(10)
    goals = [
        ("fresh processes / check -n 1", fresh / median(one for _, one, _ in interleaved), 6, float("inf")),
        ("check -n 1 / bare fork loop", median(one / forked for forked, one, _ in interleaved), 0, 1.3),
        ("check -n 1 / check -n 2", median(one / two for _, one, two in interleaved), 1.6, float("inf")),
        ("time at 10 x the cases / at 1 x", tenfold.seconds / once.seconds, 0, 11),
        ("controller at 10 x the cases, MB", tenfold.peak_megabytes, 0, 250),
    ]
    print()
    for name, value, least, most in goals:
        goal = f"at least {least}" if least else f"at most {most}"
        print(f"{name:<36}{value:7.2f}  {goal:<14}{'met' if least <= value <= most else 'MISSED'}")
    return all(least <= value <= most for _, value, least, most in goals)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="2.10.0")
    parser.add_argument("--rounds", type=int, default=3, help="interleaved repeats; the median ratio counts")
    arguments = parser.parse_args()
    recipe = Recipe(parse_target(arguments.release, Settings()), Settings())
    with recipe.provide(print), tempfile.TemporaryDirectory() as scratch:
        met = benchmark(arguments.release, str(recipe.environment.python), arguments.rounds, Path(scratch))
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
