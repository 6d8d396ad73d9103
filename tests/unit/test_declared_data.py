"""Declared files, against a server on loopback that truncates, stalls and sends wrong bytes."""

import gzip
import hashlib
import json
import os
import shutil
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import home_with_the_reference
from mscompat.base.cache import cache_home
from mscompat.base.errors import SetupError, UsageError
from mscompat.cases import download
from mscompat.cases.case_file import read_cases
from mscompat.cases.data_cache import DataCache
from mscompat.cases.data_files import DataFile, DownloadLimits
from mscompat.cases.hashing import Neighbours

BODY = gzip.compress(bytes(range(256)) * 1000, compresslevel=0, mtime=0)
MD5, SHA256 = hashlib.md5(BODY).hexdigest(), hashlib.sha256(BODY).hexdigest()
PATIENT = DownloadLimits(offline=False, timeout=60, deadline=600, max_bytes=1e6)
HASTY = DownloadLimits(offline=False, timeout=0.3, deadline=600, max_bytes=1e6)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.path.partition("?")[0].strip("/")
        self.server.requests[fault] += 1
        self.server.credentials = self.headers["Authorization"], self.path.partition("?")[2]
        if fault == "recovers":
            fault = ["cut", "503", "good"][self.server.requests[fault] - 1]
        with suppress(ConnectionError):
            self.answer(fault)

    def answer(self, fault):
        if fault == "slow-headers":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
            return self.drip(b"x")
        self.send_response(int(fault) if fault.isdecimal() else 200)
        if fault not in ("endless", "steady", "unsized", "unsized-cut"):
            self.send_header("Content-Length", str(10**12 if fault == "huge" else len(BODY)))
        self.send_header("Location", "/good")
        if fault == "labelled":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        if fault in ("trickle", "stall", "endless", "steady"):
            return self.drip({"trickle": b"x", "stall": b"", "endless": BODY, "steady": BODY[:9000]}[fault])
        return self.wfile.write(BODY[::-1] if fault == "wrong" else BODY[:999] if "cut" in fault else BODY)

    def drip(self, piece):
        while not self.server.closing.wait(0.02):
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def own_cache_and_no_proxy(project, monkeypatch):
    for name, value in {"MSCOMPAT_HOME": str(project.folder / "home"), "no_proxy": "127.0.0.1"}.items():
        project.env[name] = value
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(download, "_PAUSE_SECONDS", 0)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.closing = Counter(), threading.Event()
        server.url = f"http://me:secret@127.0.0.1:{server.server_port}/{{}}?token=secret".format
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def declared(server, fault, name="set.gz"):
    return DataFile(name, server.url(fault), f"sha256:{SHA256}")


def cached_files():
    return list(cache_home().glob("data/*/*"))


@pytest.mark.parametrize(
    ("fault", "attempts"), [("unsized", 1), ("labelled", 1), ("302", 1), ("recovers", 3)]
)
def test_a_file_arrives_whole(server, fault, attempts):
    path, origin = DataCache(PATIENT, print).provide(declared(server, fault))
    assert (path.read_bytes(), path.name, origin, server.requests[fault]) == (
        BODY,
        "set.gz",
        "downloaded",
        attempts,
    )


@pytest.mark.parametrize(
    ("fault", "limits", "attempts", "message"),
    [
        ("cut", PATIENT, 3, "ended before the file did"),
        ("unsized-cut", PATIENT, 3, "has the hash"),
        ("wrong", PATIENT, 3, f"sha256:{hashlib.sha256(BODY[::-1]).hexdigest()}, not"),
        ("503", PATIENT, 3, "status 503"),
        ("404", PATIENT, 1, "status 404"),
        ("huge", PATIENT, 1, "larger than 1 MB"),
        ("endless", PATIENT, 1, "larger than 1 MB"),
        ("stall", HASTY, None, "stalled"),
        ("trickle", HASTY, None, "stalled"),
        ("slow-headers", HASTY, None, "stalled"),
        (
            "steady",
            DownloadLimits(offline=False, timeout=60, deadline=0.3, max_bytes=1e9),
            None,
            "more than 0.3 s",
        ),
    ],
)
def test_a_bad_server_is_given_up_on_and_leaves_nothing(server, fault, limits, attempts, message):
    said = []
    store = DataCache(limits, said.append)
    for _ in range(2):  # the second is answered from memory
        with pytest.raises(SetupError, match=message) as failure:
            store.provide(declared(server, fault))
    assert server.requests[fault] == attempts if attempts else server.requests[fault] <= 3
    assert "secret" not in f"{said} {failure.value}"
    assert cached_files() == []


def test_progress_is_told_while_the_bytes_come(server, monkeypatch):
    def say(message):
        if message.endswith(" MB") and float(message.split()[1]) > 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(download, "_PROGRESS_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        DataCache(PATIENT, say).provide(declared(server, "steady"))
    assert cached_files() == []


def test_a_host_with_no_network_is_told_what_to_do():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        said = []
        store = DataCache(PATIENT, said.append)
        for name in "ab":
            with pytest.raises(SetupError, match=r"cannot be reached: Connection refused.*mscompat fetch"):
                store.provide(
                    DataFile(name, f"http://127.0.0.1:{deaf.getsockname()[1]}/{name}", f"md5:{MD5}")
                )
    assert sum("downloading" in message for message in said) == 1


def test_workers_download_once_and_do_not_hash_again(server, monkeypatch):
    def provide(_):
        return DataCache(PATIENT, print).provide(declared(server, "good"))[0].read_bytes()

    monkeypatch.setattr(download, "hash_of", None)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(provide, range(12))) == [BODY] * 12
    assert server.requests == {"good": 1}
    assert server.credentials == ("Basic bWU6c2VjcmV0", "token=secret")


