from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="tanh-is-approximated",
    title="On the CPU, tanh of Float32 is a rational approximation",
    api=("mindspore.ops.tanh", "mindspore.nn.Tanh", "mindspore.Tensor.tanh"),
    kind="silent",
    since="2.5.0",
    seen="Beyond about 3 either way, results are off by up to 1e-4, and can pass 1 or -1. "
    "Before, they were correct to within rounding.",
    remedy="Expect small differences in networks whose tanh saturates. `2 * ops.sigmoid(2 * x) - 1` is "
    "closer.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "model/tensors.py::saturated_tanh",
        "surface/layers/activations.py::elementwise[Tanh]",
        "surface/layers/activations.py::elementwise[Tanhshrink]",
        "surface/layers/activations.py::elementwise[Mish]",
    ),
    last_without="2.0.0",
    no_shim="the old kernel is gone, and the difference is of the order of rounding in most networks",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("*.tanh *.Tanh nn.RNN* nn.GRU* nn.LSTMCell", "values"),),
)
