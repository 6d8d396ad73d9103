from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import new_names

CHANGE = Change(
    id="dropout-2d-ext",
    title="`nn.Dropout2dExt` is added",
    api=("mindspore.nn.Dropout2dExt",),
    kind="added",
    since="2.7.1",
    seen="The name raised AttributeError. The layer cannot be trained on the CPU.",
    remedy="Use `nn.Dropout2d`.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared=False,
    notes_read="2.7.1",
    witnesses=(
        "surface/layers/extended.py::dropout_when_evaluating[Dropout2dExt]",
        "surface/layers/extended.py::built_and_refused_on_a_cpu[Dropout2dExt]",
    ),
    no_shim="it only adds to what programs can do",
    scan=(new_names(),),
    calls=(CallRule("mint.nn.Dropout2d", "broke fixed"),),
)
