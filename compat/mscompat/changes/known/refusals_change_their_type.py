from ..model import Change, Evidence

CHANGE = Change(
    id="refusals-change-their-type",
    title="Two refusals raise another type of error",
    api=("mindspore.Tensor.subtract", "mindspore.ops.IdentityN"),
    kind="breaking",
    since="2.6.0",
    seen="`subtract` of integers with a float as `alpha` raised ValueError, and raises TypeError. "
    "`IdentityN` of an empty tensor raised MemoryError, and raises RuntimeError.",
    remedy="Catch both types.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=(
        "operators/refusals.py::number_of_another_kind[alpha]",
        "operators/refusals.py::tensor_of_no_elements[identity]",
    ),
    no_shim="the calls fail on both sides",
    no_scan="the calls fail on both sides",
)
