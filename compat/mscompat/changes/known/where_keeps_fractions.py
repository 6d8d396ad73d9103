from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample
from ..support.seen_types import dtype_of

CHANGE = Change(
    id="where-keeps-fractions",
    title="`where` between a Python float and an integer tensor gives Float32",
    api=("mindspore.ops.where", "mindspore.Tensor.where"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The number was cut to the tensor's type, so 0.5 became 0.",
    remedy="Pass an integer.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/result_types.py::choice_between_a_fraction_and_integers",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(
            lambda use: (
                any(type(each.constant) is float for each in use.positional)
                and any("int" in dtype_of(each) for each in use.positional)
            )
        ),
    ),
    scan_samples=(ScanSample("ops.where(mask, {}, Tensor(x, ms.int32))", found="0.5", not_found="0"),),
    calls=(CallRule("*.where", "dtype"),),
)
