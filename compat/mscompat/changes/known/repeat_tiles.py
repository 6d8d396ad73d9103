from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample, removed_keyword

CHANGE = Change(
    id="repeat-tiles",
    title="`Tensor.repeat` tiles as in PyTorch, where it repeated each element as in NumPy",
    api=("mindspore.Tensor.repeat",),
    kind="breaking",
    since="2.6.0",
    seen="`axis=` raises TypeError. On the CPU, any other call raises RuntimeError, as the new operator has "
    "no kernel there.",
    remedy="Use `repeat_interleave`.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::repeated_as_in_numpy",),
    no_shim="`x.repeat(2)` is valid in both meanings, so a shim could not tell which one a library wants",
    scan=(removed_keyword("axis"), Rule()),
    scan_samples=(ScanSample("Tensor(x).{}(2, axis=1)", found="repeat", not_found="cumsum"),),
    calls=(CallRule("Tensor.repeat", "broke"),),
)
