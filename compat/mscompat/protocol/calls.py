"""The calls that a run made, with their tensors. The files last for one command, so they have no version.

    RUN-STREAM.calls   a line of JSON for the stream, and then one for each event
    RUN-STREAM.npy     the arrays, one after another in NumPy's format

A call is written as it begins, so that a crash shows where it was. The runs of one search share a folder, and
an array that the first run has stored is not stored again.
"""

from __future__ import annotations

import glob
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

import numpy as np

from mscompat.protocol.sketch import Array, digest_of

# A "read" takes values out of MindSpore, as `asnumpy` does. A "stage" is one operation of a data pipeline.
Kind = Literal["layer", "optimizer", "operator", "read", "gradient", "compiled", "batch", "stage"]
UNFOLLOWED = -1  # as the source of a tensor: a call that is not in the log
FAILING = "failing"  # the name of a run that is to remark, under this topic, the code at which it fails


class StoredArray(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    digest: int
    path: str
    offset: int

    @property
    def content(self) -> tuple[str, tuple[int, ...], int]:
        """Equal for identical arrays."""
        return self.dtype, self.shape, self.digest

    def load(self) -> Array:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            array: Array = np.lib.format.read_array(file)
        return array


class Operand(NamedTuple):
    """A tensor that goes into a call or comes out of it, as this run had it before any forcing."""

    array: StoredArray | None  # None for a tensor whose initializer has not run
    source: tuple[int, str] | None = None  # the call that gave it, and its name there
    is_forced: bool = False  # the run went on with the first run's values in its place
    parameter: str = ""  # the name of the Parameter that it is, or that it is the gradient of
    role: str = ""  # of a Parameter


Operands = dict[str, Operand]


@dataclass
class Trial:
    """The same call made twice when the program had ended: compiled, and not."""

    compiled: StoredArray | None = None  # the result in which the two are furthest apart; None if they agree
    uncompiled: StoredArray | None = None
    error: str = ""  # that only the compiled call raised
    is_backward: bool = False
    lines: tuple[int, int] | None = None  # the first statement after which they are apart
    file: str = ""  # that has those lines
    text: str = ""  # of the first of them

    @property
    def is_apart(self) -> bool:
        return bool(self.compiled or self.error)


@dataclass
class LoggedCall:
    number: int
    parent: int | None
    key: str  # finds its partner among the calls within the partner of `scope`
    kind: Kind
    name: str
    code: str = ""  # the call in Python, with the names of its inputs. `...` stands for what has no spelling
    is_checked: bool = False  # it is compared and forced. Other calls only tell where a difference came from
    scope: int | None = None  # the nearest layer around it that has a name, or else the outermost call
    partner: int | None = None  # its number in the first run
    is_after_gap: bool = False  # some earlier call was not forced, so values may have drifted since
    is_compiled: bool = False  # the program compiles it; here it ran uncompiled
    is_recorded: bool = False  # for automatic differentiation
    # The layer that it is, or that it is called by.
    network: str = ""
    cell: str | None = None
    type: str = ""
    made_at: str = ""
    file: str = ""
    line: int = 0
    text: str = ""
    inputs: Operands = field(default_factory=dict)  # x0, x1 and so on, and a layer's parameters
    # What else a script needs in order to make the call again.
    setup: list[str] = field(default_factory=list)  # of a layer, as in "set_train()" or "momentum = 0.8"
    held: dict[str, str] = field(default_factory=dict)  # where an optimizer keeps each input: "moments[0]"

    # The rest comes from later events.
    has_ended: bool = False
    outputs: Operands = field(default_factory=dict)  # y0, y1 and so on, and the inputs that it may change
    unpacking: str = ""  # of a result that holds several, as in "(y0, (y1, y2))"
    error: str = ""
    raised_at: tuple[str, int, str] | None = None  # the file, line and code, if its own code raised that
    output_gradients: Operands = field(default_factory=dict)
    input_gradients: Operands = field(default_factory=dict)
    trial: Trial | None = None


class Event(NamedTuple):
    """`name` is that of the operand whose gradient arrived."""

    what: Literal["inputs", "outputs", "output_gradients", "input_gradients"]
    call: LoggedCall
    name: str = ""


@dataclass
class CallLog:
    """The calls of one thread of one process."""

    stream: str
    calls: list[LoggedCall] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)  # in the order in which they happened
    remarks: dict[str, Any] = field(default_factory=dict)

    def arrays(self) -> Iterator[StoredArray]:
        for call in self.calls:
            for operands in (call.inputs, call.outputs, call.output_gradients, call.input_gradients):
                yield from (each.array for each in operands.values() if each.array)


def read_logs(folder: str, run: str) -> dict[str, CallLog]:
    """By stream, the main one first."""
    logs = filter(None, map(_read, glob.glob(os.path.join(glob.escape(folder), f"{run}-*.calls"))))
    return {log.stream: log for log in sorted(logs, key=lambda log: log.stream)}


def read_log(folder: str, run: str, stream: str) -> CallLog | None:
    path = _stem(folder, run, stream) + ".calls"
    return _read(path) if os.path.exists(path) else None


