"""What the shims for layers and their initial values have in common."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from ..patching import Patch, Unavailable

# The methods of Tensor that ran a pending initializer before they changed shape or type.
RESHAPING = (
    *("reshape", "view", "flatten", "ravel", "squeeze", "unsqueeze", "expand_dims", "broadcast_to"),
    *("transpose", "permute", "swapaxes", "astype", "copy"),
)
_OLD_DEFAULTS = {"weight_init": "normal", "bias_init": "zeros"}


def require_cpu() -> None:
    """For a shim that imitates a kernel of the CPU, and would make any other device wrong."""
    import mindspore

    if mindspore.get_context("device_target") != "CPU":
        raise Unavailable("the change was measured on the CPU alone, and its shim is for that device")


def wrap_optimizer_call(patch: Patch) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As `patch.wrap`. The inherited method is looked up at each call, as others may patch Cell later."""
    from mindspore import nn

    if "__call__" not in vars(nn.Optimizer):
        patch.set(nn.Optimizer, "__call__", lambda *args, **kwargs: nn.Cell.__call__(*args, **kwargs))
    return patch.wrap(nn.Optimizer, "__call__")


def defaults_to_none(layer: type) -> bool:
    return inspect.signature(vars(layer)["__init__"]).parameters["weight_init"].default is None


def start_from_normal(patch: Patch, layer: type) -> None:
    """Give a layer the old initializers wherever it is given none."""
    signature = inspect.signature(vars(layer)["__init__"])

    @patch.wrap(layer, "__init__")
    def with_old_defaults(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        call = signature.bind(*args, **kwargs)
        for name, default in _OLD_DEFAULTS.items():
            if call.arguments.get(name) is None:
                call.arguments[name] = default
        original(*call.args, **call.kwargs)
