from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="sync-batchnorm-runs-alone",
    title="`nn.SyncBatchNorm` runs in a process that has not joined a group",
    api=("mindspore.nn.SyncBatchNorm",),
    kind="added",
    since="2.6.0",
    seen="It raised RuntimeError unless `communication.init` had been called.",
    remedy="On earlier releases, use `nn.BatchNorm2d` in a single process.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/new_calls.py::synchronized_batchnorm_in_one_process",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(CallRule("nn.SyncBatchNorm", "fixed", error="has not been inited"),),
)
