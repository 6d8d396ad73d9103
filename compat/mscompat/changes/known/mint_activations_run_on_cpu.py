from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="mint-activations-run-on-cpu",
    title="`softplus` and `dropout` of `mint` run on the CPU, and its `softmax` takes a 0-d tensor",
    api=(
        "mindspore.mint.nn.functional.softplus",
        "mindspore.mint.nn.functional.dropout",
        "mindspore.mint.nn.functional.softmax",
    ),
    kind="added",
    since="2.10.0",
    seen="The first two raised RuntimeError, and `softmax` raised ValueError.",
    remedy="On earlier releases, use the functions of `ops`.",
    evidence=Evidence(measured=("2.9.0", "2.10.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/kernels.py::mint_activation",),
    no_shim="it only adds to what programs can do",
    no_scan="the code does not show the device",
    calls=(
        CallRule(
            "mint.nn.functional.softplus mint.nn.functional.dropout mint.nn.Softplus mint.nn.Dropout", "fixed"
        ),
        CallRule("mint.*softmax* mint.nn.Softmax", "fixed", "0-d"),
    ),
)
