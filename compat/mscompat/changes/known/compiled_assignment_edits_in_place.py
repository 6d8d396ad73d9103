from __future__ import annotations

import ast
from contextlib import suppress
from importlib import import_module

from ..calls import CallRule
from ..model import Change, Evidence
from ..patching import Patch, Unavailable
from ..rules import Place, Rule, ScanSample
from ..support.aliases import is_shared

_SWITCH = "JIT_ENABLE_AUGASSIGN_INPLACE"
_HOMES = ("mindspore.graph._parse.compile_config", "mindspore._extends.parse.compile_config")


def undo(patch: Patch) -> None:
    for home in _HOMES:
        with suppress(ImportError):
            if hasattr(settings := import_module(home), _SWITCH):
                patch.set(settings, _SWITCH, "0")
                return
    raise Unavailable(f"this build's compiler has no {_SWITCH}")


def _edits_shared_tensor(place: Place) -> bool:
    function, edit = place.compiled_function(), place.node
    if function is None or not isinstance(edit, ast.AugAssign):
        return False
    # A value of unknown type that a method counts up or down is far more often an int than a tensor.
    is_method = [each.arg for each in function.args.args[:1]] == ["self"]
    is_counting = isinstance(edit.op, (ast.Add, ast.Sub)) and type(place.use.positional[0].constant) is int
    if is_method and is_counting and place.use.receiver.kind == "unknown":
        return False
    return is_shared(function, edit)


_BLOCK = "ms.set_context(mode=ms.GRAPH_MODE)\nclass Block(nn.Cell):\n  def construct(self, x):\n    "

CHANGE = Change(
    id="compiled-assignment-edits-in-place",
    title="In compiled code, `+=` and its like edit the tensor in place",
    api=("mindspore.jit", "mindspore.GRAPH_MODE", "mindspore.Tensor.__iadd__"),
    kind="silent",
    since="2.8.0",
    seen="In graph mode and under `jit`, `+=`, `-=`, `*=`, `/=`, `//=` and `%=` now also change every other "
    "name for that tensor, such as the skip of a residual block or the caller's argument. The result keeps "
    "the old type, so integers `+= 1.5` are cut, and a right side that is larger raises RuntimeError. "
    "On the CPU, PyNative mode still makes a new tensor.",
    remedy="Write `out = out + y`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0"), read="compile_config.py of both wheels"),
    declared=True,
    declared_note="in part: for Ascend only",
    witnesses=(
        "operators/compiled.py::augmented_assignment",
        "operators/compiled.py::assigning_to_an_argument",
    ),
    undo=undo,
    shim_limits="It holds for code that is compiled while it is applied.",
    scan=(
        Rule(
            at=" ".join(
                f"Tensor.__i{name}__" for name in ("add", "sub", "mul", "truediv", "floordiv", "mod")
            ),
            where=_edits_shared_tensor,
            beside="jit ms_function",
        ),
    ),
    scan_samples=(
        ScanSample(
            _BLOCK + "y = x * 2; skip = {}\n    y += 1\n    return y + skip", found="y", not_found="x"
        ),
        ScanSample(
            _BLOCK + "skip = x\n    x = {}\n    x *= 2\n    return x + skip", found="x", not_found="f(x)"
        ),
        ScanSample(
            _BLOCK
            + "x = x * 2; kept = []\n    for f in fs:\n      x += 1\n      kept.append({})\n    return kept",
            found="x",
            not_found="f(x)",
        ),
        ScanSample(_BLOCK.replace("GRAPH", "{}") + "x -= 1", found="GRAPH", not_found="PYNATIVE"),
        ScanSample(_BLOCK.replace("x)", "x, n=0)") + "{} += 1", found="x", not_found="n"),
        ScanSample("@{}\ndef step(x):\n  x /= 2", found="ms.jit", not_found="timed"),
        ScanSample("def step(x):\n  x /= 2\nms.jit({})", found="step", not_found="other"),
    ),
    calls=(CallRule("Tensor.__i*__", "values not-finite dtype shape broke", "compiled"),),
)
