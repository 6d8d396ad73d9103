from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="log-is-exact",
    title="On the CPU, the logarithm of Float32 is no longer an approximation",
    api=("mindspore.ops.log", "mindspore.nn.LogSigmoid", "mindspore.nn.GaussianNLLLoss"),
    kind="silent",
    since="2.5.0",
    seen="Results were off by about 1.4e-6, so the logarithm of 1 was not 0. That of NaN or infinity was "
    "about 89, which hid an overflow. They are now 0, NaN and infinity.",
    remedy="Expect NaN or infinity in a loss that was finite only by this fault.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "operators/gradients.py::of_a_power_by_its_exponent",
        "surface/layers/activations.py::log_sigmoid",
    ),
    last_without="2.0.0",
    no_shim="the old kernel is gone, and for finite values the difference is of the order of rounding",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.log *.Log *.log2 *.log10 *.logdet *.logsigmoid nn.LogSigmoid nn.LGamma nn.LBeta "
            "*.multilabel_soft_margin_loss nn.MultiLabelSoftMarginLoss",
            "values not-finite",
        ),
        CallRule("*pow*", "values not-finite", "gradient"),
    ),
)
