"""The callbacks that connect training to MindIO's controller."""

import os
import re
from typing import Any

from ... import context
from ..._ascend import ascend_in_use
from ..._gates import not_modelled
from ...communication import get_rank
from .._checks import at_least
from ._callback import Callback, RunContext


def _switched_on() -> set[str]:
    names = set(re.findall(r"([A-Z]+):[12]", os.environ.get("MS_ENABLE_TFT", "")))
    if others := names - {"TTP", "UCE"}:
        not_modelled(f"{min(others)} in MS_ENABLE_TFT")
    return names


def asks_for_retries() -> bool:
    return "UCE" in _switched_on()


class FaultTolerance(Callback):
    tft: Any  # the controller


class TFTRegister(FaultTolerance):
    def __init__(self, ctrl_rank_id: int, ctrl_ip: str, ctrl_port: int, ckpt_save_path: str) -> None:
        if not _switched_on():
            raise ValueError("TFTRegister needs TTP:1 or UCE:1 in MS_ENABLE_TFT.")
        device = ascend_in_use()
        if not device or context.get_context("mode") != context.GRAPH_MODE:
            raise ValueError("TFTRegister needs Ascend and graph mode.")
        at_least("ctrl_port", ctrl_port, 0)
        get_rank()  # MindSpore needs communication to have been set up
        self.tft, self.ckpt_save_path = device.controller, ckpt_save_path

    def on_train_begin(self, run_context: RunContext) -> None:
        if run_context.original_args().get("sink_size", 0) > 1:
            raise ValueError("Fault tolerance needs a sink_size of at most 1.")


class TrainFaultTolerance(FaultTolerance):
    """Modelled as the base of a class that brings its own controller."""

    def __init__(self, ckpt_save_path: str | None = None, **kwargs: Any) -> None:
        not_modelled("the set-up of TrainFaultTolerance")

    @classmethod
    def get_optimizer_wrapper(cls, origin_opt_cls: type) -> type:
        not_modelled("TrainFaultTolerance.get_optimizer_wrapper")
