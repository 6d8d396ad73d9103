"""See the gradient that reaches a tensor in PyNative mode, and put other values in the place of either."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from itertools import count
from typing import Any

from mscompat.probe.calls import nested
from mscompat.probe.capture import tensors

OnGradient = Callable[[Any], Any]  # returns the gradient to go on with


class Taps:
    """A tap is a layer that passes its input on, and has a `bprop` of its own.

    `assign_value` would zero the gradient. `register_hook` would give the sum over all uses of a tensor, and
    older releases lack it.
    """

    def __init__(self, mindspore: Any, muted: AbstractContextManager[None]) -> None:
        self._mindspore, self._muted = mindspore, muted
        self._executor = sys.modules[mindspore.nn.Cell.__module__]._pynative_executor
        self._listeners: dict[int, OnGradient] = {}
        self._replacements: dict[int, Any] = {}
        self._numbers = count()
        self._must_copy = self._is_first_made = False
        taps = self

        class Tap(mindspore.nn.Cell):  # type: ignore[misc]
            def construct(self, x: Any, number: int) -> Any:
                return taps._replacements.pop(number, x)

            def bprop(self, x: Any, number: int, out: Any, dout: Any) -> Any:
                # Older releases want a gradient for the number too.
                return taps._pass_back(x, number, dout), mindspore.Tensor(0) if taps._must_copy else None

        self._tap = Tap()

    def is_recording(self) -> bool:
        """Whether operators are being recorded for a backward pass."""
        asks = getattr(self._executor, "requires_grad", None) or self._executor.grad_flag
        return bool(asks())

    def tap(self, tensor: Any, on_gradient: OnGradient, replacement: Any = None) -> Any:
        """A tensor to go on with. `on_gradient` is called at most once, perhaps in another thread."""
        if not self._is_first_made:
            self._is_first_made = True
            if replacement is not None:  # only a tap without one shows whether this is an older release
                self.tap(tensor, lambda gradient: gradient)
        if replacement is None and self._must_copy:
            dtype, array = tensors.read(tensor)
            replacement = nested.from_array(dtype, array)
        number = next(self._numbers)
        if replacement is not None:
            self._replacements[number] = replacement
        with self._muted:
            tapped = self._tap(tensor, number)
        # 2.7.0 records a `bprop` in a queue. The next operator could overtake it, and so cut the gradient.
        self._executor.sync()
        if tapped is tensor:  # up to 2.6. The tap would see the gradient of every later use of the tensor
            self._must_copy = True
            return self.tap(tensor, on_gradient)
        self._listeners[number] = on_gradient
        return tapped

    def _pass_back(self, tensor: Any, number: int, gradient: Any) -> Any:
        with self._muted:
            if listener := self._listeners.pop(number, None):
                gradient = listener(gradient)
            # A replacement may have another shape or type than the tensor.
            if gradient.shape != tensor.shape:
                return self._mindspore.ops.zeros_like(tensor)
            return gradient if gradient.dtype == tensor.dtype else gradient.astype(tensor.dtype)
