"""The common operators that `speed` times, at sizes from ResNet, MobileNet and a small transformer.

All run in one process, since on a device each new process must import MindSpore again. Each lap is one call.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mindspore as ms
import numpy as np
from mindspore import nn, ops
from numpy.lib.stride_tricks import sliding_window_view

from mscompat.probe.tasks.workloads import Laps, as_workload, require
from mscompat.protocol.events import error_line

_IMAGES, _TOKENS = (8, 64, 56, 56), (16, 128, 512)
_TOLERANCE = 0.02  # of the whole result's size; a device may compute in half precision
_STEP = 1e-6
_WORDS = np.random.RandomState(0).randint(0, 8000, _TOKENS[:2]).astype(np.int32)


class _Applying(nn.Cell):  # type: ignore[misc]
    def __init__(self, operator: Any, *constants: Any) -> None:
        super().__init__()
        self.operator, self.constants = operator, constants

    def construct(self, *inputs: Any) -> Any:
        return self.operator(*(inputs + self.constants))


class _TimedOperator(NamedTuple):
    make: Callable[[], Any]
    shapes: Sequence[tuple[int, ...]]  # of its inputs, which all get a gradient
    in_numpy: Callable[..., Any]
    least: float = -1.0  # its inputs lie between this and two more


def _windows(x: Any, size: int) -> Any:
    """Each pixel's neighbourhood, as two more axes."""
    return sliding_window_view(np.pad(x, [(0, 0)] * 2 + [(size // 2,) * 2] * 2), (size, size), (2, 3))


def _convolved(x: Any, kernel: Any) -> Any:
    return np.einsum("nchwij,ocij->nohw", _windows(x, kernel.shape[-1]), kernel, optimize=True)


def _normalised(x: Any, axes: Any) -> Any:
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-5)


# `OPERATORS` in features/speed/metrics.py has the same names.
_OPERATORS = {
    "conv 3x3": _TimedOperator(
        lambda: _Applying(ops.Conv2D(32, 3, pad_mode="same")), [(8, 32, 32, 32), (32, 32, 3, 3)], _convolved
    ),
    "conv 1x1": _TimedOperator(
        lambda: _Applying(ops.Conv2D(64, 1)), [(8, 256, 14, 14), (64, 256, 1, 1)], _convolved
    ),
    "depthwise conv": _TimedOperator(
        lambda: _Applying(ops.Conv2D(96, 3, pad_mode="same", group=96)),
        [(8, 96, 28, 28), (96, 1, 3, 3)],
        lambda x, kernel: np.einsum("nchwij,cij->nchw", _windows(x, 3), kernel[:, 0]),
    ),
    "matmul": _TimedOperator(lambda: _Applying(ops.MatMul()), [(256, 512), (512, 2048)], np.matmul),
    "batch matmul": _TimedOperator(
        lambda: _Applying(ops.BatchMatMul()), [(64, 128, 64), (64, 64, 128)], np.matmul
    ),
    "batch norm": _TimedOperator(
        lambda: _Applying(nn.BatchNorm2d(64)).set_train(), [_IMAGES], lambda x: _normalised(x, (0, 2, 3))
    ),
    "layer norm": _TimedOperator(
        lambda: _Applying(nn.LayerNorm((512,), epsilon=1e-5)), [_TOKENS], lambda x: _normalised(x, -1)
    ),
    "max pool": _TimedOperator(
        lambda: _Applying(ops.MaxPool(2, 2)), [_IMAGES], lambda x: x.reshape(8, 64, 28, 2, 28, 2).max((3, 5))
    ),
    "softmax": _TimedOperator(
        lambda: _Applying(ops.Softmax()), [(64, 128, 128)], lambda x: np.exp(x) / np.exp(x).sum(-1)[..., None]
    ),
    "relu": _TimedOperator(lambda: _Applying(ops.ReLU()), [_IMAGES], lambda x: np.maximum(x, 0)),
    "gelu": _TimedOperator(
        lambda: _Applying(ops.GeLU()),
        [_TOKENS],
        lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x * x * x))),
    ),
    "add": _TimedOperator(lambda: _Applying(ops.Add()), [_TOKENS, (512,)], np.add),
    "power": _TimedOperator(lambda: _Applying(ops.Pow()), [_TOKENS, _TOKENS], np.power, least=0.5),
    "mean": _TimedOperator(lambda: _Applying(ops.ReduceMean(), (2, 3)), [_IMAGES], lambda x: x.mean((2, 3))),
    "transpose": _TimedOperator(
        lambda: _Applying(ops.Transpose(), (0, 2, 1, 3)), [(16, 128, 8, 64)], lambda x: x.swapaxes(1, 2)
    ),
    "embedding": _TimedOperator(
        lambda: _Applying(ops.Gather(), ms.Tensor(_WORDS), 0), [(8000, 512)], lambda table: table[_WORDS]
    ),
}


@as_workload
def operators(job: dict[str, Any]) -> str:
    """`parts` are such as "relu backward". Gives the CPU time of each lap, and why any part has failed."""
    laps = Laps(job)
    ms.set_context(pynative_synchronize=True)  # as for the training
    calls: dict[str, Callable[[], object]] = {}
    failures = {}
    for part in job["parts"]:
        try:
            calls[part] = _warmed_up(*part.rsplit(" ", 1), is_checked=job["is_first"])
        except Exception as error:  # the others can still be timed
            failures[part] = error_line(error)
    while not laps.cpu_marks:
        laps.end_one()
    for lap in range(job["laps"]):
        if call := calls.get(job["parts"][lap % len(job["parts"])]):
            call()
        laps.end_one()
    return json.dumps({"cpu": np.diff(laps.cpu_marks).tolist(), "failures": failures})


def _warmed_up(name: str, direction: str, *, is_checked: bool) -> Callable[[], object]:
    operator, generator = _OPERATORS[name], np.random.default_rng(0)
    arrays = [generator.random(shape, np.float32) * 2 + operator.least for shape in operator.shapes]
    function, inputs = operator.make(), list(map(ms.Tensor, arrays))
    if direction == "backward":
        slope = generator.random(function(*inputs).shape, np.float32)
        function = ops.GradOperation(get_all=True, sens_param=True)(function)
        inputs.append(ms.Tensor(slope))

    def call() -> list[Any]:
        """To read the results waits for a device, and makes a view, such as a transpose, do its work."""
        results = function(*inputs)
        return [each.asnumpy() for each in (results if direction == "backward" else [results])]

    results = call()
    if is_checked and direction == "forward":
        _check(results[0], operator.in_numpy(*arrays), "it gave wrong results")
    elif is_checked:
        _check_gradients(operator.in_numpy, arrays, slope, results)
    return call


def _check_gradients(
    in_numpy: Callable[..., Any], inputs: list[Any], slope: Any, gradients: list[Any]
) -> None:
    """Along one direction. It partly follows the gradients, so that their terms do not cancel."""
    generator = np.random.default_rng(1)
    steps = [np.sign(each) + generator.uniform(-1, 1, each.shape) for each in gradients]
    ahead, behind = (in_numpy(*(x + by * step for x, step in zip(inputs, steps))) for by in (_STEP, -_STEP))
    given = sum((gradient * step).sum() for gradient, step in zip(gradients, steps))
    _check(given, ((ahead - behind) * slope).sum() / (2 * _STEP), "it gave wrong gradients")


def _check(given: Any, expected: Any, otherwise: str) -> None:
    require(given.shape == expected.shape, otherwise)
    require(np.square(given - expected).sum() <= _TOLERANCE**2 * np.square(expected).sum(), otherwise)
