from ..model import Change, Evidence

CHANGE = Change(
    id="missing-accumulators-unreported",
    title="`load_param_into_net` no longer reports missing `accu_grads*` parameters",
    api=("mindspore.load_param_into_net",),
    kind="silent",
    since="2.7.0",
    seen="Parameters whose names start with `accu_grads` are left out of the list of those that were "
    "not loaded, and are no longer looked for under a prefix.",
    remedy="Compare the network's names with the checkpoint's yourself.",
    evidence=Evidence(measured=("2.6.0.dev20250323", "2.7.0")),
    declared=False,
    witnesses=("surface/train/checkpoints.py::missing_accumulated_gradients",),
    no_shim="the test is in the body of a function that programs import by name, with no helper to replace",
)