def test_a_spoilt_cache_is_mended(server):
    store, file = DataCache(PATIENT, print), declared(server, "good")
    path, _ = store.provide(file)
    (path.parent / "unpacked").mkdir()
    assert (store.provide(file)[1], cached_files()) == ("cached", [path])
    before = path.stat()
    path.chmod(0o644)
    path.write_bytes(BODY[::-1])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (store.provide(file)[1], path.read_bytes()) == ("downloaded", BODY)
    shutil.rmtree(path.parent)
    assert (store.provide(file)[1], path.read_bytes()) == ("downloaded", BODY)


def test_the_cache_moves_to_tmpdir_when_home_cannot_be_written(project, monkeypatch):
    monkeypatch.delenv("MSCOMPAT_HOME")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(project.write("not a folder", "")))  # root can write any folder
    monkeypatch.setattr("tempfile.tempdir", str(project.tmp))
    assert cache_home().parent == project.tmp
    cache_home().chmod(0o777)
    with pytest.raises(SetupError, match="not yours alone"):
        cache_home()


def read(project, option, constants=""):
    path = project.cases(f"{constants}\n@case({option})\ndef first(): return 1\n@case\ndef other(): return 2")
    return read_cases(path, Neighbours(path.parent))


@pytest.mark.parametrize(
    "spelling",
    [
        MD5,
        MD5.upper(),
        f"MD5:{MD5}",
        f" md5: {MD5}\n",
        SHA256,
        f"SHA-256={SHA256.upper()}",
        f"sha256 {SHA256}",
    ],
)
def test_hashes_are_taken_as_people_paste_them(project, spelling):
    first, _ = read(
        project, f"data={{'a': (f'{{BASE}}/a' + '.gz', {spelling!r})}}", "BASE = 'https://x.test'"
    )
    expected = f"md5:{MD5}" if MD5 in spelling.lower() else f"sha256:{SHA256}"
    assert first.options.data == (DataFile("a", "https://x.test/a.gz", expected),)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        *(
            (f"{{{name!r}: (URL, MD5)}}", "plain file name")
            for name in ("../a", "/a", "..", "", "a\0", "a\\b")
        ),
        ("{'a': (URL, MD5), 'a': (URL, MD5)}", "twice"),
        ("{URL: (URL, MD5)}", "not URLs"),
        ("{'a': (MD5, URL)}", "https:// URL first"),
        ("{'a': ('https://me:secret/x@x.test/a', MD5)}", "percent-encoded"),
        ("{'a': (URL, 'sha256:' + MD5)}", "length of md5"),
        ("{'a': (URL, MD5 + '00000000')}", "32 hex digits"),
        ("{'a': URL}", "URL, HASH"),
        ("{'a': (input(), MD5)}", "read, not run"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_line(project, table, message):
    with pytest.raises(UsageError, match=rf"mine\.py:3: .*{message}") as refusal:
        read(project, f"data={table}", f"URL = 'https://me:secret@x.test/a'; MD5 = '{MD5}'")
    assert "secret" not in str(refusal.value)


def test_a_declaration_is_part_of_its_own_case_s_source_hash(project):
    options = ["", *(f"data={{'a': ('https://x.test/a', '{digest}')}}" for digest in (MD5, SHA256))]
    firsts, others = zip(*(read(project, option) for option in options), strict=True)
    assert [len({case.source_hash for case in cases}) for cases in (firsts, others)] == [3, 1]


@pytest.mark.slow
def test_a_fetched_cache_serves_a_host_that_may_not_download(project, server):
    project.cases(f"""
        import os
        from mscompat import data_folder, data_path

        FILES = {{"é set.gz": ({server.url("good")!r}, "{MD5}"), "b": ({server.url("404")!r}, "{SHA256}")}}

        @case(data=FILES)
        def reads():
            assert sorted(os.listdir(data_folder())) == ["b", "é set.gz"]
            assert os.path.getsize(data_path("é set.gz")) == {len(BODY)}
            return 1

        @case(data=FILES, may_raise=True)
        def misspells():
            return data_path("c")

        @case(data={{"left.bin": ({server.url("left")!r}, "{MD5}")}})
        def left_out():
            return 1
    """)
    project.write("downloads/renamed", "").write_bytes(BODY)
    fetch = ("fetch", "--cases", "cases", "--json", project.json_file)
    first = project.run(*fetch, "--only", "mine.py::reads")
    assert (first.code, [file["status"] for file in first.json["files"]]) == (3, ["downloaded", "missing"])
    second = project.run(*fetch, "-k", "reads", "--from", "downloads")
    assert (second.code, [file["status"] for file in second.json["files"]]) == (0, ["cached", "copied"])

    shutil.copytree(project.folder / "home" / "data", project.folder / "far" / "data")
    project.env |= {"MSCOMPAT_HOME": home_with_the_reference(project.folder / "far"), "MSCOMPAT_OFFLINE": "1"}
    run = project.run("compare", "reference@2.4.10", "reference@2.5.0", "--cases", "cases", "-n", "1")
    assert list(run.verdicts.values()) == ["same", "not-run", "not-run"]
    assert "has no file named 'c'" in run.detail("mine.py::misspells")["reason"]
    assert "mscompat fetch" in run.detail("mine.py::left_out")["reason"]
    assert server.requests == {"good": 1, "404": 1}
    assert all("secret" not in each.out + each.err + json.dumps(each.json) for each in (first, second, run))
