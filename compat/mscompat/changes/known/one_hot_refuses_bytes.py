from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="one-hot-refuses-bytes",
    title="`one_hot` refuses UInt8 indices",
    api=("mindspore.ops.one_hot", "mindspore.ops.OneHot", "mindspore.nn.OneHot"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="It raises TypeError, and so does `nn.Embedding` with `use_one_hot=True`. Labels and masks from "
    "images often have this type.",
    remedy="Cast the indices to Int32.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::embedding_of_bytes",),
    symptoms=(r"primitive\[OneHot\], the input argument\[indices\] .* but got Tensor\[UInt8\]",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(lambda use: dtype_of(use.argument("indices")) == "uint8", at="ops.one_hot", error="TypeError"),
    ),
    scan_samples=(ScanSample("ops.one_hot(Tensor(x, ms.{}), 3, on, off)", found="uint8", not_found="int32"),),
    calls=(CallRule("*", "broke", "uint8", r"primitive\[OneHot\], the input argument\[indices\]"),),
)
