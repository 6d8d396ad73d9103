import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Place, Rule, ScanSample
from ..support.scanning import is_integer


def _sums_integers(place: Place) -> bool:
    call = place.node
    summed = [*call.args[:1], getattr(call.func, "value", None)] if isinstance(call, ast.Call) else []
    is_counting = any(isinstance(each, ast.Compare) for each in summed) or is_integer(place.use.receiver)
    return is_counting and "dtype" not in place.use.given


CHANGE = Change(
    id="integer-sum-widens",
    title="The sum of an Int32 or a Bool tensor is Int64",
    api=("mindspore.Tensor.sum", "mindspore.ops.sum"),
    kind="silent",
    since="2.5.0",
    seen="`(predicted == labels).sum()` was Int32, and is Int64. Operators that need equal types may "
    "then refuse it.",
    remedy="Pass `dtype`, or cast the result.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("model/tensors.py::type_of_a_count",),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(Rule(where=_sums_integers),),
    scan_samples=(ScanSample("(Tensor(a) {} b).sum()", found="==", not_found="*"),),
    calls=(CallRule("*.sum Tensor.sum_to_size *.addbmm Tensor.trace *.norm", "dtype"),),
)
