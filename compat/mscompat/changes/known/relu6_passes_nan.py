from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.layers import require_cpu


def undo(patch: Patch) -> None:
    from mindspore import nn, ops

    require_cpu()
    current = nn.ReLU6.construct

    def construct(self: Any, x: Any) -> Any:
        return current(self, ops.select(ops.isnan(x), ops.zeros_like(x), x))

    patch.set(nn.ReLU6, "construct", construct)


CHANGE = Change(
    id="relu6-passes-nan",
    title="On the CPU, ReLU6 gives NaN for some of the NaN in its input",
    api=("mindspore.nn.ReLU6", "mindspore.ops.relu6"),
    kind="silent",
    since="2.5.0",
    seen="NaN always became 0. It now stays NaN in the last few elements of a tensor, so whether it "
    "spreads depends on the size.",
    remedy="Look for NaN before the activation.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/activations.py::elementwise[ReLU6]",),
    last_without="2.0.0",
    undo=undo,
    shim_limits="It covers the layer, and not the function or the primitive.",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.relu6 *.ReLU6", "not-finite", "nan"),),
)
