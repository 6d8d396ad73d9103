from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Rule, ScanSample


def _passed_by_old_name(layers: str, old_names: tuple[str, ...]) -> Rule:
    return Rule(
        at=layers,
        then="()",
        where=lambda place: any(name in place.keywords for name in old_names),
        error="TypeError",
        fix=lambda editor: editor.pass_by_position(*old_names),
    )


_OLD_INPUTS = {
    "nn.ReLU nn.Softmax nn.HSwish nn.Identity": ("x",),
    "nn.HSigmoid nn.HShrink nn.SoftShrink": ("input_x",),
    "nn.BCEWithLogitsLoss": ("logits", "labels"),
}


CHANGE = Change(
    id="construct-arguments-renamed",
    title="Several layers call their input `input`",
    api=(
        "mindspore.nn.ReLU",
        "mindspore.nn.Softmax",
        "mindspore.nn.HSwish",
        "mindspore.nn.HSigmoid",
        "mindspore.nn.HShrink",
        "mindspore.nn.SoftShrink",
        "mindspore.nn.Identity",
        "mindspore.nn.BCEWithLogitsLoss",
    ),
    kind="breaking",
    since="2.5.0",
    seen="`relu(x=...)` raises TypeError, as do `input_x=` for HSigmoid, HShrink and SoftShrink. "
    "BCEWithLogitsLoss takes `input` and `target` for `logits` and `labels`.",
    remedy="Pass inputs by position.",
    evidence=Evidence(
        measured=("2.0.0", "2.5.0.dev20250119"),
        read="nn/layer/activation.py, basic.py and nn/loss/loss.py of both wheels",
    ),
    declared_note="no notes of 2.4.10 were found, and the others do not mention it",
    witnesses=("surface/layers/activations.py::input_given_by_keyword",),
    last_without="2.0.0",
    symptoms=(
        r"TypeError: (ReLU|Softmax|H[A-Z]\w+|SoftShrink|Identity)\.construct\(\) got an unexpected keyword",
        r"TypeError: BCEWithLogitsLoss\.construct\(\) got an unexpected keyword",
    ),
    no_shim="it would put a wrapper round the commonest layers, where passing by position is simpler",
    scan=tuple(_passed_by_old_name(layers, names) for layers, names in _OLD_INPUTS.items()),
    scan_samples=(ScanSample("nn.HSigmoid()({}x)", found="input_x=", not_found=""),),
    calls=(CallRule("nn.*", "broke", error=r"\.construct\(\) got an unexpected keyword"),),
)
