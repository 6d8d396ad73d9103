import ast

from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Place, Rule, ScanSample


def _has_empty_shape(place: Place) -> bool:
    shapes = place.node.args[:1] if isinstance(place.node, ast.Call) else []
    return any(isinstance(each, ast.Tuple) and not each.elts for each in shapes)


CHANGE = Change(
    id="ones-refuses-empty-shape",
    title="On the CPU, `ops.ones(())` raises",
    api=("mindspore.ops.ones",),
    kind="breaking",
    since="2.5.0",
    seen="It gave a 0-d tensor. With no `dtype`, it now raises TypeError.",
    remedy="Pass a `dtype`.",
    evidence=Evidence(measured=("2.0.0", "2.5.0.dev20250119")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/methods.py::ones_with_no_dimension",),
    last_without="2.0.0",
    no_shim="a function that stood in for it would have to be parsed by the graph compiler",
    scan=(Rule(lambda use: use.omits("dtype"), where=_has_empty_shape, error="TypeError"),),
    scan_samples=(ScanSample("ops.ones({})", found="()", not_found="(2,)"),),
    calls=(CallRule("ops.ones ops.zeros", "broke", error=r"Select CPU operator\[(Ones|Zeros)\]"),),
)
