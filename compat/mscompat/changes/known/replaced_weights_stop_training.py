from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Place, Rule, ScanSample
from ..support.layers import wrap_optimizer_call


def undo(patch: Patch) -> None:
    from mindspore import Parameter

    replaced: set[int] = set()

    @patch.wrap(Parameter, "_update_tensor_data")
    def noted(original: Callable[..., Any], parameter: Any, data: Any) -> Any:
        replaced.add(id(parameter))
        return original(parameter, data)

    @wrap_optimizer_call(patch)
    def compiled_again(original: Callable[..., Any], optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        own = {id(each) for each in (*optimizer.parameters, *optimizer.get_parameters())} if replaced else ()
        if replaced.intersection(own):
            replaced.difference_update(own)
            optimizer._create_time = time.time_ns()  # part of the key of its compiled update
        return original(optimizer, *args, **kwargs)


def _is_while_training(place: Place) -> bool:
    hooks = ("step_end", "step_begin", "epoch_end", "epoch_begin")
    return place.function.endswith(hooks) or place.function == "construct"


CHANGE = Change(
    id="replaced-weights-stop-training",
    title="A weight that `set_data` or a checkpoint replaces after the first step is no longer updated",
    api=("mindspore.Parameter.set_data", "mindspore.load_param_into_net"),
    kind="silent",
    since="2.5.0",
    last_without="2.0.0",
    seen="In PyNative mode on the CPU, the optimizer goes on updating the weight's old memory, so the weight "
    "keeps the value that it was given. This meets weight clipping, a swap with averaged weights, and a "
    "return to the best checkpoint. Before, training went on from the new value.",
    remedy="Write in place with `ops.assign(parameter, value)`, or make a new optimizer afterwards.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/train/parameters.py::replaced_between_steps",),
    undo=undo,
    shim_limits="the optimizer is compiled again after each replacement, which is slow if that is every "
    "step. An optimizer that is called inside `jit` is not reached",
    scan=(Rule(where=_is_while_training),),
    scan_samples=(
        ScanSample(
            "class Mine(train.Callback):\n  def {}(self, context): ms.load_param_into_net(a, b)",
            found="on_train_epoch_end",
            not_found="on_train_begin",
        ),
    ),
)
