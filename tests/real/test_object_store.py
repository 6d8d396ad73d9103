"""OBSMindDataset reads MindRecord files through its real SDK, from a store on 127.0.0.1."""

import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from harness import CHECKOUT, NEW, OLD

# Given keys and a numeric address, this version contacts that address alone. The cases enforce it too.
SDK = "esdk-obs-python==3.26.6"
CASES = CHECKOUT / "tests" / "object_store"
WAITING = "reading.py::waiting_for_the_ranks"


class Store(BaseHTTPRequestHandler):
    """The four calls that MindSpore makes: put, describe, get a range, and list by prefix."""

    def answer(self, status, body=b""):
        self.server.calls.append((self.command, unquote(self.path), status))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Last-Modified", self.date_time_string(0))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        url, objects = urlsplit(self.path), self.server.objects
        path, query = unquote(url.path), parse_qs(url.query)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.headers.get("Authorization", "").startswith("AWS key:"):
            self.answer(403)
        elif self.command == "PUT":
            objects[path] = sent
            self.answer(200)
        elif "prefix" in query:
            bucket = path.rstrip("/") + "/"
            keys = [key for key in list(objects) if key.startswith(bucket + query["prefix"][0])]
            entries = (f"<Contents><Key>{key.removeprefix(bucket)}</Key></Contents>" for key in keys)
            self.answer(200, f"<ListBucketResult>{''.join(entries)}</ListBucketResult>".encode())
        elif path not in objects:
            self.answer(404)
        elif span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            self.answer(206, objects[path][int(span[1]) : int(span[2]) + 1])
        else:
            self.answer(200, objects[path])

    do_HEAD = do_PUT = do_GET

    def log_message(self, *arguments):
        """The calls are kept in `server.calls`."""


@pytest.fixture
def store(project):
    prefix = f"mscompat-{uuid.uuid4().hex}-"
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        server.objects, server.calls = {}, []
        project.env.update(STORE_PORT=str(server.server_port), STORE_FILE_PREFIX=prefix)
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()
    for lock in Path("/tmp").glob(f"{prefix}*.lock"):  # older releases ignore TMPDIR for these
        lock.unlink()


@pytest.mark.matrix
def test_records_are_read_from_an_object_store(project, store):
    compare = ["compare", OLD, NEW, "--cases", CASES, "--with", SDK, "-n", "1"]
    result = project.run(*compare, "--no-trials")
    verdicts = result.verdicts
    assert verdicts.pop(WAITING) == "broke", result.out
    assert result.cases[WAITING]["changes"] == ["sync-wait-takes-runtime"]
    assert list(verdicts.values()) == ["same"] * 5, result.out
    assert any(call[0] == "GET" and call[1].endswith(".db") and call[2] == 206 for call in store.calls)

    store.calls.clear()
    shimmed = project.run(*compare, "--shims", "--only", WAITING)
    assert shimmed.verdicts == {WAITING: "same"}, shimmed.out
    asked_about_epoch_9 = {path for _, path, _ in store.calls if path.endswith("prefix=sync/unknown/9/")}
    assert len(asked_about_epoch_9) == 2  # by each release, of its own bucket
    assert not project.processes()
