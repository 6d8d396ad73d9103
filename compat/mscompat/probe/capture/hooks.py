"""Wrap the places in MindSpore through which batches, steps and evaluations pass, and tensors are read.

Functions that MindSpore may compile are left alone, as its parser reads their source.
"""

from __future__ import annotations

import atexit
import functools
import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType, MethodType
from typing import Any

import numpy as np

from mscompat.probe.capture import tensors
from mscompat.probe.capture.batches import BatchSource, source_of
from mscompat.probe.capture.reach import ByIdentity, ReachFinder
from mscompat.probe.capture.recorder import LossIn, Streams
from mscompat.probe.capture.sites import caller, is_standard, package_of
from mscompat.probe.importing import wrap

Original = Callable[..., Any]
# None of these can be relied on to go through another.
_EXITS = (
    "asnumpy numpy item tolist get_bytes __array__ __float__ __int__ __bool__ __index__ __repr__ __str__ "
    "__format__ __getstate__"
)
EXITS = frozenset(_EXITS.split())
# These show whatever they meet, each version in its own way.
_ONLOOKERS = ("_pytest.", "pluggy.")


def install(mindspore: Any, streams: Streams) -> None:
    hooks = _Hooks(mindspore, streams)
    hooks.watch_datasets()
    hooks.watch_construction()
    hooks.watch_calls()
    hooks.watch_gradients()
    hooks.watch_evaluation()
    watch_tensors(mindspore, streams)
    watch_handovers(mindspore, streams)
    atexit.register(streams.finish)  # after MindSpore's own handlers, so it runs before them


