from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="numpy-numbers-stay-refused",
    title="`lerp`, `xlogy`, `float_power`, `gcd` and `combinations` refuse NumPy's numbers",
    api=(
        "mindspore.ops.lerp",
        "mindspore.Tensor.lerp",
        "mindspore.ops.xlogy",
        "mindspore.Tensor.xlogy",
        "mindspore.Tensor.float_power",
        "mindspore.ops.gcd",
        "mindspore.ops.combinations",
    ),
    kind="breaking",
    last_without="2.0.0",
    since="2.5.0",
    seen="`ops.lerp(x, y, np.float32(0.5))` raises TypeError. Most other operators take such numbers again "
    "from 2.8.0, but these do not.",
    remedy="Convert with `int()` or `float()`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/arguments.py::numpy_number_that_stays_refused",),
    no_shim="the remedy is a small edit, and the error shows each place",
    no_scan="the code seldom shows that a number is NumPy's",
    calls=(
        CallRule(
            "*.[lL]erp *.[xX]logy Tensor.float_power ops.[gG]cd ops.combinations",
            "broke",
            "numpy-number",
            "<class 'numpy",
        ),
    ),
)
