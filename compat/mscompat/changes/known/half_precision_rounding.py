from ..calls import CallRule
from ..model import Change, Evidence

CHANGE = Change(
    id="half-precision-rounding",
    title="On the CPU, some activations and composite layers round otherwise in half precision",
    api=(
        "mindspore.nn.SiLU",
        "mindspore.nn.GLU",
        "mindspore.nn.Softmin",
        "mindspore.nn.CosineEmbeddingLoss",
        "mindspore.nn.GRU",
        "mindspore.nn.GroupNorm",
        "mindspore.nn.MultiheadAttention",
    ),
    kind="silent",
    since="2.5.0",
    seen="Float16 results move by a few units in the last place, and by at most 5e-4 in the bundled cases.",
    remedy="Compare half-precision results across these releases with an `atol` of about 1e-3.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=(
        "surface/layers/activations.py::elementwise[SiLU]",
        "operators/special_values.py::gradient_of_softmin_in_half_precision",
    ),
    last_without="2.0.0",
    no_shim="the old kernels are gone, and the difference is rounding",
    no_scan="it depends on a dtype, a shape or an image mode that is known only at run time",
    calls=(
        CallRule("nn.SiLU nn.GLU nn.GRU nn.GroupNorm nn.MultiheadAttention", "values dtype", "float16"),
        CallRule("*.[sS]oftmin *.cosine_embedding_loss nn.CosineEmbeddingLoss", "values", "float16 gradient"),
    ),
)
