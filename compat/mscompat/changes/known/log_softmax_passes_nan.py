from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="log-softmax-passes-nan",
    title="On the CPU, `log_softmax` gives minus infinity beside NaN",
    api=("mindspore.ops.log_softmax", "mindspore.nn.LogSoftmax", "mindspore.nn.FocalLoss"),
    kind="silent",
    since="2.9.0",
    seen="In a row that held NaN, the other elements were about -89. So a loss that did not pick the NaN "
    "itself stayed finite, and is now infinite.",
    remedy="Look for the NaN in the logits, which was there before.",
    evidence=Evidence(measured=("2.8.0", "2.9.0")),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/edges.py::log_softmax_beside_nan",),
    no_shim="the old kernel is gone",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule(
            "*.log_softmax *.LogSoftmax nn.FocalLoss *.cross_entropy nn.CrossEntropyLoss", "not-finite", "nan"
        ),
    ),
)
