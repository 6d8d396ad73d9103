from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="max-indices-are-int64",
    title="`ops.max` and `ops.min` give their indices as Int64",
    api=("mindspore.ops.max", "mindspore.ops.min"),
    kind="silent",
    since="2.5.0",
    seen="The indices were Int32. `CrossEntropyLoss` refuses Int64 labels.",
    remedy="Cast the indices.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("model/tensors.py::largest_of_each_row[function]",),
    last_without="2.0.0",
    no_shim="only the type of the indices differs, and a cast at the place of use is safer",
    scan=(Rule(lambda use: use.passes("axis"), is_broad=True),),
    scan_samples=(ScanSample("ops.max(x{})", found=", 1", not_found=""),),
    calls=(CallRule("*.max *.min *.argm[ai][xn]_with_value ops.ArgM[ai][xn]WithValue", "dtype"),),
)
