"""What a program did to one of MindSpore's layers after making it, so that `reduce` can do the same."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

from mscompat.probe.calls.layers import Layers, is_of_mindspore
from mscompat.probe.calls.spelling import Speller
from mscompat.probe.capture import tensors
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.sites import Sites
from mscompat.probe.capture.weights import Weight
from mscompat.probe.importing import wrap

_MAX_INITIALIZERS = 50
_PRECISIONS = {"fp16": "float16", "bf16": "bfloat16"}  # by the flag that `to_float` sets


class Setups:
    """Make one before the program makes any layer."""

    def __init__(self, mindspore: Any, sites: Sites, layers: Layers, speller: Speller) -> None:
        self._speller = speller
        self._assigned: ByIdentity[dict[str, Any]] = ByIdentity()
        self.initializers: list[str] = []  # as code, each that has filled a tensor
        assign = mindspore.nn.Cell.__setattr__

        def note_and_assign(cell: Any, name: str, value: Any) -> None:
            assign(cell, name, value)
            if is_of_mindspore(cell) and not sites.is_foreign(sys._getframe(1).f_code.co_filename):
                self._assigned.put(cell, {**(self._assigned.get(cell) or {}), name: value})

        mindspore.nn.Cell.__setattr__ = note_and_assign
        initializer = sys.modules["mindspore.common.initializer"].Initializer
        layers.watch_construction(initializer)

        @wrap(initializer, "__call__")
        def note_initializer(original: Callable[..., Any], own: Any, *arguments: Any) -> Any:
            code = speller.object(own)
            if code not in self.initializers and len(self.initializers) < _MAX_INITIALIZERS:
                self.initializers.append(code)
            return original(own, *arguments)

    def of(self, cell: Any) -> list[str]:
        """Each is code that follows the cell's name and a dot, such as `set_train()` or `momentum = 0.8`."""
        if not is_of_mindspore(cell):
            return []
        flags = vars(cell)
        done = ["set_train()"] if cell.training else []
        done += [f"to_float(ms.{dtype})" for flag, dtype in _PRECISIONS.items() if flags.get(flag)]
        for name, value in (self._assigned.get(cell) or {}).items():
            if not tensors.is_parameter(value):  # it is among the call's inputs
                done.append(f"{name} = {self._speller.value(value)}")
        return done


def held_by(optimizer: Any, weights: Mapping[str, Weight]) -> dict[str, str]:
    """Where an optimizer keeps each of these, as in `parameters[0]`, `moments[0]` or `global_step`."""
    places = {id(each): name for name, each in optimizer._params.items()}
    groups = {name: each for name, each in vars(optimizer).items() if type(each).__name__ == "ParameterTuple"}
    for name, group in {**groups, "": optimizer.parameters}.items():
        places.update({id(each): f"{name or 'parameters'}[{at}]" for at, each in enumerate(group)})
    return {
        name: places[id(each.parameter)] for name, each in weights.items() if id(each.parameter) in places
    }
