from __future__ import annotations

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample, Value
from ..support.seen_types import dtype_of


def _has_half_labels(inputs: list[Value]) -> bool:
    return len(inputs) > 1 and dtype_of(inputs[1]) == "float16" and dtype_of(inputs[0]) != "float16"


CHANGE = Change(
    id="logit-loss-takes-type-of-labels",
    title="`BCEWithLogitsLoss` gives the type of its labels, not that of its logits",
    api=("mindspore.nn.BCEWithLogitsLoss", "mindspore.ops.binary_cross_entropy_with_logits"),
    kind="silent",
    last_without="2.0.0",
    since="2.5.0",
    seen="With Float32 logits and Float16 labels the loss was Float32, and is Float16. It may then overflow "
    "under a loss scale.",
    remedy="Cast the labels to the type of the logits.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/conversions.py::logit_loss_with_labels_in_half_precision",),
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(
        Rule(lambda use: _has_half_labels(use.positional), at="ops.binary_cross_entropy_with_logits"),
        Rule(at="nn.BCEWithLogitsLoss", then="()", where=lambda place: _has_half_labels(place.positional)),
    ),
    scan_samples=(
        ScanSample("nn.BCEWithLogitsLoss()(x, Tensor(y, ms.{}))", found="float16", not_found="float32"),
    ),
    calls=(CallRule("*.binary_cross_entropy_with_logits *.BCEWithLogitsLoss", "dtype", "mixed"),),
)
