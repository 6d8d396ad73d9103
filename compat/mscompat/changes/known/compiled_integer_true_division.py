from ..calls import CallRule
from ..model import Change, Evidence
from ..rules import Place, ScanSample
from ..support.scanning import INTEGER_DIVISION


def _is_compiled(place: Place) -> object:
    return INTEGER_DIVISION.where(place) and place.compiled_function()


CHANGE = Change(
    id="compiled-integer-true-division",
    title="In compiled code too, `/` on integer tensors gives Float32",
    api=("mindspore.jit", "mindspore.GRAPH_MODE", "mindspore.Tensor.__truediv__"),
    kind="silent",
    since="2.6.0",
    seen="In graph mode and under `jit`, `Tensor(7) / 2` was 3 and is 3.5. PyNative mode and `ops.div` "
    "changed one release earlier. `ops.RealDiv` still truncates.",
    remedy="Use `//` for whole quotients, and cast to float for others.",
    evidence=Evidence(measured=("2.5.0.dev20250119", "2.6.0.dev20250323")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/compiled.py::dividing_integers",),
    no_shim="the compiler does not go through the methods of Tensor",
    scan=(INTEGER_DIVISION._replace(where=_is_compiled, beside="jit ms_function"),),
    scan_samples=(
        ScanSample("@{}\ndef half():\n  return Tensor([7]) / 2", found="ms.jit", not_found="timed"),
        ScanSample("@ms.jit\ndef half():\n  return Tensor([{}]) / 2", found="7", not_found="7.0"),
    ),
    calls=(CallRule("Tensor.__*truediv__", "dtype", "compiled"),),
)
