from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="more-operators-run",
    title="Several operators that failed inside MindSpore now run",
    api=(
        "mindspore.ops.NthElement",
        "mindspore.ops.Unpack",
        "mindspore.nn.Range",
        "mindspore.ops.relu6",
        "mindspore.Tensor.resize",
    ),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="On 2.0.0, `ops.NthElement`, `ops.Unpack`, the gradient of `meshgrid`, `relu6` of a 0-d tensor and "
    "`resize` to no elements raised RuntimeError. `nn.Range` needed a NumPy before 1.24.",
    remedy="On 2.0.0, use `ops.topk`, `ops.unstack` and `ops.arange`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/new_calls.py::call_that_failed_inside",
        "operators/new_calls.py::gradient_of_a_meshgrid",
    ),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on earlier releases",
    calls=(
        CallRule("ops.meshgrid ops.Meshgrid ops.cartesian_prod", "fixed", "gradient", "Meshgrid's bprop"),
        CallRule(
            "ops.NthElement ops.Unpack nn.Range Tensor.resize ops.RandomPoisson",
            "fixed",
            error="^(Runtime|Attribute)Error",
        ),
        CallRule(
            "*.relu6 *.ReLU6 ops.assign_sub ops.AssignSub ops.LogNormalReverse nn.LSTMCell", "fixed", "0-d"
        ),
        CallRule("*", "fixed", error="object has no attribute '(element_type|asnumpy)'"),
    ),
)
