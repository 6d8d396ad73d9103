from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.layers import require_cpu


def undo(patch: Patch) -> None:
    from mindspore import float32, nn, ops

    require_cpu()
    current = nn.LayerNorm.construct

    def construct(self: Any, input_x: Any) -> Any:
        output = current(self, input_x)
        if output.dtype != float32:
            return output
        normalize = ops.LayerNorm(self.begin_norm_axis, self.begin_params_axis, 1e-12)
        for_gradient = normalize(input_x, self.gamma.astype(float32), self.beta.astype(float32))[0]
        return ops.stop_gradient(output) + (for_gradient - ops.stop_gradient(for_gradient))

    patch.set(nn.LayerNorm, "construct", construct)


CHANGE = Change(
    id="layernorm-gradient-uses-epsilon",
    title="On the CPU, the gradient of LayerNorm uses the layer's `epsilon`, not 1e-12",
    api=(
        "mindspore.nn.LayerNorm",
        "mindspore.nn.TransformerEncoderLayer",
        "mindspore.nn.TransformerDecoderLayer",
    ),
    kind="silent",
    since="2.5.0",
    seen="Outputs are the same, and gradients are now right. They differ by about `epsilon` over the "
    "variance of a row: little for most, and 3,000 times for a constant row, such as padding, with the "
    "1e-5 of the Transformer layers.",
    remedy="Expect other trained weights, most of all with padded sequences.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/normalizing.py::layer_norm_with_a_large_epsilon",),
    last_without="2.0.0",
    undo=undo,
    shim_limits="It covers the layer on Float32, and not the primitive. Each row is normalized twice.",
    scan=(Rule(is_broad=True),),
    scan_samples=(ScanSample("nn.{}([2])", found="LayerNorm", not_found="ReLU"),),
    calls=(CallRule("*.LayerNorm nn.Transformer*", "values not-finite", "gradient"),),
)
