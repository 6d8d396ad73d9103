from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="is-close-refuses-nan",
    title="By default, `ops.IsClose` no longer takes NaN to be close to NaN",
    api=("mindspore.ops.IsClose",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The default of `equal_nan` was True, and is False.",
    remedy="Pass `equal_nan=True`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::nan_is_close_to_itself",),
    no_shim="the graph compiler builds the primitive from its own defaults, so the two modes would disagree",
    scan=(Rule(lambda use: use.omits("equal_nan")),),
    scan_samples=(ScanSample("ops.IsClose({})", found="", not_found="equal_nan=True"),),
    calls=(CallRule("ops.IsClose", "values", "nan -equal_nan="),),
)
