"""Change a run on purpose: nudge its numbers, or give it the values that another run kept.

A nudge is a little larger than a rounding error. It shows how far rounding can move each result.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mscompat.probe.capture import tensors
from mscompat.probe.capture.weights import SETTING, TRAINABLE, Weight, match
from mscompat.probe.capture.writer import Writer, file_stem
from mscompat.probe.importing import wrap
from mscompat.protocol.job import CaptureOptions
from mscompat.protocol.sketch import Array

NUDGE = 1e-6  # relative: a few units in the last place of a float32
CONTROL = 1e-30  # does all that a nudge does, but moves no number
RESOLUTION = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-23, "float64": 2**-52}
_EXACT_BITS = {"float16": 6, "bfloat16": 4}  # and 11 for the rest
_nudges_inputs = threading.Event()
_nudged_before: set[int] = set()  # the hashes of the arrays that nudges gave in this process
_BLOCK_BYTES = 4096


def nudged(array: Array, dtype: str, size: float, seed: int) -> Array:
    """Equal numbers stay equal, and those such as 2.5 stay as they are.

    Rounding breaks no ties and moves no such number, so it cannot excuse a change in how they are treated.
    """
    if abs(size) <= CONTROL:
        return array
    size = np.copysign(max(abs(size), RESOLUTION.get(dtype, 0)), size)
    flat = array.reshape(-1)
    with np.errstate(all="ignore"):
        # The direction comes from a hash of the number itself, which is why equal numbers stay equal.
        mixed = flat.astype(np.float32).view(np.uint32) ^ np.uint32(seed * 0x9E3779B1 % 2**32)
        for factor in (0x85EBCA6B, 0xC2B2AE35):
            mixed = (mixed ^ (mixed >> np.uint32(15))) * np.uint32(factor)
        leading = np.ldexp(np.frexp(flat)[0], _EXACT_BITS.get(dtype, 11))
        is_exact = (leading == np.floor(leading)) | (flat == np.floor(flat))
        moved = flat * (1 + size * (mixed / 2**31 - 1))
    return np.where(is_exact, flat, moved).astype(array.dtype).reshape(array.shape)


def nudged_once(array: Array, dtype: str, size: float, seed: int) -> Array:
    """Leave an array that a nudge gave, as when a nudged tensor becomes a weight.

    A second nudge would take its direction from the nudged number. The two runs of a pair would then not be
    opposite, and both might stay on one side of a threshold.
    """
    if hash(array.tobytes()) in _nudged_before:
        return array
    result = nudged(array, dtype, size, seed)
    with np.errstate(all="ignore"):
        in_tensor = result.astype(np.float16 if dtype == "float16" else np.float32, copy=False)
    _nudged_before.update(hash(each.tobytes()) for each in (result, in_tensor))
    return result


def nudge_inputs(mindspore: Any, options: CaptureOptions) -> None:
    """Nudge the floats that tensors are made from, once the step `nudge_from` is near."""
    if options.nudge_from <= 1:
        _nudges_inputs.set()

    def moved(data: Any, wanted: object = None) -> Any:
        if not _nudges_inputs.is_set():
            return data
        is_plain = type(data) in (float, list, tuple)
        if not (is_plain or isinstance(data, (np.ndarray, np.floating))) or _holds_tensors(data):
            return data
        array = np.asarray(data)
        if array.dtype.kind != "f":
            return data
        # A nudge must show in the coarser of the two types, or it is rounded away.
        dtype = max(str(array.dtype), str(wanted).lower(), key=lambda each: RESOLUTION.get(each, 0))
        result = nudged_once(array, dtype, options.nudge, options.nudge_seed)
        return result.tolist() if is_plain else result

    def make(original: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        owner, given = arguments[:skipped], arguments[skipped:]
        if given:
            given = (moved(given[0], given[1] if given[1:] else keywords.get("dtype")), *given[1:])
        return original(*owner, *given, **keywords)

    # From 2.6 the constructor is native, and has a function in Python check its arguments.
    module = sys.modules["mindspore.common.tensor"]
    skipped = 1 if "__init__" in vars(mindspore.Tensor) else 0
    (wrap(mindspore.Tensor, "__init__") if skipped else wrap(module, "_init"))(make)
    from_numpy = mindspore.Tensor.from_numpy
    mindspore.Tensor.from_numpy = staticmethod(lambda array: from_numpy(moved(array)))


def _holds_tensors(data: Any) -> bool:
    while type(data) in (list, tuple) and data:
        data = data[0]
    return tensors.is_tensor(data)


class Steering:
    def __init__(self, options: CaptureOptions, writer: Writer, on_full: Callable[[], None]) -> None:
        self._options, self._writer, self._on_full = options, writer, on_full
        self._anchors = set(options.anchors)
        self._kept_bytes = 0

    def kept_data(self, key: str) -> dict[str, Array] | None:
        """What the first run had at this point, if it is to be replayed. Empty at the end of a pass."""
        return self._take("data", key)

    def keep_data(self, key: str, value: Any) -> None:
        if "data" in self._options.keep:
            self._keep("data", key, {path: tensors.read(leaf)[1] for path, leaf in tensors.leaves(value, "")})

    def exchange(self, topic: str, key: int, weights: Sequence[Weight]) -> bool:
        """Keep these weights for another run, or take those that one kept. Says whether it took any."""
        is_wanted = topic in self._options.keep or topic in self._options.take
        if not is_wanted or (topic == "anchors" and self._anchors and key not in self._anchors):
            return False
        weights = [each for each in weights if each.role != SETTING]
        if topic in self._options.keep:
            self._keep(topic, key, {each.name: tensors.read(each.parameter)[1] for each in weights})
        kept = list((self._take(topic, key) or {}).items())
        ours = [(each.name, tuple(each.parameter.shape)) for each in weights] if kept else []
        for at, other in match(ours, [(name, array.shape) for name, array in kept]).items():
            if weights[at].parameter.size == kept[other][1].size:
                tensors.assign(weights[at].parameter, kept[other][1])
        return bool(kept)

    def nudge(self, next_step: int, weights: Sequence[Weight], *, are_new: bool) -> bool:
        """Move weights by a little more than rounding would. Says whether this run does so here."""
        if next_step + 1 >= self._options.nudge_from:  # a batch may be read before the step before it ends
            _nudges_inputs.set()
        if not self._options.nudge or next_step < self._options.nudge_from:
            return False
        for weight in weights:
            dtype, array = tensors.read(weight.parameter)
            if "float" in dtype and (are_new or weight.role == TRAINABLE):
                seed = self._options.nudge_seed + (next_step << 8)
                tensors.assign(weight.parameter, nudged_once(array, dtype, self._options.nudge, seed))
        return True

    def _path(self, topic: str, key: object) -> str:
        return os.path.join(self._options.store, f"{topic}-{file_stem(self._writer.stream)}-{key}.npz")

    def _keep(self, topic: str, key: object, arrays: Mapping[str, Array]) -> None:
        arrays = {name: array for name, array in arrays.items() if array.dtype.kind != "O"}
        self._kept_bytes += stored_bytes([array.nbytes for array in arrays.values()])
        if self._kept_bytes <= self._options.max_store_bytes:
            np.savez(self._path(topic, key), np.array(list(arrays), str), *arrays.values())
        elif topic != "anchors":
            self._on_full()

    def _take(self, topic: str, key: object) -> dict[str, Array] | None:
        if topic not in self._options.take or not os.path.exists(self._path(topic, key)):
            return None
        with np.load(self._path(topic, key)) as stored:
            return {name: stored[f"arr_{at}"] for at, name in enumerate(stored["arr_0"].tolist(), 1)}


def stored_bytes(sizes: Sequence[int]) -> int:
    """The room on disk, at most, of one file with arrays of these sizes."""
    return 2 * _BLOCK_BYTES + sum(sizes) + 1024 * len(sizes)
