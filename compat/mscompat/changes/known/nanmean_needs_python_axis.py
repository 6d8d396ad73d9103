from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="nanmean-needs-python-axis",
    title="`nanmean` refuses an axis that is a tensor or a NumPy integer",
    api=("mindspore.ops.nanmean", "mindspore.Tensor.nanmean"),
    kind="breaking",
    since="2.9.0",
    seen="It raises TypeError, as it tries to iterate over the axis.",
    remedy="Convert the axis with `int()`.",
    evidence=Evidence(measured=("2.8.0", "2.9.0"), read="ops/function/math_func.py of both wheels"),
    declared_note="the notes of 2.9.0 could not be read whole",
    witnesses=("operators/arguments.py::mean_of_numbers_along_a_tensor_axis",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    no_scan="the code seldom shows that an axis is not a Python integer",
    calls=(CallRule("*.nanmean", "broke", "0-d|numpy-number", "itera"),),
)
