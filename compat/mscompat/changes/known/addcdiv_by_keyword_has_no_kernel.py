from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import is_number

CHANGE = Change(
    id="addcdiv-by-keyword-has-no-kernel",
    title="On the CPU, `Tensor.addcdiv` raises if `value` is a number, or is passed by name",
    api=("mindspore.Tensor.addcdiv",),
    kind="breaking",
    since="2.6.0",
    seen="The keyword selects another operator, which has no kernel, so the call raises RuntimeError. A "
    "number that is passed by position raises TypeError.",
    remedy="Pass `value` by position, as a tensor.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::addcdiv_by_keywords", "operators/refusals.py::addcdiv_by_a_number"),
    symptoms=(r"The kernel AddcdivExt unregistered",),
    no_shim="on Ascend the other operator may be wanted, and the remedy is a small edit",
    scan=(
        Rule(lambda use: "value" in use.keywords, error="RuntimeError"),
        Rule(lambda use: len(use.positional) == 3 and is_number(use.positional[2]), error="TypeError"),
    ),
    scan_samples=(ScanSample("Tensor(x).addcdiv(a, b, {}c)", found="value=", not_found=""),),
    calls=(CallRule("Tensor.addcdiv", "broke", "value=", "AddcdivExt"),),
)
