from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..model import Change, Evidence
from ..patching import Patch
from ..rules import Rule, ScanSample

_STEP = 0  # the command that only hands back the seed and the offset


def undo(patch: Patch) -> None:
    from mindspore.ops import Primitive, auto_generate
    from mindspore.ops.operations import _inner_ops

    @patch.wrap(_inner_ops.Generator, "__init__")
    def with_optional_state(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        if args or kwargs:
            original(self, *args, **kwargs)
        else:
            Primitive.__init__(self, "Generator")
            self.add_prim_attr("side_effect_mem", True)

    @patch.wrap(_inner_ops.Generator, "__call__")
    def with_state_from_inputs(original: Callable[..., Any], self: Any, cmd: int, inputs: Any) -> Any:
        if hasattr(self, "_generator_impl"):
            return original(self, cmd, inputs)
        if cmd == _STEP:
            return inputs[0], inputs[1]
        return auto_generate.Generator()(cmd, inputs)


CHANGE = Change(
    id="generator-primitive-takes-state",
    title="The private `Generator` primitive needs a seed and an offset when it is built",
    api=("mindspore.ops.operations._inner_ops.Generator",),
    kind="internal",
    since="2.8.0",
    seen="Adapters that imitate PyTorch build it as `Generator()`. That now raises TypeError.",
    remedy="Use `mindspore.Generator`.",
    evidence=Evidence(measured=("2.7.2", "2.8.0")),
    declared_note="the notes were not read for this change",
    witnesses=("operators/reported.py::building_the_generator_primitive",),
    symptoms=(r"Generator\.__init__\(\) missing 2 required positional arguments: 'seed' and 'offset'",),
    undo=undo,
    scan=(
        Rule(
            lambda use: not (use.positional or use.keywords or use.has_unpacking),
            error="TypeError",
        ),
    ),
    scan_samples=(
        ScanSample("from mindspore.ops.operations._inner_ops import Generator\nGenerator({})", "", "a, b"),
    ),
)
