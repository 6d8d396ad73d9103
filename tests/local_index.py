"""A package index on the loopback address, and small wheels to put on it."""

import base64
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from packaging.utils import parse_wheel_filename

USER = "reader:opensesame"


def make_wheel(folder, name, requires="", version="1.0", files=None):
    folder.mkdir(parents=True, exist_ok=True)
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{info}/METADATA", metadata + (f"Requires-Dist: {requires}\n" if requires else ""))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        for inner, text in (files or {f"{name}.py": "VALUE = 42"}).items():
            wheel.writestr(inner, text)
        wheel.writestr(f"{info}/RECORD", "".join(f"{each},,\n" for each in wheel.namelist()))
    return path


class _Handler(SimpleHTTPRequestHandler):
    """`/simple` is open, `/private` wants a password, and `/files` has the wheels."""

    def do_HEAD(self):
        self._answer(super().do_HEAD)

    def do_GET(self):
        self._answer(super().do_GET)

    def log_message(self, *_):
        pass

    def _answer(self, send_file):
        area, _, name = self.path.strip("/").partition("/")
        wheels = [each.name for each in self.server.folder.glob("*.whl")]
        links = [
            f'<a href="/files/{each}">{each}</a>' for each in wheels if parse_wheel_filename(each)[0] == name
        ]
        if (
            area == "private"
            and self.headers["Authorization"] != f"Basic {base64.b64encode(USER.encode()).decode()}"
        ):
            self.send_error(401)
        elif area == "files":
            self.path = f"/{name}"
            send_file()
        elif area in ("simple", "private") and links:
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write("".join(links).encode())
        else:
            self.send_error(404)


@contextmanager
def serving(folder):
    """Gives the host and port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.folder = folder
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