def _read(path: str) -> CallLog | None:
    with open(path, encoding="ascii") as file:
        lines = [json.loads(line) for line in file if line.endswith("\n")]  # or it was killed as it wrote
    if not lines:
        return None
    log, folder = CallLog(lines[0]["stream"]), os.path.dirname(path)

    def stored(fields: Any) -> StoredArray | None:
        if not fields:
            return None
        dtype, shape, digest, name, offset = fields
        return StoredArray(dtype, tuple(shape), digest, os.path.join(folder, name), offset)

    def operands(table: dict[str, Any]) -> Operands:
        return {
            name: Operand(stored(array), source and tuple(source), *rest)
            for name, (array, source, *rest) in table.items()
        }

    for line in lines[1:]:
        what, number = line.pop("what"), line.get("number", 0)
        if what == "inputs":
            log.calls.append(LoggedCall(**{**line, "inputs": operands(line["inputs"])}))
            log.events.append(Event(what, log.calls[-1]))
        elif what == "outputs":
            call = log.calls[number]
            call.has_ended, call.outputs, call.error = True, operands(line["operands"]), line["error"]
            call.unpacking = line["unpacking"]
            call.raised_at = line["raised_at"] and tuple(line["raised_at"])
            log.events.append(Event(what, call))
        elif what.endswith("gradients"):
            getattr(log.calls[number], what).update(operands(line["operands"]))
            log.events += [Event(what, log.calls[number], name) for name in line["operands"]]
        elif what == "trial":
            trial = log.calls[number].trial = Trial(**line["trial"])
            trial.compiled, trial.uncompiled = stored(trial.compiled), stored(trial.uncompiled)
        else:
            log.remarks[what] = line["remark"]
    return log


class CallWriter:
    def __init__(self, folder: str, run: str, label: str, first_run: str = "") -> None:
        for number in count(1):  # threads and processes may share a label, and only one can create the file
            self.stream = f"{label} #{number}" if number > 1 else label
            stem = _stem(folder, run, self.stream)
            try:
                self._events = open(f"{stem}.calls", "xb", buffering=0)  # noqa: SIM115
            except FileExistsError:
                continue
            break
        self._arrays = open(f"{stem}.npy", "wb", buffering=0)  # noqa: SIM115
        self._write({"stream": self.stream})
        self._remarked: set[str] = set()
        self.first = read_log(folder, first_run, self.stream) if first_run else None
        self._known = {each.content: each for each in self.first.arrays()} if self.first else {}

    @property
    def stored_bytes(self) -> int:
        return self._arrays.tell()

    def store(self, dtype: str, array: Array) -> StoredArray:
        content = dtype, array.shape, _long_digest(array)
        if content not in self._known:
            self._known[content] = StoredArray(*content, self._arrays.name, self.stored_bytes)
            np.lib.format.write_array(self._arrays, array, allow_pickle=False)
        return self._known[content]

    def begin(self, call: LoggedCall) -> None:
        facts = {name: value for name, value in vars(call).items() if value != _DEFAULTS.get(name, ...)}
        self._write({"what": "inputs", **facts, "inputs": _encoded(call.inputs)})

    def end(self, call: LoggedCall) -> None:
        ending = {"unpacking": call.unpacking, "error": call.error, "raised_at": call.raised_at}
        self._write({"what": "outputs", "number": call.number, "operands": _encoded(call.outputs), **ending})

    def gradient(self, call: LoggedCall, what: str, name: str, operand: Operand) -> None:
        self._write({"what": what, "number": call.number, "operands": _encoded({name: operand})})

    def trial(self, call: LoggedCall, trial: Trial) -> None:
        arrays = {"compiled": _portable(trial.compiled), "uncompiled": _portable(trial.uncompiled)}
        self._write({"what": "trial", "number": call.number, "trial": {**vars(trial), **arrays}})

    def remark(self, topic: str, remark: object = True) -> None:
        """Say something of the run as a whole, once."""
        if topic not in self._remarked:
            self._remarked.add(topic)
            self._write({"what": topic, "remark": remark})

    def _write(self, event: dict[str, Any]) -> None:
        self._events.write(json.dumps(event).encode() + b"\n")


_REQUIRED = ("number", "parent", "key", "kind", "name")
_DEFAULTS = {
    name: each for name, each in vars(LoggedCall(0, 0, "", "read", "")).items() if name not in _REQUIRED
}


def _stem(folder: str, run: str, stream: str) -> str:
    return os.path.join(folder, f"{run}-{zlib.crc32(ascii(stream).encode()):08x}")


def _portable(array: StoredArray | None) -> StoredArray | None:
    return array and array._replace(path=os.path.basename(array.path))


def _encoded(operands: Operands) -> dict[str, Operand]:
    return {name: each._replace(array=_portable(each.array)) for name, each in operands.items()}


def _long_digest(array: Array) -> int:
    """An array is found by its digest, and 32 bits would not tell thousands of one shape apart."""
    flat = np.ascontiguousarray(array).reshape(-1)
    return digest_of(flat[: flat.size // 2]) << 32 | digest_of(flat[flat.size // 2 :])
