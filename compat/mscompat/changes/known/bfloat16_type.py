from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="bfloat16-type",
    title="The type `mindspore.bfloat16` is added",
    api=("mindspore.bfloat16",),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="On 2.0.0 the name raises AttributeError.",
    remedy="On 2.0.0, use Float16 or Float32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/new_calls.py::tensor_of_bfloat16",),
    no_shim="it only adds to what programs can do",
    no_scan="`scan` finds the name from the snapshots of the API",
    calls=(CallRule("*", "fixed", "bfloat16", "no attribute 'bfloat16'"),),
)
