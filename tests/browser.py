"""The system's Chromium, driven by Playwright; and its Firefox, which Playwright cannot drive.

`python tests/browser.py` makes docs/report.png anew, from the bundled goldens.
"""

import io
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unicodedata
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright
from pypdf import PdfReader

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


class Firefox:
    """A client for Marionette, Firefox's own protocol: each message is its length, a colon and JSON."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.ask("NewSession")

    def ask(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, answer = self._receive()
        assert not error, error
        return answer.get("value") if isinstance(answer, dict) else answer

    def evaluate(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[])

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.evaluate(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.1)

    def click(self, selector):
        self.ask("ElementClick", id=self._find(selector))

    def type(self, selector, text):
        self.ask("ElementSendKeys", id=self._find(selector), text=text)

    def _find(self, selector):
        return next(iter(self.ask("FindElement", using="css selector", value=selector).values()))

    def _receive(self):
        return json.loads(self._stream.read(int(b"".join(iter(lambda: self._stream.read(1), b":")))))


@contextmanager
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "the tests of the report page need Firefox on PATH"
    with tempfile.TemporaryDirectory() as profile:
        # It picks a free port, and writes that into its profile. Offline, it does not call home.
        Path(profile, "user.js").write_text('user_pref("marionette.port", 0);')
        command = [program, "--headless", "--marionette", "--offline", "--no-remote", "--profile", profile]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env={**os.environ, "HOME": profile}, **quiet) as process:
            try:
                port = Path(profile, "MarionetteActivePort")
                while not (port.exists() and port.read_text()):
                    assert process.poll() is None, "Firefox did not start"
                    time.sleep(0.1)
                with socket.create_connection(
                    ("127.0.0.1", int(port.read_text())), timeout=300
                ) as connection:
                    yield Firefox(connection)
            finally:
                process.terminate()


def text_of_pdf(data):
    """With no white space, as lines break anywhere."""
    text = "".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages)
    return "".join(unicodedata.normalize("NFKC", text).split())  # which also takes ligatures apart


def take_screenshot(picture):
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        releases = [f"golden@{release}" for release in (OLD, "2.8.0", "2.9.0", NEW)]
        subprocess.run([*MSCOMPAT, "compare", *releases, "--out", "."], cwd=folder, capture_output=True)
        page = browser.new_page(viewport={"width": 1100, "height": 1031}, color_scheme="light")
        page.goto(Path(folder, "report.html").as_uri())
        page.screenshot(path=picture)


if __name__ == "__main__":
    take_screenshot(CHECKOUT / "docs" / "report.png")
