from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="embedding-lookup-dense-gradient",
    title="In PyNative mode, the gradient of a sparse EmbeddingLookup is a Tensor of the table's shape",
    api=("mindspore.nn.EmbeddingLookup",),
    kind="silent",
    since="2.5.0",
    seen="With the default `sparse=True`, `grad` gave a tuple of indices, rows and shape. It now gives "
    "the whole table, with zeros in the rows that were not looked up.",
    remedy="Index the gradient by the ids where you need its rows.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/weighted.py::lookup[EmbeddingLookup]",),
    last_without="2.0.0",
    no_shim="the rule for the gradient is in C++, and a Cell's own `bprop` cannot return a sparse one",
    scan=(Rule(lambda use: use.constant("sparse", True)),),
    scan_samples=(ScanSample("nn.EmbeddingLookup(2, 2, {})", found="", not_found="sparse=False"),),
    calls=(CallRule("*.EmbeddingLookup*", "layout", "gradient"),),
)
