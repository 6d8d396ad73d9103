"""Gather the files that a run wrote: text by its lines, archives by their members, the rest as they are."""

import bz2
import gzip
import hashlib
import json
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from mscompat.protocol.events import MAX_OUTPUT_BYTES, printable
from mscompat.records.observation import CapturedFile
from mscompat.targets.captures.array_files import holds_arrays, suffix_of
from mscompat.targets.logs import is_msrun_log

MAX_KEPT_BYTES = 4 << 30  # of one run's files that are not text
MAX_UNPACKED_BYTES, MAX_MEMBERS = 1 << 30, 10_000  # of one run's archives
_CHUNK_BYTES = 1 << 20
# What MindSpore, CANN and Python leave behind for themselves.
_LEFT_BY_TOOLS = re.compile(
    r"(^|/)(rank_\d+/(om|graph_cache|kernel_meta|debug_dump)|rewritten_network|kernel_meta\w*"
    r"|__pycache__|\.pytest_cache)/"
    r"|(^|/)(fusion_result\.json|analyze_fail\.(ir|dat))$|-graph\.meta$"
    r"|^\.\./pytest\.ini$"  # ours, which ends pytest's search for settings
)
_CORE_DUMP = re.compile(r"core(\.\d+)?")
_MODEL = re.compile(r"(?i)\.(mindir|air|onnx|om)$")
# Indexes, and logs for MindInsight and TensorBoard. What they hold is compared where it was computed.
_BOOKKEEPING = re.compile(r"(?i)\.(mindrecord|mr)\d*\.db$|events\.summary\.|\.tfevents\.")
_ZIPS = (".zip", ".xlsx", ".docx", ".pptx")
_TAR = re.compile(r"(?i)\.(tgz|tar(\.(gz|bz2|xz))?)$")
_COMPRESSORS: dict[str, Callable[[str], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# RuntimeError is for a password, and for a method of compression that Python lacks.
_NO_ARCHIVE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)

Written = tuple[str, str | None]  # a name, and a path unless the file was deleted


def gather(written: Iterable[Written], folder: str, clean: Callable[[str], str]) -> list[CapturedFile]:
    """In the order in which they were written. What is not text is linked into `folder`."""
    found = [(name, path) for name, path in written if path is None or _is_readable(name, path)]
    names = {name for name, _ in found}
    found = [(name, path) for name, path in found if not _is_left_by_a_tool(name, path, names)]
    found.sort(key=lambda each: (os.lstat(each[1]).st_mtime_ns if each[1] else 0, each[0]))
    files, text_room, room = [], MAX_OUTPUT_BYTES, MAX_KEPT_BYTES
    for name, path in _Unpacker(folder).unpacked(found):
        file = CapturedFile(clean(printable(name)), "", is_outside=os.path.isabs(name))
        files.append(file)
        if path is None:
            continue
        text: str | None
        if _is_link(name, path):
            size, text = 0, f"a link to {printable(os.readlink(path))}"
        else:
            size = os.path.getsize(path)
            text = _text_of(path) if size <= text_room and not holds_arrays(name) else None
        if text is not None:
            text_room -= size
            text = clean(_flattened(text) if suffix_of(name) == ".json" else text)
            file.lines, file.digest = text.split("\n"), hashlib.sha256(text.encode()).hexdigest()[:16]
            continue
        with open(path, "rb") as stream:
            file.digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        if size <= room:
            room -= size
            file.source = _kept(path, os.path.join(folder, f"{len(files)}.file"), file.is_outside)
    return files


def is_model(file: CapturedFile) -> bool:
    """An exported network. It holds its release's number and its compiler's names."""
    return bool(_MODEL.search(file.name))


def is_of_the_release(file: CapturedFile) -> bool:
    """Whether its bytes differ between releases where its meaning does not."""
    return is_model(file) or bool(_BOOKKEEPING.search(file.name))


def _is_link(name: str, path: str) -> bool:
    """Whether it is a link that the run made. Outside the project we know only what it wrote through."""
    return os.path.islink(path) and not os.path.isabs(name)


def _is_readable(name: str, path: str) -> bool:
    return os.access(path, os.R_OK) and (os.path.isfile(path) or _is_link(name, path))


def _is_left_by_a_tool(name: str, path: str | None, names: set[str]) -> bool:
    """A user's own file may be called `core` or `worker_0.log`, so those names are not enough."""
    folder, last = os.path.split(name)
    if is_msrun_log(last):
        return {os.path.join(folder, each) for each in ("scheduler.log", "worker_0.log")} <= names
    if path and _CORE_DUMP.fullmatch(last) and os.path.isfile(path):
        with open(path, "rb") as stream:
            return stream.read(4) == b"\x7fELF"
    return bool(_LEFT_BY_TOOLS.search(name))


class _Unpacker:
    """An archive's bytes hold the time, and compression spreads any change in them over all the rest."""

    def __init__(self, folder: str) -> None:
        self._folder, self._room, self._members_left = folder, MAX_UNPACKED_BYTES, MAX_MEMBERS

    def unpacked(self, files: Iterable[Written]) -> Iterator[Written]:
        """Members stand in for their archive, unless it is empty, damaged or too large."""
        for name, path in files:
            members: list[Written] = []
            with suppress(*_NO_ARCHIVE):
                found = _members_of(name, path) if path and not _is_link(name, path) else ()
                members = sorted((f"{name}/{inner}", self._saved(stream)) for inner, stream in found)
            yield from members or [(name, path)]

    def _saved(self, stream: IO[bytes]) -> str:
        """Under a name of ours: a member's own may lead anywhere."""
        self._members_left -= 1
        descriptor, path = tempfile.mkstemp(".member", dir=self._folder)
        with open(descriptor, "wb") as file:
            while min(self._room, self._members_left) >= 0:
                if not (chunk := stream.read(_CHUNK_BYTES)):
                    return path
                self._room -= file.write(chunk)
        raise ValueError("too large to unpack")


def _members_of(name: str, path: str) -> Iterator[tuple[str, IO[bytes]]]:
    """A file that is no archive has none."""
    suffix = suffix_of(name)
    if suffix in _ZIPS:
        with zipfile.ZipFile(path) as zipped:
            for entry in (each for each in zipped.infolist() if not each.is_dir()):
                with zipped.open(entry) as stream:
                    yield entry.filename, stream
    elif _TAR.search(name):
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content
    elif suffix in _COMPRESSORS:
        with _COMPRESSORS[suffix](path) as stream:
            yield os.path.basename(name)[: -len(suffix)], stream


def _kept(path: str, place: str, is_shared: bool) -> str:
    """Keep a file's content past the next run, which starts from a clean copy.

    A hard link is enough for that, unless the file is shared, and so may be written again in place.
    """
    with suppress(OSError):
        if not is_shared:
            os.link(path, place)
            return place
    return shutil.copyfile(path, place)


def _text_of(path: str) -> str | None:
    with suppress(UnicodeDecodeError), open(path, encoding="utf-8-sig") as file:
        if "\0" not in (start := file.read(4096)):
            return start + file.read()
    return None


def _flattened(text: str) -> str:
    """JSON as a line for each value, so that neither its layout nor the order of its keys counts."""

    def lines(node: Any, path: str) -> Iterator[str]:
        if isinstance(node, dict) and node:
            for key in sorted(node):
                yield from lines(node[key], f"{path}.{key}" if path else key)
        elif isinstance(node, list) and any(isinstance(item, list | dict) for item in node):
            for at, item in enumerate(node):
                yield from lines(item, f"{path}[{at}]")
        else:
            yield f"{path}: {json.dumps(node, ensure_ascii=False)}".removeprefix(": ")

    try:
        return printable("\n".join(lines(json.loads(text), "")))
    except (ValueError, RecursionError):
        return text
