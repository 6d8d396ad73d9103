from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="exp-passes-nan",
    title="On the CPU, the exponential of NaN is NaN",
    api=("mindspore.ops.exp", "mindspore.Tensor.exp", "mindspore.ops.logaddexp", "mindspore.ops.logsigmoid"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It was infinite, and so were the gradients of `erf` and `expm1` at NaN.",
    remedy="Nothing. Test with `isfinite`, which is right on every release.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/edges.py::exponential_of_nan", "operators/special_values.py::logsumexp_of_nan"),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.exp *.Exp ops.tensor_exp *.logaddexp* *.logsumexp *.logsigmoid nn.LogSigmoid",
            "not-finite",
            "nan",
        ),
        CallRule("*.erf* ops.Erf* *expm1 ops.Expm1 nn.PoissonNLLLoss", "not-finite", "nan gradient"),
    ),
)
