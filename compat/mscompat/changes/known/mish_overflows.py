from __future__ import annotations

from typing import Any

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample


def undo(patch: Patch) -> None:
    from mindspore import nn, ops

    current = nn.Mish.construct

    def construct(self: Any, input_x: Any) -> Any:
        is_linear = input_x > 20  # from here on, Mish is its input to within rounding
        return ops.select(is_linear, input_x, current(self, input_x.masked_fill(is_linear, 0.0)))

    patch.set(nn.Mish, "construct", construct)


CHANGE = Change(
    id="mish-overflows",
    title="On the CPU, Mish of a value from 45 up is NaN",
    api=("mindspore.nn.Mish",),
    kind="silent",
    since="2.5.0",
    seen="For such values Mish gave the value itself. It now gives NaN, with no error.",
    remedy="Write `x * ops.tanh(ops.softplus(x))`, or clip the input.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "surface/layers/activations.py::mish_of_large_values",
        "surface/layers/activations.py::elementwise[Mish]",
    ),
    last_without="2.0.0",
    undo=undo,
    shim_limits="It covers the layer, and not the function or the primitive.",
    scan=(Rule(is_broad=True),),
    scan_samples=(ScanSample("nn.{}()", found="Mish", not_found="ReLU"),),
    calls=(CallRule("*.mish *.Mish", "not-finite"),),
)
