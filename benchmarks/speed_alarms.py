"""Show that `speed` and `nightly` flag faults of 30%, and nothing in a sound release. Exits 1 on a miss."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

MSCOMPAT = [sys.executable, "-m", "mscompat"]
PLANTED = Path(__file__).resolve().with_name("planted")
WORKLOADS = "pipeline or step or training"  # the operators have no planted fault
# Each fault, and the one metric that it must be seen in.
FAULTS = {
    "pipeline": "pipeline throughput",
    "step": "step time",
    "waiting": "step time",
    "memory": "training peak memory",
}


class Trials:
    def __init__(self, release: str, folder: Path) -> None:
        self._release, self._folder = release, folder
        self.tallies: dict[str, Counter[str]] = {}

    def speed(self, fault: str) -> None:
        result, seconds = self._run(fault, "speed", self._release, "subject", "-k", WORKLOADS)
        self._score("speed", fault, result["pairs"][0]["measurements"], seconds)

    def night(self, fault: str) -> None:
        """All nights share a history and a target's name, as when a new build arrives."""
        result, seconds = self._run(fault, "nightly", "subject", "-k", "string_column_type")
        self._score("nightly", fault, result["targets"][0]["speed"], seconds)

    def _run(self, fault: str, *arguments: str) -> tuple[Any, float]:
        settings = f"[targets.subject]\ntarget = {json.dumps(self._release)}\n"
        if fault:
            settings += f"env = {{ PYTHONPATH = {json.dumps(str(PLANTED))}, PLANTED_FAULTS = '{fault}' }}\n"
        (self._folder / "settings.toml").write_text(settings)
        result = self._folder / "result.json"
        result.unlink(missing_ok=True)
        command = [*MSCOMPAT, *arguments, "--config", "settings.toml", "--json", str(result)]
        started = time.perf_counter()
        ended = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        if not result.exists():
            sys.exit(f"{' '.join(command)} failed:\n{ended.stderr}")
        return json.loads(result.read_text()), time.perf_counter() - started

    def _score(self, job: str, fault: str, measurements: list[dict[str, Any]], seconds: float) -> None:
        verdicts = {each["verdict"] for each in measurements}
        flagged = {each["metric"] for each in measurements if each["verdict"] == "regressed"}
        if len(measurements) != 4 or "not-run" in verdicts:  # silence from what did not run is no success
            outcome = "MISS: not measured"
        elif flagged - {FAULTS.get(fault)}:
            outcome = "MISS: false alarm"
        elif fault:
            outcome = "flagged" if flagged else "MISS: not flagged"
        else:
            outcome = "no alarm, inconclusive" if "inconclusive" in verdicts else "no alarm"
        label = f"{job}, {fault or 'no'} fault"
        self.tallies.setdefault(label, Counter())[outcome] += 1
        ratios = "  ".join(
            "{:.2f} ({:.2f}-{:.2f}, {})".format(each["ratio"], *each["interval"], each["rounds"])
            for each in measurements
            if each["ratio"]
        )
        print(f"{label:<25}{seconds:5.0f} s  {outcome:<24}{ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="2.10.0")
    parser.add_argument("--runs", type=int, default=20, help="of `speed` on the release against itself")
    parser.add_argument("--nights", type=int, default=5, help="of `nightly` before the faults; 0 for none")
    parser.add_argument("--faults", nargs="*", choices=list(FAULTS), default=list(FAULTS))
    arguments = parser.parse_args()
    print("Ratios (interval, rounds) of pipeline time and memory, then of step time and memory")
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials(arguments.release, Path(folder))
        for fault in [""] * arguments.runs + arguments.faults:
            trials.speed(fault)
        for fault in [""] * arguments.nights + arguments.faults if arguments.nights else []:
            trials.night(fault)
    print()
    for label, tally in trials.tallies.items():
        print(f"{label:<25}{'; '.join(f'{number} {outcome}' for outcome, number in tally.items())}")
    sys.exit(any(outcome.startswith("MISS") for tally in trials.tallies.values() for outcome in tally))


if __name__ == "__main__":
    main()
