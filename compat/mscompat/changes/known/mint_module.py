from ..model import Change, Evidence
from ..rules import new_names

CHANGE = Change(
    id="mint-module",
    title="`mindspore.mint` is added",
    api=("mindspore.mint",),
    kind="added",
    last_without="2.0.0",
    since="2.5.0",
    seen="It has operators and layers with the arguments of PyTorch. Many of them run only on Ascend. The "
    "notes of 2.3.1 speak of it already.",
    remedy="On 2.0.0, use `ops` and `nn`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others were not read for this change",
    witnesses=(
        "operators/arguments.py::list_for_the_permutation_of_mint",
        "operators/kernels.py::view",
        "operators/kernels.py::compiled_view",
        "operators/kernels.py::mint_product_with_a_number",
        "operators/kernels.py::mint_activation",
        "operators/results.py::new_batch_norm_of_mint_trains",
    ),
    no_shim="it only adds to what programs can do",
    scan=(new_names(),),
)
