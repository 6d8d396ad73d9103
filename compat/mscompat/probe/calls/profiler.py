"""Charge each moment of a run, and each rise of its peak memory, to the layer and operator that is running.

MindSpore is made to finish each operator before it goes on, so on a device too the time is the operator's.
"""

from __future__ import annotations

import _thread
import os
import resource
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, process_time, sleep
from typing import Any, NamedTuple

from mscompat.probe.calls import nested
from mscompat.probe.calls.intercept import Interceptor, Invocation
from mscompat.probe.calls.layers import LayerName, Layers, is_of_mindspore, is_wrapper
from mscompat.probe.calls.uncompiled import Uncompiled
from mscompat.probe.capture import tensors
from mscompat.probe.capture.hooks import optimizer_types
from mscompat.probe.capture.meter import Meter, peak_bytes, queued_seconds, unhindered
from mscompat.probe.capture.sites import Sites
from mscompat.protocol.events import emit, printable

_MAX_ACCOUNTS = 20_000  # of one process; a program that makes ever new kinds of layers could have no end
_TIME_SLICE = 0.001  # in less time than this, other work has hardly had the core
_SAMPLING_SECONDS = 0.01


class Owner(NamedTuple):
    """A layer, or a part of the program that is outside any. `records/usage.py` explains the fields."""

    type: str
    network: str = ""
    cell: str | None = None
    made_at: str = ""
    is_compiled: bool = False


class Account(NamedTuple):
    owner: Owner
    operator: str | None = None  # None for the owner's own Python code
    path: str = ""
    line: int = 0
    is_backward: bool = False


_OTHER_CODE = Account(Owner("other code"))
_GRADIENT = Account(Owner("gradient"))  # what a gradient function does outside its layers


