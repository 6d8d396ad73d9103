from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="scalar-tensors-as-numbers",
    title="Operators take a 0-d tensor where they need a size, an axis or a factor",
    api=("mindspore.ops", "mindspore.mint", "mindspore.Tensor"),
    kind="added",
    since="2.8.0",
    seen="`ops.eye(Tensor(2))` and `x.argmax(axis=Tensor(0))` raised TypeError.",
    remedy="On earlier releases, convert with `int()` or `float()`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::scalar_tensor_for_a_number",),
    no_shim="it only adds to what programs can do",
    no_scan="the code seldom shows that a number is a tensor",
    calls=(
        CallRule("*", "fixed", "0-d", "^TypeError: (Failed calling|.*argument.* must be)"),
        CallRule("Tensor.transpose Tensor.select ops.logsumexp", "fixed", "0-d"),
    ),
)
