"""Once a program has ended, make its compiled calls again, compiled and not, and see where the two part.

Each target does this alone. Only where a call parts from itself are the layers inside it tried, so a healthy
program is compiled just once.
"""

from __future__ import annotations

import ast
import inspect
import os
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from mscompat.probe.calls import nested
from mscompat.probe.calls.intercept import Invocation
from mscompat.probe.calls.layers import is_of_mindspore
from mscompat.probe.calls.uncompiled import Uncompiled
from mscompat.probe.capture import tensors
from mscompat.probe.capture.hooks import optimizer_types
from mscompat.probe.capture.reach import ByIdentity, ReachFinder
from mscompat.probe.capture.sites import Sites
from mscompat.protocol.calls import CallWriter, LoggedCall, StoredArray, Trial
from mscompat.protocol.events import error_line, printable
from mscompat.protocol.sketch import Array

MAX_SECONDS = 300
# Of the largest result. A whole network makes much of its rounding, and compiling fuses operators.
_APART = 1e-2
Results = list[tuple[str, Array]]  # each with its dtype


@dataclass
class _Repeatable:
    """One call, as it can be made again."""

    logged: LoggedCall
    target: Any
    given: Any  # the arguments and keywords, with stored arrays for their tensors
    is_graph_mode: bool
    was_training: bool
    inner: list[_Repeatable] = field(default_factory=list)

    def arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        given: tuple[tuple[Any, ...], dict[str, Any]] = nested.mapped(self.given, _tensor, _is_stored)
        return given


class _Parted(NamedTuple):
    compiled: tuple[str, Array] | None
    uncompiled: tuple[str, Array] | None
    error: str = ""


