"""The ways in which a run is changed on purpose: values taken from another run, and nudged weights."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mscompat.trace.inside import tensors
from mscompat.trace.inside.orders import Orders
from mscompat.trace.inside.sketch import Array
from mscompat.trace.inside.weights import SETTING, TRAINABLE, Weight, match

_BLOCK_BYTES = 4096
_RESOLUTION = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-23, "float64": 2**-52}


class Steering:
    def __init__(self, orders: Orders, on_full: Callable[[], None]) -> None:
        self._orders, self._on_full = orders, on_full
        self._anchors = set(orders.anchors)
        self._kept_bytes = 0
        self._noise = np.random.RandomState(orders.nudge_seed)

    def kept_data(self, key: str) -> dict[str, Array] | None:
        """What the first run had at this point, if it is to be replayed. Empty at the end of a pass."""
        return self._take("data", key)

    def keep_data(self, key: str, value: Any, name: str) -> None:
        if "data" in self._orders.keep:
            self._keep(
                "data", key, {path: tensors.read(leaf)[1] for path, leaf in tensors.leaves(value, name)}
            )

    def exchange(self, topic: str, key: int, weights: Sequence[Weight]) -> None:
        if topic == "anchors" and key not in self._anchors:
            return
        weights = [each for each in weights if each.role != SETTING]
        if topic in self._orders.keep:
            self._keep(topic, key, {each.name: tensors.read(each.parameter)[1] for each in weights})
        kept = list((self._take(topic, key) or {}).items())
        ours = [(each.name, tuple(each.parameter.shape)) for each in weights] if kept else []
        for at, other in match(ours, [(name, array.shape) for name, array in kept]).items():
            if weights[at].parameter.size == kept[other][1].size:
                tensors.assign(weights[at].parameter, kept[other][1])

    def nudge(self, next_step: int, weights: Sequence[Weight], *, are_new: bool) -> None:
        """Move weights at random, by a little more than rounding would."""
        if not self._orders.nudge or next_step < self._orders.nudge_from:
            return
        for weight in weights:
            dtype, array = tensors.read(weight.parameter)
            if dtype in _RESOLUTION and (are_new or weight.role == TRAINABLE):
                size = np.copysign(max(abs(self._orders.nudge), _RESOLUTION[dtype]), self._orders.nudge)
                factors = 1 + size * self._noise.uniform(-1, 1, array.shape)
                tensors.assign(weight.parameter, np.asarray(array * factors, array.dtype))

    def _path(self, topic: str, key: object) -> str:
        return os.path.join(self._orders.store, f"{topic}-{key}.npz")

    def _keep(self, topic: str, key: object, arrays: Mapping[str, Array]) -> None:
        arrays = {name: array for name, array in arrays.items() if array.dtype.kind != "O"}
        self._kept_bytes += stored_bytes([array.nbytes for array in arrays.values()])
        if self._kept_bytes <= self._orders.max_store_bytes:
            np.savez(self._path(topic, key), np.array(list(arrays), str), *arrays.values())
        elif topic != "anchors":
            self._on_full()

    def _take(self, topic: str, key: object) -> dict[str, Array] | None:
        if topic not in self._orders.take or not os.path.exists(self._path(topic, key)):
            return None
        with np.load(self._path(topic, key)) as stored:
            return {name: stored[f"arr_{at}"] for at, name in enumerate(stored["arr_0"].tolist(), 1)}


def stored_bytes(sizes: Sequence[int]) -> int:
    """The room on disk, at most, of one file with arrays of these sizes."""
    return 2 * _BLOCK_BYTES + sum(sizes) + 1024 * len(sizes)
