from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="unseeded-draws-vary",
    title="On the CPU, `bernoulli` and `random_categorical` with no `seed` draw other values in each run",
    api=(
        "mindspore.ops.bernoulli",
        "mindspore.ops.random_categorical",
        "mindspore.Tensor.random_categorical",
        "mindspore.ops.RandomChoiceWithMask",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="They drew the same values in every run. Now they differ, and `set_seed` does not make them "
    "repeat. For `random_categorical`, a `seed` of 0 counts as none.",
    remedy="Pass a `seed` to the call.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::global_seed_decides_the_coin_flips",),
    no_shim="the generators are inside the kernels",
    scan=(Rule(lambda use: use.omits("seed")),),
    scan_samples=(ScanSample("ops.bernoulli(x{})", found="", not_found=", seed=3"),),
    calls=(
        CallRule(
            "ops.bernoulli *.random_categorical ops.RandomCategorical ops.RandomChoiceWithMask "
            "ops.choice_with_mask",
            "flaky",
        ),
        CallRule("ops.bernoulli", "values", "-seed="),
    ),
)