class _Hooks:
    def __init__(self, mindspore: Any, streams: Streams) -> None:
        self._mindspore, self._streams = mindspore, streams
        self._process, self._sites = streams.process, streams.process.sites
        self._iterator = importlib.import_module("mindspore.dataset.engine.iterators").Iterator
        self._process.fetch = self._iterator.__next__
        self._optimizers = optimizer_types(mindspore)
        self._reaches = ReachFinder(mindspore, self._optimizers)

    def watch_datasets(self) -> None:
        streams, made_at = self._streams, self._process.made_at
        sources: ByIdentity[BatchSource] = ByIdentity()  # of iterators, which any thread may read

        @wrap(self._mindspore.dataset.Dataset, "__init__")
        def note_site(original: Original, dataset: Any, *arguments: Any, **keywords: Any) -> None:
            original(dataset, *arguments, **keywords)
            made_at.put(dataset, self._sites.here())

        @wrap(self._iterator, "__init__")
        def note_pipeline(
            original: Original, iterator: Any, dataset: Any, *rest: Any, **keywords: Any
        ) -> None:
            original(iterator, dataset, *rest, **keywords)
            sources.put(iterator, source_of(dataset, made_at))

        @wrap(self._iterator, "__next__")
        def record_batch(original: Original, iterator: Any) -> Any:
            if not streams.is_outermost():
                return original(iterator)
            with streams.busy() as recorder:
                return recorder.next_batch(iterator, sources.get(iterator) or BatchSource([], set()))

        @wrap(self._mindspore.dataset.Dataset, "device_que")
        def note_sink(original: Original, *arguments: Any, **keywords: Any) -> Any:
            streams.recorder.writer.remark("unseen", "sink")
            return original(*arguments, **keywords)

    def watch_construction(self) -> None:
        def note_site(original: Original, made: Any, *arguments: Any, **keywords: Any) -> None:
            original(made, *arguments, **keywords)
            self._process.made_at.put(made, self._sites.here())
            self._process.has_optimizer |= isinstance(made, self._optimizers)

        for kind in (self._mindspore.Parameter, *self._optimizers):
            wrap(kind, "__init__")(note_site)

    def watch_calls(self) -> None:
        for kind in (self._mindspore.nn.Cell, self._mindspore.nn.GraphCell):
            if "__call__" in vars(kind):
                kind.__call__ = self._watching(kind.__call__)

        @wrap(jit_executor(self._mindspore), "__call__")
        def record_compiled(original: Original, executor: Any, *arguments: Any, **keywords: Any) -> Any:
            def run(given: tuple[Any, ...]) -> Any:
                return original(executor, *given, **keywords)

            if not self._streams.is_outermost():
                return run(arguments)
            function, owner = executor.fn, executor.obj
            root = (
                function if owner is None or isinstance(function, MethodType) else MethodType(function, owner)
            )
            is_own = not self._sites.is_library(function.__code__.co_filename)
            operator = _closed_over(function, "grad_") if not is_own else None
            return self._record(function.__name__, [root], run, arguments, is_own=is_own, operator=operator)

    def _watching(self, call: Original) -> Original:
        streams, thread, optimizers = self._streams, self._streams.thread, self._optimizers

        def __call__(cell: Any, /, *arguments: Any, **keywords: Any) -> Any:  # for every layer, so kept short
            if thread.is_busy and not isinstance(cell, optimizers):
                return call(cell, *arguments, **keywords)
            return called(cell, arguments, keywords)

        def called(cell: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            def run(given: tuple[Any, ...]) -> Any:
                return call(cell, *given, **keywords)

            if streams.is_outermost():
                is_own = not self._sites.is_library(sys._getframe(2).f_code.co_filename)
                return self._record(type(cell).__name__, [cell], run, arguments, is_own=is_own)
            if not (thread.is_busy and isinstance(cell, optimizers)):
                return run(arguments)
            return streams.recorder.update(self._reaches.find(cell), run, arguments)

        return __call__

    def watch_gradients(self) -> None:
        """In PyNative mode, these operators make a second of their kind, and only Python calls that one."""

        def make(original: Original, operator: Any, function: Any, *rest: Any, **named: Any) -> Any:
            differentiated = original(operator, function, *rest, **named)
            if not operator.pynative_:
                return differentiated

            def recorded(*arguments: Any, **keywords: Any) -> Any:
                def run(given: tuple[Any, ...]) -> Any:
                    return differentiated(*given, **keywords)

                if self._streams.is_outermost():
                    roots = [operator, function, *rest, *named.values()]
                    return self._record("gradient", roots, run, arguments, is_own=True, operator=operator)
                return run(arguments)

            return recorded

        composite = sys.modules[self._mindspore.ops.GradOperation.__module__]
        for kind in (composite.GradOperation, composite._Grad):
            wrap(kind, "__call__")(make)

    def watch_evaluation(self) -> None:
        streams = self._streams

        def evaluate(original: Original, *arguments: Any, **keywords: Any) -> Any:
            if not streams.is_outermost() or streams.recorder.is_evaluating:
                return original(*arguments, **keywords)
            recorder = streams.recorder
            recorder.is_evaluating = True
            try:
                results = original(*arguments, **keywords)
            finally:
                recorder.is_evaluating = False
            recorder.metrics(results, "")
            return results

        for loop in ("_eval_process", "_eval_dataset_sink_process"):
            wrap(self._mindspore.train.Model, loop)(evaluate)

        def conclude(original: Original, metric: Any, *arguments: Any, **keywords: Any) -> Any:
            if not streams.is_outermost():
                return original(metric, *arguments, **keywords)
            with streams.busy() as recorder:
                result = original(metric, *arguments, **keywords)
                if not recorder.is_evaluating:
                    recorder.metrics(result, type(metric).__name__)
            return result

        def watch(kind: Any, /, **_: object) -> None:
            if "eval" in vars(kind):
                wrap(kind, "eval")(conclude)
            for subclass in kind.__subclasses__():
                watch(subclass)

        metric_type = self._mindspore.train.Metric
        for kind in metric_type.__subclasses__():
            watch(kind)
        # For the metrics that the program defines later.
        metric_type.__init_subclass__ = classmethod(watch)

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
        with self._streams.busy() as recorder:
            reach = self._reaches.find(*roots, *arguments)
            if not (is_own or reach.parameters or reach.optimizers or operator is not None):
                return run(arguments)  # one of MindSpore's helpers
            loss_in: LossIn = "output"
            if operator is not None:
                loss_in = "value" if getattr(operator, "get_value", False) else "none"
            return recorder.call(name, reach, run, arguments, loss_in=loss_in)


def _closed_over(function: Any, name: str) -> Any:
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    return cells[name].cell_contents if name in cells else None


def optimizer_types(mindspore: Any) -> tuple[type, ...]:
    experimental = getattr(getattr(mindspore, "experimental", None), "optim", None)
    return tuple(each.Optimizer for each in (mindspore.nn, experimental) if each)


def jit_executor(mindspore: Any) -> Any:
    """All compiled functions run through this class. `jit` cannot be wrapped: MindSpore would parse that."""
    compiler = vars(sys.modules[mindspore.jit.__module__])
    return compiler.get("_JitExecutor") or compiler["_MindsporeFunctionExecutor"]


def tensor_types(mindspore: Any) -> list[Any]:
    stub = getattr(sys.modules.get("mindspore.common._stub_tensor"), "StubTensor", None)  # up to 2.6
    return [mindspore.Tensor, stub] if stub else [mindspore.Tensor]


def watch_tensors(mindspore: Any, streams: Streams) -> None:
    for kind in tensor_types(mindspore):
        for name in vars(kind).keys() & EXITS:
            # Some releases read a tensor natively, on a line where the program reads another in its own way.
            setattr(kind, name, _watching(vars(kind)[name], "leave", streams, f" ({name.strip('_')})"))


def watch_handovers(mindspore: Any, streams: Streams) -> None:
    """Watch `ops.Print` and summaries, which read a tensor natively for the program."""
    sites = streams.process.sites

    def hand_over(original: Callable[..., Any], owner: Any, *arguments: Any, **keywords: Any) -> Any:
        giver = caller("mindspore.ops.function.debug_func")
        if giver and not sites.is_library(giver.f_code.co_filename) and streams.is_outermost():
            with streams.busy() as recorder:
                for name, leaf in tensors.leaves([*arguments, *keywords.values()], ""):
                    if tensors.is_tensor(leaf):
                        recorder.leave(
                            "leave", "{}:{}".format(*sites.site_of(giver)) + f" (argument {name})", leaf
                        )
        return original(owner, *arguments, **keywords)

    wrap(mindspore.ops.Print, "__call__")(hand_over)
    wrap(mindspore.train.SummaryRecord, "add_value")(hand_over)


def watch_tensorboard(module: Any, streams: Streams) -> None:
    """Its files are not compared, and a number that is logged there need never have been a tensor."""
    sites = streams.process.sites

    def log(original: Callable[..., Any], writer: Any, *arguments: Any, **keywords: Any) -> Any:
        if streams.is_outermost():
            with streams.busy() as recorder:
                for name, leaf in tensors.leaves([*arguments, keywords], ""):
                    recorder.leave("printed", "{}:{}".format(*sites.here()) + f" (argument {name})", leaf)
        return original(writer, *arguments, **keywords)

    for name in ("add_scalar", "add_scalars"):
        wrap(module.SummaryWriter, name)(log)


def watch_printed_arrays(streams: Streams) -> None:
    """A printed array shows few of its digits, and a long one few of its elements."""
    printing = sys.modules.get("numpy._core.arrayprint") or sys.modules["numpy.core.arrayprint"]
    vars(printing)["_array2string"] = _watching(printing._array2string, "printed", streams)


def _watching(method: Callable[..., Any], kind: str, streams: Streams, how: str = "") -> Callable[..., Any]:
    """`how` follows the reader's file and line in the name of the value."""
    thread, sites = streams.thread, streams.process.sites

    @functools.wraps(method)
    def watched(value: Any, /, *arguments: Any, **keywords: Any) -> Any:
        # One way of reading a tensor may call another, and that is still one read.
        if thread.is_leaving:
            return method(value, *arguments, **keywords)
        thread.is_leaving = True
        try:
            result = method(value, *arguments, **keywords)
            # What MindSpore reads for itself differs between releases that compute alike.
            reader: FrameType | None = sys._getframe().f_back
            while reader and (package_of(reader) == "numpy" or is_standard(reader.f_code.co_filename)):
                reader = reader.f_back
            if not reader or sites.is_library(reader.f_code.co_filename) or _is_onlooker(reader):
                return result
            if streams.is_of_the_program() and getattr(value, "dtype", None) is not np.dtype(object):
                is_whole = isinstance(result, np.ndarray) and not (arguments or keywords)
                with suppress(TypeError, ValueError, RuntimeError):  # it has a shape, and no values yet
                    streams.recorder.leave(
                        kind, "{}:{}".format(*sites.site_of(reader)) + how, result if is_whole else value
                    )
            return result
        finally:
            thread.is_leaving = False

    return watched


def _is_onlooker(reader: FrameType) -> bool:
    return str(reader.f_globals.get("__name__")).startswith(_ONLOOKERS)
