"""Plants faults in a real MindSpore as it is imported. Put this folder on a target's PYTHONPATH.

PLANTED_FAULTS names some of `FAULTS`; PLANTED_SIZE is their size, by default 0.3 for 30%.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from importlib.machinery import PathFinder
from typing import Any

SIZE = float(os.environ.get("PLANTED_SIZE", "0.3"))


def _work(seconds: float) -> None:
    until = time.process_time() + seconds  # with what other threads spend on spinning meanwhile
    while time.process_time() < until:
        sum(range(200))


def _delayed(method: Callable[..., Any], delay: Callable[[float], None]) -> Callable[..., Any]:
    """Each call first adds its share of all the CPU time that the process has used since the last one."""

    def delayed(self: Any, *arguments: Any, **keywords: Any) -> Any:
        now = time.process_time()
        delay(SIZE * (now - vars(self).get("planted_mark", now)))
        vars(self)["planted_mark"] = time.process_time()
        return method(self, *arguments, **keywords)

    return delayed


def _slow_pipeline(ms: Any) -> None:
    """Once an epoch: a delay at each batch fills the queues, which costs more than the size asked for."""
    iterator = ms.dataset.engine.iterators.Iterator
    plain, slow = iterator.__iter__, _delayed(iterator.__iter__, _work)
    iterator.__iter__ = lambda self: (slow if self._output_numpy else plain)(self)  # a Model takes tensors


def _slow_step(ms: Any, delay: Callable[[float], None] = _work) -> None:
    ms.nn.TrainOneStepCell.__call__ = _delayed(ms.nn.TrainOneStepCell.__call__, delay)


def _hungry_training(ms: Any) -> None:
    plain = ms.train.Model.train

    def train(*arguments: Any, **keywords: Any) -> None:
        with open("/proc/self/statm") as sizes:
            _, resident, shared, *_ = map(int, sizes.read().split())
        ballast = b"x" * int(SIZE * (resident - shared) * os.sysconf("SC_PAGE_SIZE"))
        plain(*arguments, **keywords)
        del ballast  # so that only the peak shows it

    ms.train.Model.train = train


def _idle(ms: Any) -> None:
    """Fast, by doing less: a pipeline drops rows, an optimizer does not update, and ReLU only copies."""
    ms.dataset.Dataset.batch = lambda self, size, batch=ms.dataset.Dataset.batch, **_: batch(self, size).take(
        1
    )
    ms.nn.Momentum.__call__ = lambda self, gradients: True
    ms.ops.ReLU.__call__ = lambda self, x: x * 1


FAULTS: dict[str, Callable[[Any], None]] = {
    "pipeline": _slow_pipeline,
    "step": _slow_step,
    "waiting": lambda ms: _slow_step(ms, time.sleep),
    "memory": _hungry_training,
    "idle": _idle,
}


class _Planter:
    @staticmethod
    def find_spec(name: str, *_: object) -> Any:
        spec: Any = PathFinder.find_spec(name) if name == "mindspore" else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_plant(module: Any) -> None:
                execute(module)
                for fault in os.environ["PLANTED_FAULTS"].split():
                    FAULTS[fault](module)

            spec.loader.exec_module = execute_and_plant
        return spec


sys.meta_path.insert(0, _Planter)
