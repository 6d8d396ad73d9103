from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="tensor-item-is-a-number",
    title="`Tensor.item` gives a Python number, not a scalar Tensor",
    api=("mindspore.Tensor.item",),
    kind="silent",
    since="2.3.0",
    seen="`x.item()` gave a Tensor, and on 2.0 raised ValueError for a scalar. So `x.item().asnumpy()`"
    " now raises AttributeError.",
    remedy="Write `x.asnumpy().item()`, which is the same everywhere.",
    evidence=Evidence(
        measured=("2.0.0", "2.5.0.dev20250119"),
        read="the API pages of Tensor.item for r2.1, r2.2 and r2.3.0rc1",
    ),
    declared=False,
    notes_read="2.2.0 to 2.3.0",
    witnesses=("model/tensors.py::item_of_one_element",),
    no_shim="graphs do not go through the methods of Tensor, so the two modes would disagree",
    scan=(Rule(then=".asnumpy", error="AttributeError"),),
    scan_samples=(ScanSample("loss.{}().asnumpy()", found="item", not_found="mean"),),
    calls=(CallRule("Tensor.item", "layout values broke"),),
)
