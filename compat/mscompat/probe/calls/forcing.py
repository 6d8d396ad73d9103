"""Log the tensors that go into a call and come out of it, and put the first run's in their place."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from mscompat.probe.calls import nested
from mscompat.probe.calls.taps import Taps
from mscompat.probe.capture import tensors
from mscompat.probe.capture.reach import ByIdentity
from mscompat.probe.capture.steering import NUDGE, nudged
from mscompat.probe.capture.weights import SETTING, Weight
from mscompat.protocol.calls import UNFOLLOWED, CallWriter, LoggedCall, Operand, Operands, StoredArray

_IN_PLACE = re.compile(
    r"(?i)[a-z0-9]_$|__i(?!nvert)[a-z]+__$|setitem|assign|inplace"
    r"|^ops\.(index_?add|scatter_?(nd_?)?(add|sub|mul|div|min|max|update))$"
)


def changes_its_input(name: str) -> bool:
    """Whether an operator may change its first tensor, which must then be the program's own."""
    return bool(_IN_PLACE.search(name))


class Pairing(NamedTuple):
    """A call that is being made, and the same call in the first run if it is to be forced."""

    call: LoggedCall
    partner: LoggedCall | None
    is_nudged: bool = False


class _KnownTensor(NamedTuple):
    array: StoredArray | None
    source: tuple[int, str] | None
    era: int  # the array is known only while this is the present one


class Forcing:
    """Its methods read tensors, so they must be called with the interceptor muted."""

    def __init__(self, writer: CallWriter, taps: Taps, on_backward: Callable[[], None]) -> None:
        self._writer, self._taps, self._on_backward = writer, taps, on_backward
        self._seen: ByIdentity[_KnownTensor] = ByIdentity()
        self._era = 0
        self.first_values: ByIdentity[StoredArray] = ByIdentity()  # of parameters

    def forget_values(self) -> None:
        """Call this when a tensor may have changed in place. Until then, none is read twice."""
        self._era += 1

    def mark_unfollowed(self, result: Any) -> None:
        for tensor in nested.listed(result):
            self._seen.put(tensor, _KnownTensor(None, (UNFOLLOWED, ""), -1))

    def inputs(self, pairing: Pairing, arguments: Any, weigh: Callable[[Any], Weight]) -> Any:
        """Log the tensors among the arguments, and give the arguments to go on with."""
        call, numbers = pairing.call, count()

        def take(tensor: Any) -> Any:
            name = f"x{next(numbers)}"
            if tensors.is_parameter(tensor):
                self.weight(pairing, "inputs", name, weigh(tensor))
                return tensor
            is_kept = name == "x0" and call.kind == "operator" and changes_its_input(call.name)
            return self._tensor(pairing, "inputs", name, tensor, may_replace=not is_kept)

        return nested.mapped(arguments, take)

    def outputs(self, pairing: Pairing, result: Any, changed: Any = None, gradient_of: Any = None) -> Any:
        """Log a call's result, and give the result to go on with.

        `changed` is a tensor that it may have changed in place. `gradient_of` has the Weight of each gradient
        in the result, by the gradient's id.
        """
        numbers = count()
        if changed is not None and not tensors.is_parameter(changed):
            self._tensor(pairing, "outputs", "x0", changed, may_replace=False)

        def take(tensor: Any) -> Any:
            if tensors.is_parameter(tensor):
                return tensor
            weight = (gradient_of or {}).get(id(tensor))
            name = f"gradient of {weight.name}" if weight else f"y{next(numbers)}"
            forced = self._tensor(pairing, "outputs", name, tensor, may_replace=tensor is not changed)
            if weight:
                pairing.call.outputs[name] = pairing.call.outputs[name]._replace(parameter=weight.name)
            return forced

        is_data = pairing.call.kind == "batch"
        return nested.mapped(result, take, nested.is_tensor_or_array if is_data else tensors.is_tensor)

    def weight(self, pairing: Pairing, what: str, name: str, weight: Weight) -> None:
        """A Parameter is forced in place, because the optimizer and the gradient know it by its identity."""
        call, parameter = pairing.call, weight.parameter
        seen = self._seen.get(parameter)
        array = self._array(parameter, seen if not call.is_checked else None)
        wanted = self._wanted(pairing, what, name) if weight.role != SETTING else None
        if array and wanted and wanted.shape == array.shape:
            if pairing.is_nudged or wanted.content != array.content:
                tensors.assign(parameter, self._values(wanted, pairing.is_nudged))
        else:
            wanted = None
        source = seen.source if seen else None
        getattr(call, what)[name] = Operand(array, source, bool(wanted), weight.name, weight.role)
        is_changed = what == "outputs" and name in call.inputs and call.inputs[name].array != array
        self._seen.put(
            parameter, _KnownTensor(wanted or array, (call.number, name) if is_changed else source, self._era)
        )
        if array and not self.first_values.get(parameter):
            self.first_values.put(parameter, wanted or array)

    def _tensor(self, pairing: Pairing, what: str, name: str, tensor: Any, may_replace: bool) -> Any:
        call, seen = pairing.call, self._seen.get(tensor)
        array, source = self._array(tensor, seen), seen.source if seen else None
        wanted = self._wanted(pairing, what, name) if array and may_replace else None
        getattr(call, what)[name] = Operand(array, source, bool(wanted))
        replacement = None
        if array and wanted and (pairing.is_nudged or wanted.content != array.content):
            values = self._values(wanted, pairing.is_nudged)
            replacement = (
                values if isinstance(tensor, np.ndarray) else nested.from_array(wanted.dtype, values)
            )
        is_float = array and all("float" in each.dtype for each in (array, wanted or array))
        if call.is_recorded and may_replace and is_float and call.kind not in ("read", "batch"):
            listener = partial(self._gradient, pairing, what.replace("s", "_gradients"), name)
            tensor = self._taps.tap(tensor, listener, replacement)
        elif replacement is not None:
            tensor = replacement
        # What has been nudged is like nothing that is stored, and is read again.
        era = -1 if pairing.is_nudged else self._era
        self._seen.put(
            tensor, _KnownTensor(wanted or array, source if what == "inputs" else (call.number, name), era)
        )
        return tensor

    def _gradient(self, pairing: Pairing, what: str, name: str, gradient: Any) -> Any:
        self._on_backward()
        array, wanted = self._array(gradient, None), self._wanted(pairing, what, name)
        if not (array and wanted and wanted.shape == array.shape):
            wanted = None
        operand = getattr(pairing.call, what)[name] = Operand(array, None, bool(wanted))
        self._writer.gradient(pairing.call, what, name, operand)
        if array and wanted and (pairing.is_nudged or wanted.content != array.content):
            return nested.from_array(wanted.dtype, self._values(wanted, pairing.is_nudged))
        return gradient

    def _array(self, tensor: Any, seen: _KnownTensor | None) -> StoredArray | None:
        if seen and seen.era == self._era:
            return seen.array
        if not tensors.is_readable(tensor):
            return None
        dtype, array = tensors.read(tensor)
        return None if array.dtype.kind == "O" else self._writer.store(dtype, array)

    @staticmethod
    def _wanted(pairing: Pairing, what: str, name: str) -> StoredArray | None:
        operands: Operands = getattr(pairing.partner, what) if pairing.partner else {}
        return operands[name].array if name in operands else None

    @staticmethod
    def _values(stored: StoredArray, is_nudged: bool) -> Any:
        array = stored.load()
        return nudged(array, stored.dtype, NUDGE, 0) if is_nudged and "float" in stored.dtype else array
