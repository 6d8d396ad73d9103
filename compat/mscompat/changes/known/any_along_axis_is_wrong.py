from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.operands import NOT_COMPILED, reduce_any_of_booleans
from ..support.seen_types import input_dtype

CHANGE = Change(
    id="any-along-axis-is-wrong",
    title="On the CPU, `ops.any` of numbers along an axis gives False for elements that are not 0",
    api=("mindspore.ops.any",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.any(x, 0)` of an Int32 matrix of ones gave `[True, True]`, and now gives `[True, False]`. A "
    "Bool input is right.",
    remedy="Write `ops.any(x != 0, axis)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::any_of_integers_along_an_axis",),
    undo=reduce_any_of_booleans,
    shim_limits=NOT_COMPILED,
    scan=(Rule(lambda use: use.passes("axis") and input_dtype(use) not in ("", "uint8")),),
    scan_samples=(ScanSample("ops.any(Tensor(x, ms.{}), 0)", found="int32", not_found="bool_"),),
    calls=(CallRule("ops.any", "values", "-bool -uint8"),),
)
