from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="bucketize-has-a-gradient",
    title="`bucketize` can be differentiated, and its gradient is 0",
    api=("mindspore.ops.bucketize",),
    kind="added",
    since="2.10.0",
    seen="`grad` raised RuntimeError.",
    remedy="On earlier releases, pass its input through `ops.stop_gradient`.",
    evidence=Evidence(measured=("2.9.0", "2.10.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/rare_calls.py::gradient_of_buckets",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show whether the call is differentiated",
    calls=(CallRule("ops.bucketize ops.Bucketize", "fixed", "gradient"),),
)
