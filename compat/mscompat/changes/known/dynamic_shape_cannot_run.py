from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample


def undo(patch: Patch) -> None:
    from mindspore import ops

    for home in (ops, ops.operations):
        patch.set(home, "DynamicShape", ops.TensorShape)


CHANGE = Change(
    id="dynamic-shape-cannot-run",
    title="`ops.DynamicShape` can be built, but not called",
    api=("mindspore.ops.DynamicShape",),
    kind="breaking",
    since="2.8.0",
    seen="A call raises RuntimeError, in both modes.",
    remedy="Use `ops.TensorShape`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::shape_as_a_tensor",),
    undo=undo,
    symptoms=(r"RuntimeError: (prim:DynamicShape has no attr|Operator 'DynamicShape' is invalid)",),
    scan=(Rule(error="RuntimeError"),),
    scan_samples=(ScanSample("ops.{}()", found="DynamicShape", not_found="TensorShape"),),
    calls=(CallRule("ops.DynamicShape", "broke"),),
)
