from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="second-order-embedding-refuses-padding",
    title="`EmbeddingThor` with a `padding_idx` raises",
    api=("mindspore.nn.EmbeddingThor",),
    kind="breaking",
    since="2.7.1",
    seen="It raises RuntimeError, as it writes into a table whose initializer has not run.",
    remedy="Give the table as a Tensor of numbers, or use `nn.Embedding`.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::padding_index_of_the_second_order_embedding",),
    no_shim="the layer serves only the THOR optimizer, which does not run on the CPU, so a shim could not "
    "be tested",
    scan=(Rule(lambda use: use.passes("padding_idx"), error="RuntimeError", keyword="padding_idx"),),
    scan_samples=(ScanSample("nn.EmbeddingThor(4, 2, padding_idx={})", found="0", not_found="None"),),
    calls=(CallRule("nn.EmbeddingThor", "broke", "padding_idx="),),
)
