"""Wrap the few places in MindSpore through which every batch, step and evaluation passes.

Functions that MindSpore may compile are left alone, as its parser reads their source.
"""

from __future__ import annotations

import atexit
import importlib
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import MethodType
from typing import Any

from mscompat.changes.patching import Patch
from mscompat.probe import context
from mscompat.trace.inside.orders import Orders
from mscompat.trace.inside.reach import Surveyor
from mscompat.trace.inside.recorder import LossIn, Recorder
from mscompat.trace.inside.sites import Sites

Original = Callable[..., Any]
_HERE = os.path.dirname(__file__)


def install(mindspore: Any, orders: Orders, job: dict[str, Any]) -> None:
    hooks = _Hooks(mindspore, orders, lambda: context.conclude(job))
    hooks.watch_datasets()
    hooks.watch_construction()
    hooks.watch_calls()
    hooks.watch_gradients()
    hooks.watch_evaluation()
    atexit.register(hooks.finish)  # after MindSpore's own handlers, so it runs before them


class _Hooks:
    def __init__(self, mindspore: Any, orders: Orders, before_exit: Callable[[], None]) -> None:
        self._mindspore, self._wrap = mindspore, Patch().wrap
        self._iterator = importlib.import_module("mindspore.dataset.engine.iterators").Iterator
        experimental = getattr(getattr(mindspore, "experimental", None), "optim", None)
        self._optimizers = tuple(each.Optimizer for each in (mindspore.nn, experimental) if each)
        self._sites = Sites(orders.folders, os.path.dirname(mindspore.__file__))
        self._surveyor = Surveyor(mindspore, self._optimizers)
        self._recorder = Recorder(orders, self._sites, self._iterator.__next__, before_exit)
        self._thread: int | None = threading.main_thread().ident
        self._is_busy = False  # inside a call that is being recorded
        os.register_at_fork(after_in_child=lambda: setattr(self, "_thread", None))

    def watch_datasets(self) -> None:
        recorder = self._recorder

        @self._wrap(self._mindspore.dataset.Dataset, "__init__")
        def note_site(original: Original, dataset: Any, *arguments: Any, **keywords: Any) -> None:
            original(dataset, *arguments, **keywords)
            recorder.batches.made_at.put(dataset, self._sites.here())

        @self._wrap(self._iterator, "__init__")
        def note_pipeline(
            original: Original, iterator: Any, dataset: Any, *rest: Any, **keywords: Any
        ) -> None:
            original(iterator, dataset, *rest, **keywords)
            recorder.batches.open(iterator, dataset)

        @self._wrap(self._iterator, "__next__")
        def record_batch(original: Original, iterator: Any) -> Any:
            if not self._is_outermost():
                if type(threading.current_thread()).__name__ != "_DummyThread" and not self._is_ours():
                    recorder.writer.remark("unseen", "batches")
                return original(iterator)
            with self._busy():
                return recorder.next_batch(iterator)

        @self._wrap(self._mindspore.dataset.Dataset, "device_que")
        def note_sink(original: Original, *arguments: Any, **keywords: Any) -> Any:
            recorder.writer.remark("unseen", "sink")
            return original(*arguments, **keywords)

    def watch_construction(self) -> None:
        def note_site(original: Original, made: Any, *arguments: Any, **keywords: Any) -> None:
            original(made, *arguments, **keywords)
            self._recorder.register.made_at.put(made, self._sites.here())
            self._recorder.has_optimizer |= isinstance(made, self._optimizers)

        for kind in (self._mindspore.Parameter, *self._optimizers):
            self._wrap(kind, "__init__")(note_site)

    def watch_calls(self) -> None:
        cell_type, recorder, optimizers = self._mindspore.nn.Cell, self._recorder, self._optimizers
        call = cell_type.__call__

        def __call__(cell: Any, *arguments: Any, **keywords: Any) -> Any:  # for every layer, so kept short
            if self._is_busy and not isinstance(cell, optimizers):
                return call(cell, *arguments, **keywords)
            return called(cell, arguments, keywords)

        def called(cell: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            def run(given: tuple[Any, ...]) -> Any:
                return call(cell, *given, **keywords)

            if self._is_outermost():
                is_own = not self._sites.is_library(sys._getframe(2).f_code.co_filename)
                return self._record(type(cell).__name__, [cell], run, arguments, is_own=is_own)
            if not isinstance(cell, optimizers):
                return run(arguments)
            if not self._is_ours():
                recorder.writer.remark("unseen", "training")
                return run(arguments)
            return recorder.update(self._surveyor.survey(cell), run, arguments)

        cell_type.__call__ = __call__
        compiler = vars(sys.modules[self._mindspore.jit.__module__])

        @self._wrap(compiler.get("_JitExecutor") or compiler["_MindsporeFunctionExecutor"], "__call__")
        def record_compiled(original: Original, executor: Any, *arguments: Any, **keywords: Any) -> Any:
            def run(given: tuple[Any, ...]) -> Any:
                return original(executor, *given, **keywords)

            if not self._is_outermost():
                return run(arguments)
            function, owner = executor.fn, executor.obj
            root = (
                function if owner is None or isinstance(function, MethodType) else MethodType(function, owner)
            )
            is_own = not self._sites.is_library(function.__code__.co_filename)
            operator = _closed_over(function, "grad_") if not is_own else None
            return self._record(function.__name__, [root], run, arguments, is_own=is_own, operator=operator)

    def watch_gradients(self) -> None:
        """In PyNative mode, these operators make a second of their kind, and only Python calls that one."""

        def make(original: Original, operator: Any, function: Any, *rest: Any, **named: Any) -> Any:
            differentiated = original(operator, function, *rest, **named)
            if not operator.pynative_:
                return differentiated

            def recorded(*arguments: Any, **keywords: Any) -> Any:
                def run(given: tuple[Any, ...]) -> Any:
                    return differentiated(*given, **keywords)

                if self._is_outermost():
                    roots = [operator, function, *rest, *named.values()]
                    return self._record("gradient", roots, run, arguments, is_own=True, operator=operator)
                if not self._is_ours():
                    self._recorder.writer.remark("unseen", "training")
                return run(arguments)

            return recorded

        composite = sys.modules[self._mindspore.ops.GradOperation.__module__]
        for kind in (composite.GradOperation, composite._Grad):
            self._wrap(kind, "__call__")(make)

    def watch_evaluation(self) -> None:
        recorder = self._recorder

        def evaluate(original: Original, *arguments: Any, **keywords: Any) -> Any:
            if not self._is_outermost() or recorder.is_evaluating:
                return original(*arguments, **keywords)
            recorder.is_evaluating = True
            try:
                results = original(*arguments, **keywords)
            finally:
                recorder.is_evaluating = False
            recorder.metrics(results, "")
            return results

        for loop in ("_eval_process", "_eval_dataset_sink_process"):
            self._wrap(self._mindspore.train.Model, loop)(evaluate)

        def conclude(original: Original, metric: Any, *arguments: Any, **keywords: Any) -> Any:
            if not self._is_outermost():
                return original(metric, *arguments, **keywords)
            with self._busy():
                result = original(metric, *arguments, **keywords)
                if not recorder.is_evaluating:
                    recorder.metrics(result, type(metric).__name__)
            return result

        def watch(kind: Any, /, **_: object) -> None:
            if "eval" in vars(kind):
                self._wrap(kind, "eval")(conclude)
            for subclass in kind.__subclasses__():
                watch(subclass)

        metric_type = self._mindspore.train.Metric
        for kind in metric_type.__subclasses__():
            watch(kind)
        metric_type.__init_subclass__ = classmethod(watch)

    def finish(self) -> None:
        if self._thread is not None:
            error = getattr(sys, "last_value", None)
            frames = traceback.extract_tb(error.__traceback__) if error else []
            if frames and frames[-1].filename.startswith(_HERE) and "StopIteration" not in repr(error):
                self._recorder.writer.remark("fault", f"{error!r} in {frames[-1].name}")
            if sites := [
                (path, each.lineno) for each in frames if (path := self._sites.shown(each.filename))
            ]:
                self._recorder.writer.remark("raised_at", sites[-1])
            self._is_busy = True
            self._recorder.finish(has_failed=error is not None)

    def _record(
        self,
        name: str,
        roots: list[Any],
        run: Callable[[tuple[Any, ...]], Any],
        arguments: tuple[Any, ...],
        *,
        is_own: bool,
        operator: Any = None,
    ) -> Any:
        """`operator` is the one whose gradient function this is, if it is one."""
        with self._busy():
            reach = self._surveyor.survey(*roots, *arguments)
            if not (is_own or reach.parameters or reach.optimizers or operator is not None):
                return run(arguments)  # one of MindSpore's helpers
            loss_in: LossIn = "output"
            if operator is not None:
                loss_in = "value" if getattr(operator, "get_value", False) else "none"
            return self._recorder.call(name, reach, run, arguments, loss_in=loss_in)

    def _is_ours(self) -> bool:
        return threading.get_ident() == self._thread

    def _is_outermost(self) -> bool:
        return not self._is_busy and self._is_ours() and not self._sites.is_inside_pipeline()

    @contextmanager
    def _busy(self) -> Iterator[None]:
        self._is_busy = True
        try:
            yield
        finally:
            self._is_busy = False


def _closed_over(function: Any, name: str) -> Any:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    return cells[name].cell_contents if name in cells else None
