from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="sparse-adagrad-uses-epsilon",
    title="On the CPU, `SparseApplyAdagradV2` takes larger steps",
    api=("mindspore.ops.SparseApplyAdagradV2",),
    kind="silent",
    since="2.7.0",
    seen="It added the learning rate to the accumulator under the root, where it now adds `epsilon`.",
    remedy="Tune the learning rate again.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::step_of_sparse_adagrad",),
    no_shim="the change is inside the kernel",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}(0.1, 1e-6)", found="SparseApplyAdagradV2", not_found="ApplyAdagradV2"),),
    calls=(CallRule("ops.SparseApplyAdagradV2", "values"),),
)
