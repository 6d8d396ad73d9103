from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-expand-refuses-tensor",
    title="On the CPU, compiled code cannot `expand` to a size that is a tensor",
    api=("mindspore.Tensor.expand",),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The call raises TypeError. It still works in PyNative mode.",
    remedy="Call `broadcast_to` with a tuple.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::compiled_expansion_to_a_tensor",),
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(lambda use: use.argument("size").is_instance("Tensor"), beside="jit", error="TypeError"),),
    scan_samples=(
        ScanSample(
            "@ms.jit\ndef f(x): return Tensor(x).expand({})", found="Tensor([2, 2])", not_found="(2, 2)"
        ),
    ),
    calls=(CallRule("Tensor.expand", "broke", "compiled", "Kernel select failed"),),
)
