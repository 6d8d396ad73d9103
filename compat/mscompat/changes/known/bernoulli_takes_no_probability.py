from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="bernoulli-takes-no-probability",
    title="`Tensor.bernoulli` takes its probabilities from the tensor, and has no `p`",
    api=("mindspore.Tensor.bernoulli",),
    kind="breaking",
    since="2.6.0",
    seen="`x.bernoulli(0.5)` raises TypeError. On the CPU, `x.bernoulli()` raises RuntimeError, as the new "
    "operator has no kernel there.",
    remedy="Use `ops.bernoulli(x, p)`.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::bernoulli_with_a_probability",),
    no_shim="`x.bernoulli()` is valid in both meanings, so a shim could not tell which one a library wants",
    scan=(Rule(),),
    scan_samples=(ScanSample("Tensor(x).{}(0.5)", found="bernoulli", not_found="clamp"),),
    calls=(CallRule("Tensor.bernoulli", "broke"),),
)
