"""The shim and the scan rule for padding by a negative amount, which two changes share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..patching import Patch
from ..rules import Rule, ScanSample, Use

API = (
    "mindspore.ops.pad",
    "mindspore.nn.ZeroPad2d",
    "mindspore.nn.ConstantPad1d",
    "mindspore.nn.ConstantPad2d",
    "mindspore.nn.ConstantPad3d",
)
LIMITS = (
    "It does not reach compiled code, where every release has the fault, or a padding that is a tensor. "
    "Elsewhere it makes every call right, also where the earlier release was wrong."
)


def crop_before_padding(patch: Patch) -> None:
    from mindspore.ops.operations.nn_ops import PadV3

    @patch.wrap(PadV3, "__call__")
    def cropping(original: Callable[..., Any], self: Any, x: Any, paddings: Any, *value: Any) -> Any:
        is_plain = (
            self.mode == "constant" and self.paddings_contiguous and isinstance(paddings, (tuple, list))
        )
        if not is_plain or all(each >= 0 for each in paddings):
            return original(self, x, paddings, *value)
        # The pairs begin with the last axis.
        pairs = zip(reversed(x.shape), paddings[::2], paddings[1::2])
        kept = [slice(max(-before, 0), size + min(after, 0)) for size, before, after in pairs]
        if any(each.start >= each.stop for each in kept):  # nothing would be left to pad
            return original(self, x, paddings, *value)
        return original(self, x[(..., *reversed(kept))], tuple(max(each, 0) for each in paddings), *value)


def _crops(use: Use) -> bool:
    is_constant = use.constant("mode", "constant") == "constant"
    amounts = (each.constant for each in use.within("padding"))
    return is_constant and any(isinstance(each, int) and each < 0 for each in amounts)


RULES = (Rule(_crops),)
SAMPLES = (
    ScanSample("ops.pad(x, ({}, 1))", found="-1", not_found="1"),
    ScanSample("nn.ZeroPad2d((0, 0, 1, {}))", found="-2", not_found="0"),
    ScanSample("ops.pad(x, (-1, 1), mode={})", found="'constant'", not_found="'reflect'"),
)
