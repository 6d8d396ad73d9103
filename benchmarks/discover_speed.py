"""Measure a whole `discover` against one new process for each call. Exits 1 if a goal is missed."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from mscompat.base.settings import Settings
from mscompat.features.discover.sweeping import NO_CALL
from mscompat.run.execution import default_workers
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import parse_target

SAMPLE = 5  # of the reproducers, which are timed as scripts
MINUTES, SPEED_UP, EXERCISED = 15, 50, 0.9


def script_seconds(release: str, scripts: list[str], folder: str) -> float:
    recipe = Recipe(parse_target(release, Settings()), Settings())
    with recipe.provide(print):
        began = time.monotonic()
        for script in scripts:
            subprocess.run([recipe.environment.python, script], cwd=folder, capture_output=True, check=False)
        return (time.monotonic() - began) / len(scripts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=["2.7.0", "2.10.0"])
    parser.add_argument("--out", type=Path, help="keep the result and the journal here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out, began = arguments.out or Path(scratch), time.monotonic()
        if (out / "journal").exists():
            sys.exit(f"{out} has a journal, which would spare the run its work")
        words = ["discover", *arguments.releases, "--out", str(out), "--journal", str(out / "journal")]
        subprocess.run([sys.executable, "-m", "mscompat", *words], stdout=subprocess.DEVNULL, check=False)
        seconds, result = time.monotonic() - began, json.loads((out / "result.json").read_bytes())
        if result["not_run"] or not result["groups"]:
            sys.exit("the run is incomplete, or has no reproducer to time")
        scripts = [each["reproducer"] for each in result["groups"][:SAMPLE]]
        alone = mean(script_seconds(each, scripts, scratch) for each in arguments.releases)
    # New processes could use all cores too. Each call is made on two targets.
    speed_up = (2 * result["calls"] / seconds) / (default_workers() / alone)
    exercised = len(result["exercised"])
    share = exercised / (exercised + len(result["unexercised"].get(NO_CALL, ())))
    explained = mean(bool(each["changes"]) for each in result["groups"])
    print(f"{result['calls']} calls, {exercised} names, {len(result['groups'])} groups")
    print(f"groups explained: {explained:.0%}")
    goals = [
        (f"minutes: {seconds / 60:.1f}, at most {MINUTES}", seconds <= 60 * MINUTES),
        (f"calls per second / a process for each: {speed_up:.0f}, at least {SPEED_UP}", speed_up >= SPEED_UP),
        (f"names exercised: {share:.1%}, at least {EXERCISED:.0%}", share >= EXERCISED),
    ]
    for text, is_met in goals:
        print(text, "met" if is_met else "MISSED")
    sys.exit(0 if all(is_met for _, is_met in goals) else 1)


if __name__ == "__main__":
    main()
