from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="mint-permute-takes-list",
    title="`mint.permute` takes a list",
    api=("mindspore.mint.permute",),
    kind="added",
    since="2.7.1",
    until="2.8.0",
    title_when_gone="`mint.permute` refuses a list again",
    kind_when_gone="breaking",
    seen="Only 2.7.1 and 2.7.2 take a list. The other releases raise TypeError.",
    remedy="Pass a tuple.",
    evidence=Evidence(measured=("2.7.0", "2.7.1", "2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::list_for_the_permutation_of_mint",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: use.argument("dims").kind == "list", error="TypeError", needs_change=True),),
    scan_samples=(ScanSample("ms.mint.permute(x, {})", found="[1, 0]", not_found="(1, 0)"),),
    calls=(CallRule("mint.permute", "fixed", error="List<"),),
)
