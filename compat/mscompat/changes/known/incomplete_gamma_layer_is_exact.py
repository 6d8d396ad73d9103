from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="incomplete-gamma-layer-is-exact",
    title="`nn.IGamma` is more exact for large values",
    api=("mindspore.nn.IGamma",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="For 100 and 100 it gave 0.51317, and now gives 0.51330, which is right.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/special_values.py::incomplete_gamma_of_large_values",),
    no_shim="the old result was wrong",
    scan=(Rule(),),
    scan_samples=(ScanSample("nn.{}()", found="IGamma", not_found="ReLU"),),
    calls=(CallRule("nn.IGamma", "values"),),
)
