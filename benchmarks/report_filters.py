"""Measure how long the report page takes to filter 10,000 differences, in the system's Chromium.

Each time runs from the change of a control until the page is laid out again. Exits 1 if the goal is missed.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from mscompat.features.output import report_of
from mscompat.report.page import page

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from browser import chromium  # type: ignore[import-not-found]
from stored_results import wide_run  # type: ignore[import-not-found]

DIFFERENCES = 10_000
ROUNDS = 5
GOAL_MS = 100  # up to here, people take an answer to be immediate
CHANGES = [
    ("search", "v"),
    ("search", "variant-99"),
    ("search", "variant-9999]"),
    ("search", "assert_close 0.123"),
    ("search", "nothing has this"),
    ("search", ""),
    ("verdict", "changed"),
    ("verdict", ""),
]
CHANGE = """([id, value]) => {
  const control = document.getElementById(id), started = performance.now();
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return performance.now() - started;
}"""


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        path.write_text(page(report_of([wide_run(DIFFERENCES)]), 1), encoding="utf-8")
        tab = browser.new_page()
        tab.goto(path.as_uri())
        tab.wait_for_selector("#filters[aria-busy=false]")
        opening_ms = tab.evaluate("performance.now()")
        rounds = [[tab.evaluate(CHANGE, list(change)) for change in CHANGES] for _ in range(ROUNDS)]
        print(f"the page has {path.stat().st_size / 1e6:.1f} MB, and is ready after {opening_ms:.0f} ms")
    times = [median(each) for each in zip(*rounds, strict=True)]
    for (control, value), ms in zip(CHANGES, times, strict=True):
        print(f"{control} = {value!r}: {ms:.0f} ms")
    print(f"the slowest filter / opening the page: {max(times) / opening_ms:.3f}")
    return int(max(times) > GOAL_MS)


if __name__ == "__main__":
    sys.exit(main())
