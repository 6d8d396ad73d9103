from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="operator-arguments-renamed",
    title="Many functions of `ops` call their inputs `input` and `other`, not `x` and `y`",
    api=(
        "mindspore.ops.maximum",
        "mindspore.ops.minimum",
        "mindspore.ops.where",
        "mindspore.ops.select",
        "mindspore.ops.ge",
        "mindspore.ops.gt",
        "mindspore.ops.le",
        "mindspore.ops.ne",
        "mindspore.ops.softmax",
        "mindspore.ops.silu",
        "mindspore.ops.tile",
        "mindspore.Tensor.mul",
        "mindspore.Tensor.div",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.maximum(x=a, y=b)`, `ops.where(c, x=a, y=b)` and `a.mul(value=b)` raise TypeError. `mscompat "
    "api` lists the parameters of each function.",
    remedy="Pass tensors by position.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::keyword_of_2_0",),
    no_shim="it would put a wrapper round the commonest functions, where passing by position is simpler",
    no_scan="`scan` finds these keywords from the snapshots of the API",
    calls=(
        CallRule(
            "ops.* Tensor.*",
            "broke",
            "x=|x1=|y=|value=|input_x=|cond=|inputs=|multiples=|logits=",
            "^TypeError",
        ),
    ),
)
