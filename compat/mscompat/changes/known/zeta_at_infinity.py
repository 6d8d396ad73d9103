from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="zeta-at-infinity",
    title="On the CPU, `zeta` is 0 where an argument is infinite",
    api=("mindspore.ops.zeta", "mindspore.ops.Zeta"),
    kind="silent",
    since="2.9.0",
    seen="It was NaN.",
    remedy="Nothing, on the way up.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/edges.py::zeta_at_infinity",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.zeta ops.Zeta", "not-finite"),),
)
