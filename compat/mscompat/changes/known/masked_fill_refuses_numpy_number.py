from __future__ import annotations

from typing import Any

import numpy as np

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..support.operands import Spellings, convert_operands


def _as_python_numbers(operands: list[Any]) -> list[Any]:
    return [each.item() if isinstance(each, np.number) else each for each in operands]


def undo(patch: Patch) -> None:
    convert_operands(patch, Spellings(methods=["masked_fill"]), _as_python_numbers)


CHANGE = Change(
    id="masked-fill-refuses-numpy-number",
    title="`Tensor.masked_fill` refuses a NumPy number, such as `np.finfo(np.float32).min`",
    api=("mindspore.Tensor.masked_fill",),
    kind="breaking",
    since="2.9.0",
    seen="It raises TypeError, as it did from 2.5 to 2.7.2. `np.float64` is a Python float, and is taken.",
    remedy="Convert the value with `float()`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/arguments.py::filled_with_a_numpy_number",),
    undo=undo,
    no_scan="the code seldom shows that a number is NumPy's",
    calls=(CallRule("Tensor.masked_fill", "broke", "numpy-number"),),
)
