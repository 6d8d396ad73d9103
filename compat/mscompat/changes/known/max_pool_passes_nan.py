from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="max-pool-passes-nan",
    title="On the CPU, MaxPool2d gives NaN for some windows that hold one",
    api=("mindspore.nn.MaxPool2d",),
    kind="silent",
    since="2.5.0",
    seen="NaN was passed over. A window that ends in NaN now gives NaN, and one with NaN earlier still "
    "does not.",
    remedy="Look for NaN before pooling.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/pooling.py::maxima_of_ties_and_of_nan",),
    last_without="2.0.0",
    no_shim="it lies in the order in which the kernel compares values",
    no_scan="it depends on the values that flow through the call",
    calls=(
        CallRule("*.MaxPool* *.max_pool* *.adaptive_max_pool1d nn.AdaptiveMaxPool1d", "not-finite", "nan"),
    ),
)
