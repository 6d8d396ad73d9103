from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="fast-gelu-gradient-is-finite",
    title="On the CPU, the gradient of FastGelu is finite for large negative values",
    api=("mindspore.nn.FastGelu",),
    kind="silent",
    since="2.7.1",
    seen="From about -50 down, the gradient was NaN. It is now 0, to within rounding.",
    remedy="Nothing, on the way up. On earlier releases, clip the input.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared=False,
    notes_read="2.7.1",
    witnesses=("surface/layers/activations.py::elementwise[FastGelu]",),
    no_shim="the old NaN was an overflow inside a kernel that is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.fast_gelu *.FastGe[lL][uU]", "not-finite", "gradient"),),
)
