from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import ScanSample
from ..support.scanning import INTEGER_DIVISION

CHANGE = Change(
    id="integer-true-division",
    title="Dividing integer tensors gives Float32, not a truncated integer",
    api=("mindspore.Tensor", "mindspore.ops.div", "mindspore.ops.Div"),
    kind="silent",
    since="2.5.0",
    seen="`Tensor(7) / 2` was 3 and is 3.5. An accuracy computed as `correct / total` from integer "
    "tensors was 0. In compiled code, `/` changed one release later.",
    remedy="Use `//` for whole quotients, and cast to float for others.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "operators/results.py::variance_of_integers",
        "model/tensors.py::dividing_integers",
        "operators/python_numbers.py::divided_by_an_integer_out_of_range",
    ),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(INTEGER_DIVISION,),
    scan_samples=(ScanSample("Tensor([{}]) / 2", found="7", not_found="7.0"),),
    calls=(
        CallRule("*div *divide ops.Div Tensor.__*truediv__ ops.Reciprocal *.var ops.var_mean", "dtype"),
        CallRule("*.std ops.std_mean *.cov ops.nll_loss", "values not-finite", "-float32 -float16"),
    ),
)
