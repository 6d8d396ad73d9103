"""The files that a run wrote, by content: lines of text, arrays, or else a digest."""

import hashlib
import json
import math
import os
import pickle
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import png  # type: ignore[import-untyped]

from mscompat.captures.records import as_npy
from mscompat.integrity.protobuf import Damage, fields_until, text_until
from mscompat.probe.capture.sketch import Array, digest_of, numbers_of
from mscompat.probe.report import MAX_OUTPUT_BYTES, printable
from mscompat.records.capture import CapturedFile, CapturedValue

MAX_KEPT_BYTES = 4 << 30  # of one run's files of arrays
_MAX_PIXELS = 1 << 26
# What MindSpore, CANN and Python leave behind for themselves.
_DROPPINGS = re.compile(
    r"(^|/)(rank_\d+/(om|graph_cache|analyze_fail|kernel_meta|debug_dump)|rewritten_network|kernel_meta\w*"
    r"|__pycache__|\.pytest_cache)(/|\.|$)"
    r"|(^|/)(fusion_result\.json|analyze_fail\.(ir|dat)|core(\.\d+)?|(worker_\d+|scheduler)\.log)$|-graph\.meta$"
    r"|^\.\./pytest\.ini$"  # ours, which ends pytest's search for settings
)
# These hold the release's number or its own bookkeeping, so their bytes differ where their meaning does not.
_OF_THE_RELEASE = re.compile(r"(?i)\.(mindir|air|onnx|om)$|\.(mindrecord|mr)\d*\.db$|events\.summary\.")
_UNREADABLE = (
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    RecursionError,
    pickle.UnpicklingError,
    Damage,
    zipfile.BadZipFile,
    zlib.error,
    png.Error,
)

Arrays = Iterator[tuple[str, str, Array]]  # each with its name and its dtype


def gather(
    written: Iterable[tuple[str, str | None]], folder: str, clean: Callable[[str], str]
) -> list[CapturedFile]:
    """Each is a name, and a path unless it was deleted. Files of arrays are linked into `folder`."""
    found = [(name, path) for name, path in written if not _DROPPINGS.search(name)]
    found = [
        (name, path)
        for name, path in found
        if path is None or (os.access(path, os.R_OK) and os.path.isfile(path))
    ]
    found.sort(key=lambda each: (os.stat(each[1]).st_mtime_ns if each[1] else 0, each[0]))
    files, text_room, room = [], MAX_OUTPUT_BYTES, MAX_KEPT_BYTES
    for name, path in found:
        file = CapturedFile(clean(printable(name)), "", is_outside=os.path.isabs(name))
        files.append(file)
        if path is None:
            continue
        size, holds_arrays = os.path.getsize(path), _suffix(name) in _READERS
        if not holds_arrays and size <= text_room and (text := _text_of(path)) is not None:
            text_room -= size
            text = clean(_flattened(text) if _suffix(name) == ".json" else text)
            file.lines, file.digest = text.split("\n"), hashlib.sha256(text.encode()).hexdigest()[:16]
            continue
        with open(path, "rb") as stream:
            file.digest = hashlib.file_digest(stream, "sha256").hexdigest()[:16]
        if holds_arrays and size <= room:
            room -= size
            file.source = _kept(path, os.path.join(folder, f"{len(files)}.file"), file.is_outside)
    return files


def is_of_the_release(file: CapturedFile) -> bool:
    return bool(_OF_THE_RELEASE.search(file.name))


def holds_weights(file: CapturedFile) -> bool:
    return _suffix(file.name) in (".ckpt", ".safetensors")


def values_in(file: CapturedFile) -> list[CapturedValue] | None:
    """None if it is not a file of arrays, or is encrypted, damaged or holds objects."""
    if not file.source:
        return file.values
    with suppress(*_UNREADABLE):
        return [
            CapturedValue(
                kind="file",
                name=printable(name),
                dtype=dtype,
                shape=array.shape,
                digest=digest_of(array),
                npy=as_npy(numbers_of(array)),
            )
            for name, dtype, array in _READERS[_suffix(file.name)](file.source)
        ]
    return None


def _kept(path: str, place: str, is_shared: bool) -> str:
    """The next run starts from a clean copy, so a second name keeps the content; but not of a shared file."""
    with suppress(OSError):
        if not is_shared:
            os.link(path, place)
            return place
    return shutil.copyfile(path, place)


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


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


def _numpy_file(path: str) -> Arrays:
    loaded = np.load(path, allow_pickle=False)
    for name, array in [("", loaded)] if isinstance(loaded, np.ndarray) else loaded.items():
        for column in array.dtype.names or [""]:
            part = array[column] if column else array
            dtype = "str" if part.dtype.kind in "US" else str(part.dtype)
            yield ".".join(filter(None, [name, column])), dtype, part


