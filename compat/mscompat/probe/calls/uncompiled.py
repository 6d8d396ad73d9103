"""Run in PyNative mode what a program would have compiled, so that its layers and operators can be seen.

`MS_JIT=0` does not serve: it would also uncompile MindSpore's optimizers, which every user runs compiled, and
it leaves `grad` in graph mode.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mscompat.probe.calls.intercept import Invocation


class Uncompiled:
    """Keeps MindSpore in PyNative mode. The program is told the mode that it asked for."""

    def __init__(self, mindspore: Any) -> None:
        self._mindspore, self._context = mindspore, mindspore.context._context()
        self._set_mode = self._context.setters["mode"]
        self.is_graph_mode: bool = mindspore.get_context("mode") == mindspore.GRAPH_MODE
        self._set_mode(self._context, mindspore.PYNATIVE_MODE)

        def note_mode(context: Any, mode: int) -> None:
            self.is_graph_mode = mode == mindspore.GRAPH_MODE
            self._set_mode(context, mindspore.PYNATIVE_MODE if self.is_graph_mode else mode)

        self._context.setters["mode"] = note_mode
        for module in (mindspore, mindspore.context):
            module.get_context = self._answering(module.get_context)

    @staticmethod
    def call_function(call: Invocation) -> Callable[..., Any]:
        """For a call of the kind "compiled": the Python function, which takes the same arguments."""
        function: Callable[..., Any] = call.target.fn
        return function

    @contextmanager
    def graph_mode(self) -> Iterator[None]:
        self._set_mode(self._context, self._mindspore.GRAPH_MODE)
        try:
            yield
        finally:
            self._set_mode(self._context, self._mindspore.PYNATIVE_MODE)

    def _answering(self, get_context: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(get_context)
        def answer(attr_key: str) -> Any:
            asker = str(sys._getframe(1).f_globals.get("__name__"))
            if attr_key == "mode" and self.is_graph_mode and not asker.startswith("mindspore."):
                return self._mindspore.GRAPH_MODE
            return get_context(attr_key)

        return answer
