from ..model import Change, Evidence
from ..rules import new_names

CHANGE = Change(
    id="generator-primitive",
    title="A private `Generator` primitive manages the state of random generators",
    api=("mindspore.ops.operations._inner_ops.Generator",),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="Adapters that imitate PyTorch import it. Before, that raised ImportError.",
    remedy="Use `set_seed` on earlier releases.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/reported.py::building_the_generator_primitive",),
    no_shim="it only adds to what programs can do",
    scan=(new_names(),),
)