class CompiledTrials:
    def __init__(self, mindspore: Any, uncompiled: Uncompiled, sites: Sites, writer: CallWriter) -> None:
        self._mindspore, self._uncompiled, self._sites, self._writer = mindspore, uncompiled, sites, writer
        self._reaches = ReachFinder(mindspore, optimizer_types(mindspore))
        self._roots: dict[tuple[object, ...], _Repeatable] = {}
        self._samples: dict[int, _Repeatable] = {}  # by the number of the call
        self._first_values: ByIdentity[StoredArray] = ByIdentity()
        self._agreeing: set[tuple[object, ...]] = set()  # of MindSpore's layers, which a network repeats
        self._statements: dict[object, Trial] = {}  # by code
        self._deadline = 0.0

    def note(
        self, call: Invocation, logged: LoggedCall, outer: LoggedCall | None, partner: LoggedCall | None
    ) -> None:
        """`outer` is the call around it. The first run's inputs are taken, as this run's were forced."""
        target = Uncompiled.call_function(call) if call.kind == "compiled" else call.target
        names = (f"x{at}" for at in count())

        def stored(tensor: Any) -> Any:
            name = next(names)
            operand = (partner and partner.inputs.get(name)) or logged.inputs[name]
            return tensor if operand.parameter or not operand.array else operand.array

        given = nested.mapped((call.arguments, call.keywords), stored)
        training = getattr(target, "training", False)
        sample = _Repeatable(logged, target, given, self._uncompiled.is_graph_mode, training)
        if outer and outer.is_compiled:
            if outer.number in self._samples:
                self._samples[outer.number].inner.append(sample)
                self._samples[logged.number] = sample
        elif self._roots.setdefault((logged.file, logged.line, logged.name, logged.cell), sample) is sample:
            self._samples[logged.number] = sample

    def run(self, first_values: ByIdentity[StoredArray]) -> None:
        self._first_values, self._deadline = first_values, time.monotonic() + MAX_SECONDS
        for sample in self._roots.values():
            self._try(sample)

    def _try(self, sample: _Repeatable) -> bool:
        """Whether it, or a call inside it, parts from itself."""
        logged = sample.logged
        likeness = logged.code, *(each.array and each.array.shape for each in logged.inputs.values())
        is_repeat = is_of_mindspore(sample.target) and not sample.inner and likeness in self._agreeing
        if is_repeat or not logged.has_ended or logged.error:
            return False
        if time.monotonic() > self._deadline:
            self._writer.remark("out_of_time")
            return False
        trial = self._trial(sample)
        if not trial.is_apart:
            self._agreeing.add(likeness)
        elif not [each for each in sample.inner if self._try(each)] and not trial.is_backward:
            with suppress(Exception):  # its code may use a closure, or return early
                self._find_statement(sample, trial)
        self._writer.trial(logged, trial)
        return trial.is_apart

    def _trial(self, sample: _Repeatable) -> Trial:
        for is_backward, make in ((False, self._forward), (True, self._backward)):
            if (function := make(sample)) and (parted := self._compare(sample, function)):
                compiled, uncompiled = (each and self._writer.store(*each) for each in parted[:2])
                return Trial(compiled, uncompiled, parted.error, is_backward)
        return Trial()

    def _forward(self, sample: _Repeatable) -> Callable[..., Any]:
        target = sample.target
        if sample.logged.kind == "gradient":
            operator, function, rest = target

            def gradient(*arguments: Any, **keywords: Any) -> Any:
                return operator(function, *rest)(*arguments, **keywords)

            return gradient
        if sample.logged.kind == "layer" and not sample.is_graph_mode:

            def layer(*arguments: Any, **keywords: Any) -> Any:
                return target(*arguments, **keywords)

            return layer
        return target  # type: ignore[no-any-return]

    def _backward(self, sample: _Repeatable) -> Callable[..., Any] | None:
        """For a layer with one result, to which a gradient came."""
        logged, layer = sample.logged, sample.target
        arrived = logged.output_gradients.get("y0")
        if not (arrived and arrived.array) or "y1" in logged.outputs or sample.given[1]:
            return None
        operator = self._mindspore.ops.GradOperation(get_all=True, get_by_list=True, sens_param=True)
        weights, gradient = self._mindspore.ParameterTuple(layer.trainable_params()), _tensor(arrived.array)

        def backward(*arguments: Any) -> Any:
            return operator(layer, weights)(*arguments, gradient)

        return backward

    def _compare(self, sample: _Repeatable, function: Callable[..., Any]) -> _Parted | None:
        try:
            uncompiled = self._results(sample, function)
        except Exception:  # it needs something that the program has let go of
            return None
        try:
            with self._uncompiled.graph_mode() if sample.is_graph_mode else nullcontext():
                is_layer = isinstance(function, self._mindspore.nn.Cell)
                compiled = self._results(sample, function if is_layer else self._mindspore.jit(function))
        except Exception as error:
            return _Parted(None, None, error_line(error))
        return _furthest_apart(compiled, uncompiled)

    def _results(self, sample: _Repeatable, function: Callable[..., Any]) -> Results:
        """What it returns, and how it moves the weights, starting from those that the program began with."""
        arguments, keywords = sample.arguments()
        reach = self._reaches.find(sample.target, *arguments)
        weights = [*reach.parameters.values()]
        for optimizer in reach.optimizers.values():
            weights += optimizer.get_parameters()
        starts = [(each, first.load()) for each in weights if (first := self._first_values.get(each))]
        for parameter, start in starts:
            tensors.assign(parameter, start)
        if (
            isinstance(sample.target, self._mindspore.nn.Cell)
            and sample.target.training != sample.was_training
        ):
            sample.target.set_train(sample.was_training)
        results = [tensors.read(each) for each in nested.listed(function(*arguments, **keywords))]
        if reach.optimizers:
            moves = (tensors.read(each)[1] - start for each, start in starts if id(each) in reach.parameters)
            results.append(("float32", np.concatenate([each.ravel() for each in moves]).astype(np.float32)))
        return [(dtype, array.copy()) for dtype, array in results]

    def _find_statement(self, sample: _Repeatable, trial: Trial) -> None:
        """Compile ever more of its code, to find the first statement after which a variable is apart."""
        is_layer = sample.logged.kind == "layer"
        function = inspect.unwrap(type(sample.target).construct if is_layer else sample.target)
        path = function.__code__.co_filename
        if self._sites.is_library(path):
            return
        if function.__code__ not in self._statements:
            lines, start = inspect.getsourcelines(function)
            (definition,) = ast.parse(textwrap.dedent("".join(lines))).body
            assert isinstance(definition, ast.FunctionDef)
            low, high = 0, len(definition.body) - 1
            while low < high:
                middle = (low + high) // 2
                beginning = self._beginning(sample, function, definition, middle + 1)
                parted = self._compare(sample, beginning)
                if parted and bool(parted.error) != bool(trial.error):
                    return  # the shorter code has a fault of its own
                low, high = (low, middle) if parted else (middle + 1, high)
            first, last = definition.body[low].lineno, definition.body[low].end_lineno or 0
            self._statements[function.__code__] = Trial(
                lines=(start + first - 1, start + last - 1),
                file=printable(self._sites.name_of(path)),
                text=printable(lines[first - 1].strip()),
            )
        found = self._statements[function.__code__]
        trial.lines, trial.file, trial.text = found.lines, found.file, found.text

    def _beginning(
        self, sample: _Repeatable, function: Any, definition: ast.FunctionDef, statements: int
    ) -> Callable[..., Any]:
        """A function that runs the first statements, and returns the tensors in its variables."""
        # The compiler looks a function's globals up in its module, so it needs one of its own.
        module = ModuleType(f"mscompat_beginning_{len(sys.modules)}")
        namespace, parameters = vars(module), ast.unparse(definition.args)
        namespace.update({**function.__globals__, **namespace})
        sys.modules[module.__name__] = module
        closure = (cell.cell_contents for cell in function.__closure__ or ())
        namespace.update(zip(function.__code__.co_freevars, closure))
        if sample.logged.kind == "layer":  # the compiler would take a method's code from its class
            own, _, parameters = parameters.partition(",")
            namespace[own] = sample.target
        body = textwrap.indent("\n".join(map(ast.unparse, definition.body[:statements])), "    ")

        def define(result: str) -> Callable[..., Any]:
            source = f"def beginning({parameters}):\n{body}\n    return {result}\n"
            descriptor, path = tempfile.mkstemp(".py")  # the compiler reads a function from its file
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(source)
            exec(compile(source, path, "exec"), namespace)
            defined: Callable[..., Any] = namespace["beginning"]
            return defined

        arguments, keywords = sample.arguments()
        variables = define("locals()")(*arguments, **keywords)
        return define(
            f"({''.join(f'{name}, ' for name, each in variables.items() if tensors.is_tensor(each))})"
        )


