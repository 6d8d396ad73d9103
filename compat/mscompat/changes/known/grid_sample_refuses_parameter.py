from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="grid-sample-refuses-parameter",
    title="`grid_sample` refuses a Parameter as its input",
    api=("mindspore.ops.grid_sample", "mindspore.ops.GridSampler2D"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.7.1",
    title_when_gone="`grid_sample` takes a Parameter again",
    kind_when_gone="added",
    seen="It raises TypeError, and says that the grid has another type.",
    remedy="Pass `parameter * 1`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.0", "2.7.1")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::sampling_from_a_parameter",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    symptoms=(
        r"TypeError: Input grid must have the same data type with input x! input\[x\] data type = Ref",
    ),
    scan=(
        Rule(
            lambda use: use.argument("input").is_instance("Parameter"),
            at="ops.grid_sample",
            error="TypeError",
        ),
    ),
    scan_samples=(ScanSample("ops.grid_sample({}(x), grid)", found="Parameter", not_found="Tensor"),),
    calls=(CallRule("*.grid_sample ops.GridSampler2D", "broke", "parameter"),),
)
