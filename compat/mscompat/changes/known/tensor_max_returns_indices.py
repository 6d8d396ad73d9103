from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="tensor-max-returns-indices",
    title="`Tensor.max(1)` and `Tensor.min(1)` give a pair of values and indices",
    api=("mindspore.Tensor.max", "mindspore.Tensor.min"),
    kind="silent",
    since="2.5.0",
    seen="With the axis given by position, the result was the values alone. With `axis=1` it still is.",
    remedy="Write `x.max(axis=1)` or `x.amax(1)`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("model/tensors.py::largest_of_each_row[method]",),
    last_without="2.0.0",
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(Rule(lambda use: use.positional and use.passes("axis") and use.omits("return_indices")),),
    scan_samples=(
        ScanSample("class Net(nn.Cell):\n  def construct(self, x): x.max({}1)", found="", not_found="axis="),
    ),
    calls=(CallRule("Tensor.max Tensor.min", "layout"),),
)
