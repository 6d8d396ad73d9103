from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="repeat-interleave-along-last-axis",
    title="`repeat_interleave` with `-1` as its axis repeats each element",
    api=(
        "mindspore.ops.repeat_interleave",
        "mindspore.Tensor.repeat_interleave",
        "mindspore.ops.repeat_elements",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="It repeated the whole row, so `[1, 2]` became `[1, 2, 1, 2]`. It now becomes `[1, 1, 2, 2]`. "
    "Weights that were trained with the old order, as of a rotary embedding, no longer fit.",
    remedy="Use `ops.tile` for the old order.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/results.py::repeated_along_the_last_axis",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: any(each.constant == -1 for each in (*use.positional, *use.keywords.values()))),),
    scan_samples=(ScanSample("ops.repeat_interleave(x, 2, {})", found="-1", not_found="1"),),
    calls=(CallRule("*.repeat_interleave ops.repeat_elements", "values"),),
)
