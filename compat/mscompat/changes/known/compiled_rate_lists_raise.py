from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="compiled-rate-lists-raise",
    title="In compiled code, `nn.warmup_lr` and two other lists of learning rates raise",
    api=("mindspore.nn.warmup_lr", "mindspore.nn.polynomial_decay_lr", "mindspore.nn.natural_exp_decay_lr"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="The function does not compile, and RuntimeError is raised.",
    remedy="Compute the list outside the compiled function.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/refusals.py::compiled_list_of_learning_rates",),
    no_shim="compiled code calls the operator with no Python in between",
    scan=(Rule(where=lambda place: place.compiled_function(), error="RuntimeError"),),
    scan_samples=(
        ScanSample(
            "@ms.jit\ndef f(): return nn.{}(0.1, 4, 2, 2)",
            found="warmup_lr",
            not_found="piecewise_constant_lr",
        ),
    ),
    calls=(CallRule("nn.*_lr", "broke", "compiled", "have return node"),),
)
