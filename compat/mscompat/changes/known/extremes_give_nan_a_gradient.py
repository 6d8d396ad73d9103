from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="extremes-give-nan-a-gradient",
    title="The gradients of `maximum`, `amax` and their like treat NaN otherwise",
    api=(
        "mindspore.ops.maximum",
        "mindspore.ops.minimum",
        "mindspore.ops.amax",
        "mindspore.ops.amin",
        "mindspore.ops.clip_by_value",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`maximum` gave each operand half of the gradient at NaN, and now gives each all of it. The "
    "gradient of `amax` was 0 beside NaN, and is now NaN.",
    remedy="Look for the NaN in the input, which was there before.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_an_extreme_beside_nan",),
    no_shim="the gradient is defined in native code",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.m[ai][xn]imum ops.M[ai][xn]imum *.am[ai][xn] *.m[ai][xn] ops.ReduceM[ai][xn] "
            "ops.reduce_m[ai][xn] Tensor.ptp ops.clip_by_value *.hardtanh nn.Hardtanh *.leaky_relu "
            "nn.LeakyReLU *.margin_ranking_loss nn.MarginRankingLoss *.gaussian_nll_loss nn.GaussianNLLLoss",
            "values not-finite",
            "gradient nan",
        ),
    ),
)
