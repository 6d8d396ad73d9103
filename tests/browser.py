"""The system's Chromium, driven by Playwright.

`python tests/browser.py` makes docs/report.png anew, from the bundled goldens.
"""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from harness import CHECKOUT, MSCOMPAT, NEW, OLD

# Without these, Chromium calls home as it starts.
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "the tests of the report page need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


def take_screenshot(picture):
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        releases = [f"golden@{release}" for release in (OLD, "2.8.0", "2.9.0", NEW)]
        subprocess.run([*MSCOMPAT, "compare", *releases, "--out", "."], cwd=folder, capture_output=True)
        page = browser.new_page(viewport={"width": 1100, "height": 1031}, color_scheme="light")
        page.goto(Path(folder, "report.html").as_uri())
        page.screenshot(path=picture)


if __name__ == "__main__":
    take_screenshot(CHECKOUT / "docs" / "report.png")
