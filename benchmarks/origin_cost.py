"""Measure the search for origins against plain runs of its program, in turn. Exits 1 if a goal is missed."""

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from mscompat.base.settings import Settings
from mscompat.cases.command import parse_command
from mscompat.judge.origins.searching import Lead, OriginSearch
from mscompat.targets.pool import TargetPool, open_targets
from mscompat.targets.spec import TargetSpecs, parse_target
from mscompat.targets.workspace import Workspace

SCRIPT = Path(__file__).with_name("bare_layers.py")
RELEASES = ("2.7.0", "2.10.0")
# The kind of layer, how many, the mode, and the steps.
PROGRAMS = (
    "dense 10 pynative 3",
    "dense 100 pynative 3",
    "dense 300 pynative 3",
    "dense 10 pynative 300",
    "conv 50 pynative 3",
    "conv 50 graph 3",
)
GOAL = 4


def plain_seconds(pool: TargetPool, words: list[str]) -> float:
    """The mean over the two releases."""
    seconds = []
    for target in pool.start():
        began = time.monotonic()
        subprocess.run([str(target.python), *words], check=True, capture_output=True)
        seconds.append(time.monotonic() - began)
    return mean(seconds)


def benchmark(pool: TargetPool, programs: list[str], rounds: int) -> bool:
    workspace = Workspace(pool.scratch, pool.settings)
    targets = [pool.connect(each, workspace, captures=True) for each in pool.confirm()]
    is_met = True
    for program in programs:
        words, ratios = [SCRIPT.name, *program.split()], []
        for _ in range(rounds):
            plain = plain_seconds(pool, words)
            lead = Lead(plain, step=1, has_other_data=False)
            search = OriginSearch(parse_command(words, None).case(str), targets, pool.settings, lead)
            began = time.monotonic()
            search.run()
            ratios.append((time.monotonic() - began) / plain)
            search.discard()
            if [each.type for each in search.origins] != ["LeakyReLU"]:
                sys.exit(f"{program}: the wrong origins: {search.origins} {search.notes}")
        ratio = median(ratios)
        is_met &= ratio <= GOAL
        verdict = "met" if ratio <= GOAL else "MISSED"
        print(f"{program:<28}{len(search.endings)} runs {ratio:6.2f}  at most {GOAL}  {verdict}", flush=True)
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="interleaved repeats; the median ratio counts")
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    arguments, settings = parser.parse_args(), Settings()
    specs = TargetSpecs([parse_target(each, settings) for each in RELEASES], settings)
    with tempfile.TemporaryDirectory() as project, contextlib.chdir(project), open_targets(specs) as pool:
        shutil.copy(SCRIPT, project)
        is_met = benchmark(pool, arguments.programs, arguments.rounds)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
