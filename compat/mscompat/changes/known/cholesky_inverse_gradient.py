from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="cholesky-inverse-gradient",
    title="The gradient of `cholesky_inverse` has other values",
    api=("mindspore.ops.cholesky_inverse", "mindspore.Tensor.cholesky_inverse"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="The result itself is as before.",
    remedy="Check the gradient against finite differences, or use `ops.inverse`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/gradients.py::of_an_inverse_from_its_cholesky_factor",),
    no_shim="the gradient is defined in native code",
    scan=(Rule(),),
    scan_samples=(ScanSample("ops.{}(x)", found="cholesky_inverse", not_found="cholesky"),),
    calls=(CallRule("*.cholesky_inverse ops.CholeskyInverse", "values", "gradient"),),
)