def _checkpoint(path: str) -> Arrays:
    """A run of records, each a name and a tensor or a slice of one."""
    tensors: dict[str, tuple[str, list[int], bytearray]] = {}
    with open(path, "rb") as stream:
        end = stream.seek(0, os.SEEK_END)
        stream.seek(max(end - 17, 0))
        end -= 17 if stream.read(7) == b"crc_num" else 0
        stream.seek(0)
        for _, record_end in fields_until(stream, end):
            name, dtype, shape, content = "", "", [], b""
            for number, field_end in fields_until(stream, record_end):
                if number == 1:
                    name = text_until(stream, field_end)
                elif number != 2:
                    raise Damage("it holds a map parameter")
                for inner, value in fields_until(stream, field_end) if number == 2 else ():
                    if inner == 1:
                        shape.append(value)
                    elif inner == 2:
                        dtype = text_until(stream, value).lower()
                    else:
                        content = stream.read(value - stream.tell())
            tensors.setdefault(name, (dtype, shape, bytearray()))[2].extend(content)
    tensors.pop("random_op", None)  # the state of random operators, which each release keeps in its own way
    return (_tensor(name, *tensor) for name, tensor in tensors.items())


def _safetensors(path: str) -> Arrays:
    kinds = {"F": "float", "BF": "bfloat", "I": "int", "U": "uint", "BOOL": "bool"}
    with open(path, "rb") as stream:
        header = json.loads(stream.read(min(int.from_bytes(stream.read(8), "little"), os.path.getsize(path))))
        start = stream.tell()
        for name in sorted(header.keys() - {"__metadata__"}):
            begin, end = header[name]["data_offsets"]
            stream.seek(start + begin)
            dtype = re.sub("[A-Z]+", lambda kind: kinds[kind[0]], header[name]["dtype"])
            yield _tensor(name, dtype, header[name]["shape"], stream.read(end - begin))


def _tensor(name: str, dtype: str, shape: list[int], content: bytes | bytearray) -> tuple[str, str, Array]:
    if dtype == "bfloat16":
        array = (np.frombuffer(content, np.uint16).astype(np.uint32) << 16).view(np.float32)
    elif dtype.startswith("str"):
        return name, "str", np.array(bytes(content))
    else:
        array = np.frombuffer(content, dtype)
    return name, dtype, array.reshape(shape if math.prod(shape) == array.size else ())  # a scalar has [0]


class _PlainUnpickler(pickle.Unpickler):
    """Builds containers and NumPy arrays alone. It imports nothing that a file names."""

    def find_class(self, module: str, name: str) -> Any:
        if (module.partition(".")[0], name) not in _PLAIN:
            raise pickle.UnpicklingError(name)
        return _PLAIN[module.partition(".")[0], name]


def _pickled(path: str) -> Arrays:
    def leaves(node: Any, name: str) -> Arrays:
        if isinstance(node, dict):
            for key in sorted(node, key=repr):
                yield from leaves(node[key], f"{name}.{key}" if name else str(key))
        elif isinstance(node, list | tuple) and not all(type(item) is float for item in node):
            for at, item in enumerate(node):
                yield from leaves(item, f"{name}[{at}]")
        else:
            array = np.asarray(sorted(map(repr, node)) if isinstance(node, set | frozenset) else node)
            yield name, "str" if array.dtype.kind in "USO" else str(array.dtype), array

    with open(path, "rb") as stream:
        while stream.peek(1):  # a program may dump several in turn
            yield from leaves(_PlainUnpickler(stream).load(), "")


def _image(path: str) -> Arrays:
    with open(path, "rb") as stream:
        width, height, rows, _ = png.Reader(file=stream).asDirect()
        if width * height > _MAX_PIXELS:
            raise ValueError("too large")
        pixels = np.vstack([np.asarray(row) for row in rows]).reshape(height, width, -1)
    yield "", str(pixels.dtype), pixels


_READERS: dict[str, Callable[[str], Arrays]] = {
    ".npy": _numpy_file,
    ".npz": _numpy_file,
    ".ckpt": _checkpoint,
    ".safetensors": _safetensors,
    ".png": _image,
    ".pkl": _pickled,
    ".pickle": _pickled,
}
_PLAIN = {
    ("collections", "OrderedDict"): dict,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "_reconstruct"): np.zeros(1).__reduce__()[0],
    ("numpy", "_frombuffer"): np.zeros(1).__reduce_ex__(5)[0],
    ("numpy", "scalar"): np.float32(0).__reduce__()[0],
}
