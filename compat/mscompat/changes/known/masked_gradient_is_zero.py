from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import NOT_COMPILED, type_name


def undo(patch: Patch) -> None:
    from mindspore import Tensor, ops

    plain = partial(ops.MaskedFill.__call__, ops.MaskedFill())

    def leaking(output: Any, values: Any, mask: Any) -> Any:
        """Adds zeros whose gradient, where it masks, is 0 times the one that arrives."""
        if "float" not in type_name(values):
            return output
        zero = Tensor(0, values.dtype)
        finite = plain(values, ops.logical_not(ops.isfinite(values)), zero)
        return output + plain(finite * zero, ops.logical_not(mask), zero)

    @patch.wrap(ops.MaskedFill, "__call__")
    def primitive(original: Callable[..., Any], self: Any, input_x: Any, mask: Any, value: Any) -> Any:
        return leaking(original(self, input_x, mask, value), input_x, mask)

    @patch.wrap(Tensor, "masked_fill")
    def method(original: Callable[..., Any], self: Any, mask: Any, value: Any) -> Any:
        return leaking(original(self, mask, value), self, mask)


CHANGE = Change(
    id="masked-gradient-is-zero",
    title="The gradient of `masked_fill` is 0 where it masks, even if an infinite one arrives",
    api=(
        "mindspore.Tensor.masked_fill",
        "mindspore.nn.CrossEntropyLoss",
        "mindspore.nn.NLLLoss",
        "mindspore.ops.cross_entropy",
        "mindspore.ops.nll_loss",
    ),
    kind="silent",
    since="2.9.0",
    seen="Such a gradient became NaN. So a batch whose labels were all ignored gave CrossEntropyLoss a "
    "gradient of NaN, which a loss scale took for an overflow. The loss is still NaN, but the gradient is "
    "0 and the step is taken.",
    remedy="Skip batches that have no label.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=(
        "surface/layers/losses.py::at_an_edge[CrossEntropyLoss with all ignored]",
        "operators/gradients.py::of_a_batch_with_only_ignored_labels",
        "operators/gradients.py::infinite_one_through_a_mask",
    ),
    undo=undo,
    shim_limits=f"It brings the NaN back, at the cost of several more operators in each call. {NOT_COMPILED}",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.masked_fill ops.MaskedFill *.cross_entropy *.nll_loss nn.CrossEntropyLoss nn.NLLLoss",
            "not-finite",
            "gradient -nan",
        ),
    ),
)
