from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="shapes-take-lists",
    title="`view`, `permute` and `transpose` take a list, and a shape may hold tensors",
    api=(
        "mindspore.Tensor.view",
        "mindspore.ops.permute",
        "mindspore.ops.transpose",
        "mindspore.ops.Transpose",
        "mindspore.Tensor.reshape",
    ),
    kind="added",
    since="2.7.1",
    seen="A list raised TypeError.",
    remedy="Pass a tuple of integers, which every release takes.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::list_for_a_tuple",),
    no_shim="it only adds to what programs can do",
    no_scan="such code fails at once on the earlier releases, and the rule would match every shape that is "
    "not a literal",
    calls=(
        CallRule(
            "Tensor.view ops.permute ops.transpose ops.Transpose Tensor.transpose mint.transpose "
            "mint.squeeze_impl",
            "fixed",
            error="List<",
        ),
        CallRule("*", "fixed", "0-d", "calling Reshape with"),
    ),
)
