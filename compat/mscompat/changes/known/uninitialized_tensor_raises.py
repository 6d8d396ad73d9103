from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample
from ..support.layers import RESHAPING
from ..support.scanning import THEN_RESHAPED, add_init_data, is_uninitialized

_ARITHMETIC = [f"__{side}{name}__" for name in ("add", "sub", "mul", "truediv") for side in ("", "r")]
_OTHERS = ("__neg__", "__getitem__", "__lt__", "__le__", "__gt__", "__ge__", "sum", "mean")
_MAKERS = "common.initializer.initializer Tensor"


def undo(patch: Patch) -> None:
    from mindspore import Parameter, Tensor
    from mindspore.common.initializer import initializer

    def as_read(value: Any) -> Any:
        is_pending = isinstance(value, Tensor) and value.has_init and not isinstance(value, Parameter)
        return initializer("zeros", value.shape, value.dtype).init_data() if is_pending else value

    def on_zeros(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return original(*map(as_read, args), **kwargs)

    for name in (*RESHAPING, *_ARITHMETIC, *_OTHERS):
        if not hasattr(getattr(Tensor, name), "runs_initializer"):  # by the shim for an earlier release
            patch.wrap(Tensor, name)(on_zeros)


CHANGE = Change(
    id="uninitialized-tensor-raises",
    title="An operator on a Tensor whose initializer has not run raises, where it read zeros",
    api=("mindspore.common.initializer.initializer",),
    kind="breaking",
    since="2.7.1",
    seen="Reshaping the result of `initializer` or `Tensor(init=...)`, or computing with it, raises "
    "RuntimeError. Before, "
    "operators took it for zeros, whatever the initializer. `astype` and `copy` can crash the "
    "process.",
    remedy="Call `.init_data()` on such a Tensor before anything else.",
    evidence=Evidence(measured=("2.7.0", "2.7.1")),
    declared=False,
    notes_read="2.7.1",
    witnesses=(
        "model/layers.py::weights_from_a_reshaped_initializer",
        "model/tensors.py::arithmetic_on_an_initializer",
    ),
    symptoms=(r"RuntimeError: The Tensor.* is uninitialized",),
    undo=undo,
    shim_needs=("reshaped-initializer-is-zeros",),
    shim_limits="It brings the silent zeros back. It covers Tensor's methods that change shape or type, and "
    "its arithmetic, ordering, indexing, `sum` and `mean`; a function of `ops` still raises.",
    scan=(
        Rule(
            is_uninitialized,
            at=_MAKERS,
            then=f"{THEN_RESHAPED} .sum .mean .max .min",
            error="RuntimeError",
            fix=add_init_data,
        ),
        Rule(is_uninitialized, at=_MAKERS, then="+ / == [] [:] operand", error="RuntimeError"),
    ),
    scan_samples=(
        ScanSample(
            "x = ms.common.initializer.initializer('ones', [2]); {}; x * 2",
            found="pass",
            not_found="x.init_data()",
        ),
        ScanSample("Tensor(shape=[2], dtype=ms.float32, init={}) + 1", found="how", not_found="None"),
        ScanSample("x = Tensor(shape=[2], init=how); {}(x)", found="ops.abs", not_found="Parameter"),
        ScanSample("x = Tensor(shape=[2], init=how); {}(x)", found="nn.ReLU()", not_found="ops.shape"),
    ),
)
