from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample

CHANGE = Change(
    id="own-seed-mixes-with-global-seed",
    title="A random function's own `seed` no longer decides its draws alone",
    api=(
        "mindspore.ops.standard_normal",
        "mindspore.ops.normal",
        "mindspore.ops.standard_laplace",
        "mindspore.ops.laplace",
        "mindspore.ops.uniform",
    ),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.standard_normal(shape, seed=2)` gave the same values whatever `set_seed` was given. They now "
    "depend on both seeds, and differ from those of 2.0.0.",
    remedy="Set both seeds. To compare releases, draw with NumPy.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/repeated_calls.py::own_seed_decides_the_draws",),
    no_shim="the generators are inside the kernels",
    scan=(Rule(lambda use: use.passes("seed")),),
    scan_samples=(ScanSample("ops.standard_normal((2,){})", found=", seed=2", not_found=""),),
    calls=(
        CallRule(
            "ops.standard_normal ops.normal ops.standard_laplace ops.laplace ops.uniform",
            "flaky values",
            "seed=",
        ),
    ),
)
