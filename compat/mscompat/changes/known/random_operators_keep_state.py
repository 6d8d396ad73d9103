from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import SEEDS, Rule, ScanSample

CHANGE = Change(
    id="random-operators-keep-state",
    title="Dropout and other random operators give other values under the same seed",
    api=(
        "mindspore.nn.Dropout",
        "mindspore.nn.RReLU",
        "mindspore.nn.SampledSoftmaxLoss",
        "mindspore.ops.uniform",
    ),
    kind="silent",
    since="2.5.0",
    seen="Masks, slopes and samples differ, so seeded training does too. Before, two Dropout layers could "
    "share a mask, and a seeded SampledSoftmaxLoss drew the same classes in every call.",
    remedy="Compare releases with dropout turned off, or with masks from NumPy.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared=True,
    declared_note="the notes of 2.2.0 announce it for Dropout and the uniform operators",
    witnesses=(
        "surface/layers/normalizing.py::seeded_dropout",
        "surface/layers/activations.py::slopes_of_rrelu",
        "surface/layers/losses.py::sampled_softmax_with_a_seed",
        "operators/reported.py::first_masks_of_seeded_dropout",
    ),
    last_without="2.0.0",
    no_shim="the generators are inside the kernels",
    scan=(
        Rule(
            lambda use: use.constant("p") != 0 and use.constant("keep_prob") != 1, beside=SEEDS, is_broad=True
        ),
    ),
    scan_samples=(ScanSample("ms.set_seed(1); nn.Dropout(p={})", found="0.1", not_found="0"),),
    calls=(
        CallRule(
            "ops.[dD]ropout* nn.RReLU nn.SampledSoftmaxLoss *[uU]niform* *[rR]andom* *.multinomial "
            "ops.laplace ops.gumbel_softmax ops.ParameterizedTruncatedNormal",
            "values not-finite",
        ),
    ),
)
