"""Set a script's process up for tracing, before the script begins. NumPy must not be imported yet."""

from __future__ import annotations

import importlib
import json
import random
from types import ModuleType
from typing import Any

from mscompat.probe.script_hooks import after_import
from mscompat.trace.inside.orders import Orders


def start(job: dict[str, Any]) -> None:
    with open(job["trace"], encoding="utf-8") as stream:
        orders = Orders(**json.load(stream))
    if orders.seed is not None:
        _seed(orders.seed)
    if orders.no_dropout:
        after_import("mindspore", _bypass_dropout)

    def hook(mindspore: ModuleType) -> None:
        importlib.import_module("mscompat.trace.inside.hooks").install(mindspore, orders, job)

    if orders.records:
        after_import("mindspore", hook)


def _bypass_dropout(mindspore: ModuleType) -> None:
    for name, layer in vars(mindspore.nn.layer.basic).items():
        if name.startswith("Dropout") and isinstance(layer, type):
            setattr(layer, "construct", _unchanged)  # noqa: B010


def _unchanged(self: Any, x: Any) -> Any:
    return x


def _seed(seed: int) -> None:
    """Each generator is seeded as it is imported, so that a seed which the script sets itself wins."""

    def seed_numpy(numpy_random: Any) -> None:
        numpy_random.seed(seed)
        numpy_random.bit_generator.randbits = random.Random(seed).getrandbits  # for `default_rng()`

    def seed_mindspore(mindspore: Any) -> None:
        numpy_random = importlib.import_module("numpy.random")
        state = numpy_random.get_state()
        mindspore.set_seed(seed)
        numpy_random.set_state(state)
        if hasattr(mindspore, "manual_seed"):
            mindspore.manual_seed(seed)

    random.seed(seed)
    after_import("numpy.random", seed_numpy)
    after_import("mindspore", seed_mindspore)
