from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="tensor-converts-to-array",
    title="`np.array(tensor)` gives numbers, not an array of Tensor objects",
    api=("mindspore.Tensor",),
    kind="silent",
    since="2.5.0",
    seen="NumPy took a Tensor for a sequence, and made an array of dtype object, on which most of its "
    "functions failed. It now gets the Tensor's values.",
    remedy="Call `asnumpy()`, which is the same everywhere.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("model/tensors.py::given_to_numpy",),
    last_without="2.0.0",
    no_shim="programs did not rely on the arrays of objects",
    scan=(Rule(at="Tensor ops.*", then="array"),),
    scan_samples=(ScanSample("np.array(Tensor(x){})", found="", not_found=".asnumpy()"),),
    calls=(CallRule("*", "layout", "numpy-number"),),
)
