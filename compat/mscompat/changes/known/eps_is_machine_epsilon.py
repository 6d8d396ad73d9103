from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="eps-is-machine-epsilon",
    title="`ops.Eps` gives the machine epsilon of the type",
    api=("mindspore.ops.Eps",),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="For Float32 it gave 1.5e-5, and now gives 1.2e-7. So it no longer keeps a divisor as far from 0.",
    remedy="Write the number that you need.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/results.py::epsilon_of_a_type",),
    no_shim="the old kernel is gone",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}()", found="Eps", not_found="Exp"),),
    calls=(CallRule("ops.Eps", "values"),),
)
