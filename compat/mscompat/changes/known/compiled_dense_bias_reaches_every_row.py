from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..support.layers import require_cpu


def port(patch: Patch) -> None:
    from mindspore import nn, ops

    require_cpu()

    @patch.wrap(nn.Dense, "__init__")
    def with_plain_addition(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if self.has_bias:
            self.bias_add = ops.Add()  # the fault needs a BiasAdd that follows a MatMul


CHANGE = Change(
    id="compiled-dense-bias-reaches-every-row",
    title="In compiled code, a narrow Dense adds its bias once to every row",
    api=("mindspore.nn.Dense", "mindspore.ops.BiasAdd"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="On a CPU with AVX-512 and several cores, 2.0.0 gave wrong values in the last rows of some batches. "
    "With two cores, 5 outputs and a batch of 32, row 30 got the bias twice and row 31 did not get it. This "
    "was seen in Float32 with 1 to 5 outputs, in graph mode and under `jit`.",
    remedy="The new results are right. Record your baselines again, or run 2.0.0 with "
    "`DNNL_MAX_CPU_ISA=AVX2`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(),
    no_witness="the fault depends on the processor, and a golden must hold on any machine",
    port=port,
    shim_limits="It mends `nn.Dense`, but not a `BiasAdd` that your own code puts after a `MatMul`.",
    no_shim="the old results were wrong, and depended on the machine",
    no_scan="it depends on the processor and on the size of the batch",
)
