from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="xlogy-widens-with-a-number",
    title="`xlogy` of Float16 and a Python number gives Float32",
    api=("mindspore.ops.xlogy", "mindspore.Tensor.xlogy"),
    kind="silent",
    since="2.6.0",
    seen="It gave Float16.",
    remedy="Cast the result.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/result_types.py::xlogy_of_half_precision_and_a_number",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(lambda use: any(map(is_number, use.positional)), where=lambda place: place.mentions("float16")),
    ),
    scan_samples=(ScanSample("ops.xlogy(x.astype(ms.float16), {})", found="2", not_found="y"),),
    calls=(CallRule("*.xlogy", "dtype", "float16"),),
)
