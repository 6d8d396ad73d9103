from ..model import Change, Evidence
from ..rules import new_names

CHANGE = Change(
    id="further-operators",
    title="`nanmean`, `bucketize`, `diagonal_scatter`, `add_`, `new_empty` and `bfloat16` are added",
    api=(
        "mindspore.ops.nanmean",
        "mindspore.ops.bucketize",
        "mindspore.ops.diagonal_scatter",
        "mindspore.Tensor.add_",
        "mindspore.Tensor.new_empty",
        "mindspore.bfloat16",
    ),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="The names raised AttributeError.",
    remedy="`mscompat api` lists all names that one release has and another lacks.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=(
        "operators/rare_calls.py::gradient_of_buckets",
        "operators/arguments.py::mean_of_numbers_along_a_tensor_axis",
        "operators/compiled.py::method_that_edits_in_place",
        "operators/edges.py::small_diagonal_over_a_large_one",
        "operators/kernels.py::uninitialised_tensor",
        "operators/kernels.py::zeros_in_bfloat16",
    ),
    no_shim="it only adds to what programs can do",
    scan=(new_names(),),
)
