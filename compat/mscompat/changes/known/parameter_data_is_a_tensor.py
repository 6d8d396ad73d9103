from __future__ import annotations

import ast
import inspect
import sys
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Edit, Editor, Rule, ScanSample

# What a Parameter has and a Tensor lacks.
_OF_PARAMETERS = (
    *("set_data", "name", "init_data", "requires_grad", "comm_fusion", "layerwise_parallel"),
    *("parallel_optimizer", "sliced", "inited_param", "key"),
)


def undo(patch: Patch) -> None:
    from mindspore import Parameter, Tensor

    current = inspect.getattr_static(Parameter, "data", None) or inspect.getattr_static(Tensor, "data")

    def read(parameter: Any) -> Any:
        # MindSpore's own code relies on the new meaning.
        is_own = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0] == "mindspore"
        return current.__get__(parameter) if is_own else parameter

    patch.set(Parameter, "data", property(read, current.__set__))


def _drop_data(editor: Editor) -> list[Edit] | None:
    """`weight.data.set_data` becomes `weight.set_data`."""
    node = editor.node
    inner = node.value if isinstance(node, ast.Attribute) and node.attr != "data" else node
    if isinstance(inner, ast.Attribute) and inner.attr == "data":
        return [editor.remove_attribute(inner)]
    return None


CHANGE = Change(
    id="parameter-data-is-a-tensor",
    title="`Parameter.data` is a detached Tensor, not the Parameter itself",
    api=("mindspore.Parameter",),
    kind="silent",
    since="2.8.0",
    seen="No gradient flows through `weight.data` any more, so a weight that is used that way stops "
    "learning, and `weight.data.requires_grad = False` no longer freezes one. "
    "`weight.data.assign_value` leaves the weight as it was. "
    "Reading `set_data`, `name` or `requires_grad` of `weight.data` raises AttributeError.",
    remedy="Drop `.data`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared=False,
    notes_read="2.8.0",
    declared_note="the notes of 2.8.0 list `Tensor.data` as new, and say nothing of `Parameter.data`",
    witnesses=(
        "model/tensors.py::gradient_through_parameter_data",
        "operators/reported.py::freezing_through_parameter_data",
    ),
    undo=undo,
    shim_limits="It does not reach compiled code.",
    scan=(
        Rule(
            at="Parameter.data",
            then=" ".join(f".{name}" for name in _OF_PARAMETERS),
            error="AttributeError",
            fix=_drop_data,
        ),
        Rule(at="Parameter.data", then=" ".join(f"={name}" for name in _OF_PARAMETERS), fix=_drop_data),
        Rule(at="Parameter.data", then=".assign_value .requires_grad_", fix=_drop_data),
        Rule(at="Parameter.data", where=lambda place: place.function == "construct", fix=_drop_data),
    ),
    scan_samples=(
        ScanSample("Parameter(x).data.{}", found="name", not_found="shape"),
        ScanSample("nn.Dense(2, 1).weight{}.requires_grad = False", found=".data", not_found=""),
        ScanSample(
            "for p in net.get_parameters(): p.data.{} = False", found="requires_grad", not_found="note"
        ),
        ScanSample("def freeze(p): p.{}.requires_grad = False", found="data", not_found="weight"),
        ScanSample("w = Parameter(x)\ndef {}(x): return x * w.data", found="construct", not_found="show"),
    ),
)
