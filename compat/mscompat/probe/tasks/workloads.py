"""The work that `speed` and `nightly` time. Each checks its own result, so doing nothing is not fast.

A workload warms up and then runs in short laps, each when the controller gives it the turn. Users' baselines
were timed with this code: if you change the work, change `WORK_VERSION` in features/speed/calibration.py.
"""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import mindspore as ms
import mindspore.dataset as ds
import numpy as np
from mindspore import nn
from mindspore.dataset import vision

from mscompat.probe.marker import case

_PREFETCH = 2  # short queues, so that a lap does its own work and not the next one's
_ROWS, _BATCH = 96, 16
_WARM_UP_LAPS = 2
_RATE, _MOMENTUM = 0.01, 0.9


class _AnyRow(dict[str, object]):
    """A table in which the key of a row is its value, as JSON: this is how the controller passes a job."""

    def __missing__(self, key: str) -> object:
        return json.loads(key)


def as_workload(workload: Callable[[dict[str, Any]], str]) -> Any:
    return case(workload, each=_AnyRow())


class Laps:
    """Counts the laps. After each, it tells the controller over a socket and waits for its next turn."""

    def __init__(self, job: dict[str, Any]) -> None:
        self._job = job
        self.total: int = _WARM_UP_LAPS + job["laps"]
        self.done = 0
        self._controller = socket.socket(socket.AF_UNIX)
        self.cpu_marks: list[float] = []
        _pin_to(job["warm_up_core"])
        ds.config.set_prefetch_size(_PREFETCH)

    def end_one(self) -> None:
        self.done += 1
        if self.done == _WARM_UP_LAPS:
            _pin_to(self._job["core"])
            self._controller.connect(self._job["address"])
        if self.done >= _WARM_UP_LAPS:
            self._controller.sendall(b".")
            require(self._controller.recv(1), "the controller has gone")
            self.cpu_marks.append(time.process_time())

    def report(self, units_a_lap: int) -> str:
        """The CPU time and the peak memory, as JSON. The controller measures wall time itself."""
        require(self.done == self.total, f"it ran {self.done} of {self.total} laps")
        with open("/proc/self/status", encoding="ascii", errors="replace") as status:
            fields = {words[0]: words[1] for words in map(str.split, status) if len(words) > 1}
        # Unlike ru_maxrss, VmHWM starts anew in a fork. Pages of files follow the page cache, not MindSpore.
        kilobytes = int(fields["VmHWM:"]) - int(fields["RssFile:"])
        cpu = self.cpu_marks[-1] - self.cpu_marks[0]
        return json.dumps({"units": units_a_lap * self._job["laps"], "cpu": cpu, "kilobytes": kilobytes})


@as_workload
def pipeline(job: dict[str, Any]) -> str:
    """Images through a generator, transforms in C++ and in Python, and batching. A lap is an epoch."""
    laps = Laps(job)
    images = np.random.RandomState(0).randint(0, 256, (_ROWS, 32, 32, 3)).astype(np.uint8)
    padded = np.pad(images, ((0, 0), (8, 8), (8, 8), (0, 0)))
    expected = (padded.transpose(0, 3, 1, 2).astype(np.float32) - 128) / 64
    transforms = [vision.Pad(8), vision.Normalize([128.0] * 3, [64.0] * 3), vision.HWC2CHW()]
    data = (
        ds.GeneratorDataset(list(zip(images, np.arange(_ROWS))), ["x", "y"], shuffle=False)
        .map(transforms, "x", num_parallel_workers=2)
        .map(lambda label: label + 1, "y", num_parallel_workers=1)
        .batch(_BATCH, num_parallel_workers=1)
    )
    batches = data.create_tuple_iterator(num_epochs=laps.total + 1, output_numpy=True)
    for _ in range(laps.total):
        step = 16 if laps.done else 1  # timed laps look at a few pixels of each image
        row = 0
        for x, y in batches:
            wanted = expected[row : row + _BATCH, :, ::step, ::step]
            require(np.array_equal(x[:, :, ::step, ::step], wanted), "the pipeline gave wrong images")
            require(y.tolist() == list(range(row + 1, row + _BATCH + 1)), "the pipeline gave wrong labels")
            row += _BATCH
        require(row == _ROWS, f"the pipeline gave {row} of {_ROWS} rows")
        laps.end_one()
    return laps.report(_ROWS)


@as_workload
def training(job: dict[str, Any]) -> str:
    """`Model.train` on two dense layers, with momentum. A lap is a few steps."""
    laps = Laps(job)
    # PyNative's queues spin while they wait for each other, so on one core they would time the scheduler.
    ms.set_context(pynative_synchronize=True)
    steps_a_lap = 10 if ms.get_context("mode") == ms.GRAPH_MODE else 2
    generator = np.random.RandomState(0)
    x, y = (generator.randn(32, width).astype(np.float32) for width in (64, 10))
    first, second = (
        generator.uniform(-0.2, 0.2, shape).astype(np.float32) for shape in ((128, 64), (10, 128))
    )
    expected = _losses(x, y, [first, second], laps.total * steps_a_lap)
    layers = [nn.Dense(*each.shape[::-1], ms.Tensor(each), has_bias=False) for each in (first, second)]
    net = nn.SequentialCell(layers[0], nn.ReLU(), layers[1])
    losses = []

    def end_step(run_context: Any) -> None:
        losses.append(float(run_context.original_args().net_outputs.asnumpy()))
        if len(losses) % steps_a_lap == 0:
            laps.end_one()

    model = ms.train.Model(net, nn.MSELoss(), nn.Momentum(net.trainable_params(), _RATE, _MOMENTUM))
    data = ds.GeneratorDataset([(x, y)] * len(expected), ["x", "y"], shuffle=False)
    callback = ms.train.LambdaCallback(on_train_step_end=end_step)
    model.train(1, data, callbacks=[callback], dataset_sink_mode=False)
    require(len(losses) == len(expected), f"training took {len(losses)} of {len(expected)} steps")
    require(np.allclose(losses, expected, rtol=0.02, atol=0.005), "training gave wrong losses")
    return laps.report(steps_a_lap)


def _losses(x: Any, y: Any, weights: list[Any], steps: int) -> list[float]:
    """The losses that the training must give, worked out in NumPy."""
    velocities: list[Any] = [0.0, 0.0]
    losses = []
    for _ in range(steps):
        hidden = np.maximum(x @ weights[0].T, 0)
        error = hidden @ weights[1].T - y
        losses.append(float(np.mean(error**2)))
        slope = 2 * error / error.size
        gradients = [((slope @ weights[1]) * (hidden > 0)).T @ x, slope.T @ hidden]
        velocities = [_MOMENTUM * old + new for old, new in zip(velocities, gradients)]
        weights = [weight - _RATE * velocity for weight, velocity in zip(weights, velocities)]
    return losses


def _pin_to(core: int) -> None:
    """Pin the process to a core. Affinity belongs to a thread, and MindSpore has already started many."""
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), [core])


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)