def _is_stored(value: object) -> bool:
    return isinstance(value, StoredArray)


def _tensor(stored: StoredArray) -> Any:
    return nested.from_array(stored.dtype, stored.load())


def _furthest_apart(compiled: Results, uncompiled: Results) -> _Parted | None:
    """None if they agree. Gaps go by the largest result, since a gradient that cancels is all rounding."""
    if len(compiled) != len(uncompiled):  # the two modes return constants and unused gradients in other ways
        return None
    scale = max((float(each.max(initial=0)) for each in _finite_sizes(uncompiled)), default=0.0)
    widest, found = 0.0, None
    for ours, theirs in zip(compiled, uncompiled):
        (_, one), (_, other) = ours, theirs
        if ours[0] != theirs[0] or one.size != other.size:
            return _Parted(ours, theirs)
        if one.dtype.kind != "f":
            gap = 0.0 if np.array_equal(one.ravel(), other.ravel()) else np.inf
        else:
            with np.errstate(all="ignore"):
                gaps = abs(one.ravel().astype(np.float64) - other.ravel())
            is_alike = (one.ravel() == other.ravel()) | (
                np.isnan(one) & np.isnan(other.reshape(one.shape))
            ).ravel()
            gap = float(np.nan_to_num(gaps[~is_alike], nan=np.inf).max(initial=0))
        if gap > max(widest, _APART * scale):
            widest, found = gap, _Parted(ours, theirs)
    return found


def _finite_sizes(results: Results) -> Iterator[Array]:
    return (abs(array[np.isfinite(array)]) for _, array in results if array.dtype.kind == "f")
