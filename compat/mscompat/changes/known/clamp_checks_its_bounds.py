from __future__ import annotations

from typing import Any

import numpy as np

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import CLAMP, NOT_COMPILED, convert_operands, is_tensor


def _fitted(operands: list[Any]) -> list[Any]:
    if not (operands and is_tensor(operands[0])):
        return operands
    values, bounds = operands[0], (int(each) if type(each) is bool else each for each in operands[1:])
    shape = np.broadcast_shapes(*(each.shape for each in operands if is_tensor(each)))
    return [values if shape == values.shape else values.broadcast_to(shape), *bounds]


def undo(patch: Patch) -> None:
    convert_operands(patch, CLAMP, _fitted)


CHANGE = Change(
    id="clamp-checks-its-bounds",
    title="`clamp` and `clip` refuse bounds that are larger in shape than the input, and boolean ones",
    api=("mindspore.ops.clamp", "mindspore.ops.clip", "mindspore.Tensor.clamp", "mindspore.Tensor.clip"),
    kind="breaking",
    since="2.9.0",
    seen="The input was broadcast to the shape of the bounds, and True and False counted as 1 and 0. Both "
    "now raise ValueError.",
    remedy="Broadcast the input first, or use `ops.minimum` and `ops.maximum`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/arguments.py::clamped_by_unusual_bounds",),
    undo=undo,
    symptoms=(r"ValueError: For Clamp, the (shape of 'input'|dtype of .* must not be bool)",),
    shim_limits=NOT_COMPILED,
    no_scan="it depends on the shapes that flow through the call",
    calls=(CallRule("*.clamp *.clip", "broke", error="For Clamp, the (shape|dtype) of"),),
)
