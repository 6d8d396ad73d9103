from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="numpy-numbers-refused",
    title="Operators refuse NumPy's numbers, such as `np.int64(2)`",
    api=("mindspore.ops", "mindspore.mint", "mindspore.Tensor"),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    until="2.8.0",
    title_when_gone="Operators take NumPy's numbers as operands, sizes and axes",
    kind_when_gone="added",
    seen="`x + np.float32(1)` and `ops.eye(np.int64(2))` raise TypeError. Such numbers come from "
    "`np.prod(shape)` or from an element of an array. `np.float64` is a Python float, and is taken.",
    remedy="Convert with `int()` or `float()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119", "2.7.2", "2.8.0")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=("operators/arguments.py::numpy_number", "operators/arguments.py::filled_with_a_numpy_number"),
    no_shim="it would put a wrapper round every operator",
    symptoms=(r"TypeError: Failed calling \w+ with \"[^\"]*<class 'numpy\.(int|float)",),
    no_scan="the code seldom shows that a number is NumPy's",
    calls=(
        CallRule("*", "broke", "numpy-number"),
        CallRule("*", "broke", error="<class 'numpy"),
    ),
)
