"""Measure the main job as ratios within one run, on a warm environment. Exits 1 if a goal is missed."""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec
import psutil

from mscompat.cases.discovery import choose_sources, discover
from mscompat.files import BUNDLED_GOLDEN, BUNDLED_SUITES
from mscompat.settings import Settings
from mscompat.targets import golden_store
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


def multiply_suites(folder: Path, release: str, copies: int) -> list[str]:
    """Copies of the bundled suites, with their goldens under the copies' ids; the options to run them."""
    suites = folder / "suites"
    for area in filter(Path.is_dir, BUNDLED_SUITES.iterdir()):
        for copy in range(copies):
            shutil.copytree(area, suites / f"copy{copy}" / area.name)
    for helper in BUNDLED_SUITES.glob("*.py"):
        shutil.copy(helper, suites)
    bundled = golden_store.load(golden_store.golden_path(BUNDLED_GOLDEN, release, "CPU", "pynative"))
    with golden_store.updating(folder / "golden", release, "CPU", "pynative") as file:
        file.environments = bundled.environments
        file.cases = {f"copy{n}/{name}": each for n in range(copies) for name, each in bundled.cases.items()}
    return ["--cases", str(suites), "--golden", str(folder / "golden")]


def benchmark(release: str, python: str, rounds: int, scratch: Path) -> bool:
    cases = discover(choose_sources([], [], Settings()))
    listing = scratch / "cases.json"
    listing.write_bytes(msgspec.json.encode(cases))

    def bare(how: str) -> Measure:
        command = [python, "-B", str(Path(__file__).with_name("bare_loop.py")), how, str(listing)]
        return measure(f"bare, {how} per case", command, f"ran {len(cases)}\n")

    def ours(job: str, workers: int, copies: int = 1) -> Measure:
        targets = [release] * (2 if job == "compare" else 1)
        sources = multiply_suites(scratch, release, copies) if copies > 1 else []
        command = [*MSCOMPAT, job, *targets, *sources, "-n", str(workers)]
        total = len(cases) * copies
        return measure(f"{job} -n {workers}, {total} cases", command, f"{total} same")

    def ratio(slower: Iterable[Measure], faster: Iterable[Measure]) -> float:
        """The median over the rounds; a lone measure is set against each round."""
        return median(a.seconds / b.seconds for a, b in zip(cycle(slower), faster))

    print(f"MindSpore {release}, {psutil.cpu_count()} cores")
    subprocess.run([python, "-B", "-c", "import mindspore"], check=True)  # warms the file cache
    interleaved = [
        (bare("fork"), ours("check", 1), ours("check", 2), ours("compare", 1), ours("compare", 2))
        for _ in range(rounds)
    ]
    forked, check_1, check_2, compare_1, compare_2 = zip(*interleaved, strict=True)
    tenfold, fresh = ours("check", 2, copies=10), bare("fresh")
    goals = [
        ("fresh processes / check -n 1", ratio([fresh], check_1), 6, math.inf),
        ("check -n 1 / bare fork loop", ratio(check_1, forked), 0, 1.3),
        ("compare -n 1 / compare -n 2", ratio(compare_1, compare_2), 1.6, math.inf),
        ("time at 10 x the cases / at 1 x", ratio([tenfold], check_2), 0, 11),
        ("controller at 10 x the cases, MB", tenfold.peak_megabytes, 0, 250),
    ]
    print()
    for name, value, least, most in goals:
        goal = f"at least {least}" if least else f"at most {most}"
        print(f"{name:<36}{value:7.2f}  {goal:<14}{'met' if least <= value <= most else 'MISSED'}")
    print(
        f"{'check -n 1 / check -n 2':<36}{ratio(check_1, check_2):7.2f}  half the work for the same start-up"
    )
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
