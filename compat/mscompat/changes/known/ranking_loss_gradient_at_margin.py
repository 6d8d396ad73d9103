from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="ranking-loss-gradient-at-margin",
    title="The gradient of `margin_ranking_loss` is twice as large for a pair that is exactly at the margin",
    api=("mindspore.ops.margin_ranking_loss", "mindspore.nn.MarginRankingLoss"),
    kind="silent",
    since="2.7.1",
    seen="Such a pair got half of the gradient, and now gets all of it. With the default margin of 0, that "
    "is every pair of equal scores, as at the start of a training from zeros.",
    remedy="Nothing. The loss has a corner there, so both are valid.",
    evidence=Evidence(measured=("2.7.0", "2.7.1"), read="ops/function/nn_func.py of both wheels"),
    declared_note="the notes were not read for this change",
    witnesses=("operators/gradients.py::of_a_ranking_loss_at_its_margin",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="it depends on the values that flow through the call",
    calls=(CallRule("ops.margin_ranking_loss nn.MarginRankingLoss", "values not-finite", "gradient"),),
)