class Profiler:
    """Make it as soon as MindSpore is imported. It follows one thread at a time: whichever is in a call."""

    def __init__(self, mindspore: Any, report: str, sites: Sites, meter: Meter, uncompiles: bool) -> None:
        self._mindspore, self._report, self._sites, self._meter = mindspore, report, sites, meter
        self._layers, self._optimizers = Layers(mindspore, sites), optimizer_types(mindspore)
        self._uncompiled = Uncompiled(mindspore) if uncompiles else None
        self._executor = sys.modules[mindspore.nn.Cell.__module__]._pynative_executor
        self._sees_backward = hasattr(mindspore.Tensor, "register_hook")
        mindspore.set_context(pynative_synchronize=True)
        self._interceptor = Interceptor(mindspore, self._on_call)
        self._interceptor.watch_layers()
        self._interceptor.watch_operators()
        self._begin()
        os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        # CPU time, elapsed time, bytes.
        self._spent: defaultdict[Account, list[float]] = defaultdict(_nothing)
        self._calls: Counter[Account] = Counter()
        self._turn, self._thread = threading.Lock(), 0
        self._current = _OTHER_CODE
        self._layer: Any = None  # the nearest that has a name
        self._name: LayerName | None = None
        self._is_backward = self._has_compiled = False
        self._lines: defaultdict[Account, Counter[tuple[str, int]]] = defaultdict(Counter)
        self._is_sampling = False
        self._cores = len(os.sched_getaffinity(0))
        self._faults, self._peak = 0, peak_bytes()
        self._last, self._queued = self._clocks(), queued_seconds() - self._meter.start_up.queued

    def finish(self) -> None:
        self._interceptor.remove()
        self._is_sampling = False
        self._turn_to(_OTHER_CODE)
        spent, self._spent = self._spent, defaultdict(_nothing)
        if self._calls:
            charges = [self._charge(account, *amounts) for account, amounts in spent.items()]
            facts = {"has_compiled": self._has_compiled, "sees_backward": self._sees_backward}
            emit(self._report, profile={"charges": charges, **facts})
            self._calls.clear()

    def _clocks(self) -> tuple[float, float]:
        start_up = self._meter.start_up
        return process_time() - start_up.cpu, monotonic() - start_up.wall

    def _turn_to(self, account: Account) -> None:
        """Charge all since the last turn to the current account."""
        (cpu, wall), spent = self._clocks(), self._spent[self._current]
        spent[0] += cpu - self._last[0]
        if (elapsed := wall - self._last[1]) > _TIME_SLICE:
            queued = queued_seconds() - self._meter.start_up.queued
            elapsed = unhindered(elapsed, queued - self._queued, cpu - self._last[0], self._cores)
            self._queued = queued
        spent[1] += elapsed
        # The peak is slow to read, and cannot rise without a page fault.
        if (faults := resource.getrusage(resource.RUSAGE_SELF).ru_minflt) != self._faults:
            peak = max(self._peak, peak_bytes())
            spent[2] += peak - self._peak
            self._faults, self._peak = faults, peak
        is_known = len(self._spent) < _MAX_ACCOUNTS or account in self._spent
        self._current, self._last = account if is_known else _OTHER_CODE, self._clocks()

    def _on_call(self, call: Invocation) -> Any:
        if self._thread == threading.get_ident():
            return self._unseen(call) if self._is_backward else self._time(call)
        # MindSpore's own threads and data workers run beside the program, which pays only by waiting.
        if not self._sites.is_of_the_program() or not self._turn.acquire(blocking=False):
            return self._unseen(call)
        self._thread = threading.get_ident()
        if not self._is_sampling:
            self._is_sampling = True
            # A program that lists its threads will not see it.
            _thread.start_new_thread(self._sample_lines, ())
        try:
            return self._time(call)
        finally:
            self._thread, self._is_backward = 0, False
            self._turn.release()

    def _sample_lines(self) -> None:
        """Plain Python, such as a loop or a sleep, makes no call that would say which line is running."""
        while self._is_sampling:
            account = self._current
            if not (account.operator or account.is_backward):
                frame = sys._current_frames().get(self._thread or threading.main_thread().ident or 0)
                while frame and self._sites.is_foreign(frame.f_code.co_filename):
                    frame = frame.f_back
                if frame and frame.f_lineno:
                    self._lines[account][frame.f_code.co_filename, frame.f_lineno] += 1
                del frame  # it holds the program's tensors
            sleep(_SAMPLING_SECONDS)

    def _unseen(self, call: Invocation) -> Any:
        with self._interceptor.muted:
            return call.run()

    def _time(self, call: Invocation) -> Any:
        outer = self._current, self._layer, self._name
        account, is_opaque = self._account_of(call)
        self._calls[account] += account != self._current
        self._turn_to(account)
        try:
            if is_opaque:
                result = self._unseen(call)
                if account.owner.is_compiled or call.kind == "layer":  # these may return before they are done
                    self._executor.sync()
            elif call.kind == "compiled":
                result = Uncompiled.call_function(call)(*call.arguments, **call.keywords)
            else:
                result = call.run()
            if call.kind in ("layer", "operator"):
                self._watch_gradients(call, result, account)
            return result
        finally:
            self._is_backward &= call.kind != "gradient"
            account, self._layer, self._name = outer
            self._turn_to(account)

    def _account_of(self, call: Invocation) -> tuple[Account, bool]:
        """Who pays for a call, and whether the calls inside it go unseen."""
        current = self._current
        frame = self._sites.nearest_frame()
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)
        if call.kind == "batch":
            return Account(Owner("dataset"), None, *place), True
        if call.kind in ("operator", "read"):
            is_in_layer = current.owner.cell is not None
            owner = current.owner if is_in_layer else Owner(frame.f_code.co_name if frame else "other code")
            return Account(owner, call.name, *place), True
        if call.kind == "layer" and isinstance(call.target, self._optimizers):
            return Account(self._owner(call.target, "", None), None, *place), True
        if call.kind == "compiled" and str(call.target.fn.__module__).startswith("mindspore."):
            if not self._uncompiled and call.name == "after_grad":
                return Account(Owner("gradient", is_compiled=True), None, *place), True
            return current, True
        if call.kind == "compiled" or self._is_graph_mode():
            self._has_compiled = True
            if not self._uncompiled:
                return Account(Owner(call.name, is_compiled=True), None, *place), True
        if call.kind == "gradient":
            return _GRADIENT, False
        if call.kind == "layer" and not is_wrapper(call.target):
            return self._enter_layer(call.target, place), False
        return current, False

    def _enter_layer(self, layer: Any, place: tuple[str, int]) -> Account:
        self._name = self._layers.name_of(layer, self._layer, self._name)
        self._layer = layer
        code = getattr(layer.construct, "__code__", None)
        if code and not self._sites.is_foreign(code.co_filename):
            place = code.co_filename, code.co_firstlineno
        return Account(self._owner(layer, *self._name), None, *place)

    def _owner(self, layer: Any, network: str, cell: str | None) -> Owner:
        making = self._layers.makings.get(layer)
        made_at = "{}:{}".format(*making.site) if making and making.site[0] else ""
        return Owner(type(layer).__name__, network, cell, made_at)

    def _is_graph_mode(self) -> bool:
        if self._uncompiled:
            return self._uncompiled.is_graph_mode
        return bool(self._mindspore.get_context("mode") == self._mindspore.GRAPH_MODE)

    def _watch_gradients(self, call: Invocation, result: Any, account: Account) -> None:
        """A tensor's hook runs just before the backward step of whatever made it, in any order of the steps.

        A tap would only show when the gradient has reached the tensor, and would add steps of its own.
        """
        if not (self._sees_backward and self._executor.requires_grad()):
            return
        bprop = getattr(call.target, "bprop", None) if call.kind == "layer" else None
        if call.kind == "layer" and not bprop:
            return
        if (code := getattr(bprop, "__code__", None)) and not is_of_mindspore(call.target):
            account = account._replace(path=code.co_filename, line=code.co_firstlineno)
        given = set(map(id, nested.listed(call.arguments))) if call.kind == "operator" else ()
        with self._interceptor.muted:
            for tensor in nested.listed(result):
                if id(tensor) not in given and not tensors.is_parameter(tensor):
                    with suppress(RuntimeError, TypeError, ValueError):  # it needs no gradient
                        tensor.register_hook(self._hook(account._replace(is_backward=True)))

    def _hook(self, account: Account) -> Callable[[Any], None]:
        def on_gradient(_: Any) -> None:
            if self._thread:  # and not under `backward()`, whose end would not be seen
                self._is_backward = True
                self._turn_to(account)

        return on_gradient

    def _charge(self, account: Account, cpu: float, elapsed: float, size: float) -> dict[str, object]:
        lines = dict(self._lines[account])  # a copy, as the sampling may not have stopped yet
        busiest = max(lines, key=lines.__getitem__, default=(account.path, account.line))
        file, line, text = self._sites.source_line(*busiest)
        return {
            **account.owner._replace(made_at=printable(account.owner.made_at))._asdict(),
            "operator": account.operator,
            "is_backward": account.is_backward,
            "file": file,
            "line": line,
            "text": text,
            "calls": self._calls[account],
            "cpu": max(0.0, cpu),  # an import in one account may be taken off in the next
            "elapsed": max(0.0, elapsed),
            "megabytes": size / 1e6,
        }


def _nothing() -> list[float]:
    return [0.0, 0.0, 0.0]
