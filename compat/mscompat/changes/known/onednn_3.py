from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="onednn-3",
    title="The CPU's convolutions and LSTM come from version 3 of oneDNN",
    api=("mindspore.ops.Conv2D", "mindspore.ops.conv1d", "mindspore.ops.conv3d", "mindspore.ops.LSTM"),
    kind="silent",
    since="2.9.0",
    seen="With AVX-512, a convolution no longer multiplies its padding by the weights, so weights that are "
    "NaN or infinite leave finite values at the border. The scratch output of `ops.LSTM` has another size, "
    "and a sequence of no steps raises RuntimeError.",
    remedy="Check the weights for NaN, and not the output. Skip empty sequences.",
    evidence=Evidence(measured=("2.8.0", "2.9.0"), read="the name of libdnnl in both wheels"),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/results.py::scratch_output_of_the_lstm_primitive",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule("*.conv[123]d *.Conv[123][dD]", "not-finite", "nan|inf"),
        CallRule("ops.LSTM nn.LSTM", "shape"),
        CallRule("ops.LSTM", "broke", "empty"),
    ),
)
