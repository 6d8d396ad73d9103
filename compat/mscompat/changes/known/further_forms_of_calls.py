from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="further-forms-of-calls",
    title="`view` takes a dtype, `Zeros` and `Ones` take `dtype=`, and `mint.meshgrid` takes a tuple",
    api=("mindspore.Tensor.view", "mindspore.ops.Zeros", "mindspore.ops.Ones", "mindspore.mint.meshgrid"),
    kind="added",
    since="2.8.0",
    seen="Each raised TypeError.",
    remedy="On earlier releases, pass the dtype of `Zeros` by position, and the tensors of `meshgrid` one "
    "by one.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::further_form_of_a_call",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on the earlier releases",
    calls=(
        CallRule("Tensor.view", "fixed", "ms.int32|ms.float16|ms.float32"),
        CallRule("ops.Zeros ops.Ones", "fixed", "dtype="),
        CallRule("mint.meshgrid", "fixed", error="Tuple<Tuple"),
    ),
)
