from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample, Use
from ..support.layers import wrap_optimizer_call

_SETTINGS = ("momentum", "learning_rate")


def undo(patch: Patch) -> None:
    from mindspore import Tensor

    in_use: WeakKeyDictionary[Any, dict[int, list[Any]]] = WeakKeyDictionary()

    @wrap_optimizer_call(patch)
    def keeping_memory(original: Callable[..., Any], optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(optimizer, *args, **kwargs)
        compiled_at = optimizer._create_time  # another shim moves it, to have the update compiled again
        if compiled_at not in in_use.get(optimizer, ()):
            # Such a Tensor shares the memory that the compiled update goes on reading.
            in_use[optimizer] = {compiled_at: [Tensor(each) for each in optimizer.get_parameters()]}
        return result


def _is_setting(use: Use) -> bool:
    attribute = use.receiver.made_by()
    return attribute is not None and attribute.name in _SETTINGS


CHANGE = Change(
    id="replaced-setting-reads-freed-memory",
    title="An optimizer reads freed memory once its `momentum` or `learning_rate` has been replaced",
    title_when_gone="An optimizer whose `momentum` or `learning_rate` is replaced keeps the first value, "
    "where it read freed memory",
    api=("mindspore.nn.SGD", "mindspore.nn.Momentum", "mindspore.nn.Optimizer"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    until="2.7.1",
    is_unsteady=True,
    seen="In PyNative mode on the CPU, a warm-up that sets `optimizer.momentum = Tensor(...)`, or calls "
    "`set_data` on it, makes the updates garbage from the second step on. They differ from run to run. "
    "From 2.7.1 they are steady, but still wrong: the optimizer goes on with the value of its first step. "
    "See `replaced-weights-stop-training`.",
    remedy="Write in place with `ops.assign(optimizer.momentum, value)`, which is right on every release.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.0", "2.7.1")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/reported.py::momentum_replaced_between_steps",),
    undo=undo,
    shim_limits="The optimizer keeps the value of its first step, as from 2.7.1. An optimizer that is "
    "called inside `jit` is not reached.",
    no_shim="nobody can want the garbage back",
    scan=(
        Rule(at="nn.SGD nn.Momentum", then="=momentum"),
        Rule(at="nn.SGD nn.Momentum nn.Adam* nn.RMSProp nn.Adagrad nn.Lamb", then="=learning_rate"),
        Rule(_is_setting, at="Parameter.set_data"),
    ),
    scan_samples=(
        ScanSample("nn.SGD(weights).{} = Tensor(0.8)", found="momentum", not_found="note"),
        ScanSample("def warm_up(optimizer): optimizer.momentum = {}", found="Tensor(m)", not_found="0.8"),
        ScanSample("nn.Adam(weights).learning_rate.{}(x)", found="set_data", not_found="asnumpy"),
    ),
)
