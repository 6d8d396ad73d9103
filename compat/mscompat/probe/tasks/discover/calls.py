"""Run generated calls, and describe what each gave. Many processes load this, so it imports little."""

from __future__ import annotations

import base64
import ctypes
import linecache
import os
import sys
import zlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import mindspore
import numpy as np

from mscompat.probe.capture import tensors
from mscompat.probe.marker import case
from mscompat.probe.tasks import Orders
from mscompat.probe.tasks.discover.journal import read_orders, work_through
from mscompat.protocol.events import describe_error

_MAX_ELEMENTS, _MAX_LEAVES, _MAX_MESSAGE_CHARS = 4096, 64, 1500  # that are kept of one result
_LIBC = ctypes.CDLL(None)
_M_PERTURB = -6  # has glibc fill each block that it hands out or takes back


@case(each=Orders())  # type: ignore[untyped-decorator]
def run(path: str) -> int:
    """Each piece of work is code that sets `result`."""
    orders = read_orders(path)
    if len(orders["work"]) > 1:  # or one call's error could surface in the next
        mindspore.set_context(pynative_synchronize=True)
    if disturbance := orders["disturbance"]:
        mindspore.set_seed(disturbance)
        getattr(mindspore, "manual_seed", int)(disturbance)

    def outcome_of(code: str) -> dict[str, Any]:
        if disturbance:
            _soil_free_memory(disturbance)
        try:
            leaves: list[Any] = []
            return {"layout": _layout(_result_of(code), leaves), "leaves": leaves}
        except Exception as error:
            described = describe_error(error)
            return {"error": described["type"], "message": described["message"][:_MAX_MESSAGE_CHARS]}

    return work_through(orders, outcome_of)


def _result_of(code: str) -> Any:
    # The compiler reads a function's source, looks its globals up in its module, and caches it by its place.
    module = ModuleType(f"call_{zlib.crc32(code.encode()):08x}")
    path, names = f"{module.__name__}.py", vars(module)
    names.update({name: vars(mindspore).get(name) for name in ("mint", "nn", "ops")}, ms=mindspore, np=np)
    if "@ms.jit" in code:
        names["__file__"] = path = os.path.abspath(path)
        linecache.cache[path] = len(code), None, code.splitlines(keepends=True), path
        sys.modules[module.__name__] = module
    exec(compile(code, path, "exec"), names)
    return names["result"]


def _layout(value: Any, leaves: list[Any]) -> str:
    """How a result is built, as in "(Tensor, int)". Its numbers are added to `leaves`."""
    if isinstance(value, (tuple, list)):
        inside = ", ".join(_layout(each, leaves) for each in value[:_MAX_LEAVES])
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if isinstance(value, (mindspore.COOTensor, mindspore.CSRTensor)):
        return f"sparse {_layout((value.indices, value.values), leaves)}"
    if value is None or isinstance(value, (str, bytes, mindspore.Type)):
        return ascii(value if value is None or isinstance(value, bytes) else str(value))[:_MAX_MESSAGE_CHARS]
    is_number = isinstance(value, (int, float, complex))
    if not (is_number or tensors.is_tensor(value) or isinstance(value, (np.ndarray, np.generic))):
        return "object"
    dtype, array = tensors.read(value)
    if array.dtype.kind not in "biufc":
        return "object"
    leaves.append((dtype, array.shape, base64.b64encode(array.flat[:_MAX_ELEMENTS].tobytes()).decode()))
    return "Tensor" if tensors.is_tensor(value) else type(value).__name__ if is_number else "array"


def _soil_free_memory(number: int) -> None:
    """Leave other numbers in MindSpore's pool and in the heap, so that whatever reads them is unsteady."""

    def blocks() -> Iterator[Any]:
        generator = np.random.default_rng(number)  # equal numbers would cancel in a difference
        for size in (*[128] * 6, 1 << 14):
            values = generator.uniform(-1e4, 1e4, size).astype(np.float32)
            yield mindspore.ops.neg(mindspore.Tensor(values))

    list(blocks())[-1].asnumpy()
    _LIBC.mallopt(_M_PERTURB, 0x40 + number)  # not before the pool is there, as it would fill all of that
