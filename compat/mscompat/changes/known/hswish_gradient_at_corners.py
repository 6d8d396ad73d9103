from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.layers import require_cpu


def undo(patch: Patch) -> None:
    from mindspore import nn, ops

    require_cpu()
    current = nn.HSwish.construct

    def construct(self: Any, input: Any) -> Any:
        output = current(self, input)
        return ops.select(input == 3, input, ops.select(input == -3, ops.stop_gradient(output), output))

    patch.set(nn.HSwish, "construct", construct)


CHANGE = Change(
    id="hswish-gradient-at-corners",
    title="On the CPU, the gradient of HSwish at -3 and 3 is that of its curve",
    api=("mindspore.nn.HSwish", "mindspore.ops.hardswish"),
    kind="silent",
    since="2.7.0",
    seen="At exactly -3 and 3, the gradient was 0 and 1. It is now -0.5 and 1.5. Quantized and "
    "half-precision inputs meet these values most often.",
    remedy="Expect small differences in trained weights.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared=False,
    notes_read="2.6.0 to 2.7.0",
    witnesses=("surface/layers/activations.py::elementwise[HSwish]",),
    undo=undo,
    shim_limits="It covers the layer, and not the function or the primitive.",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.hardswish *.HSwish", "values", "gradient"),),
)
