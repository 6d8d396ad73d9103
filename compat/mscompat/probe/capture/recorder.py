"""Turn the calls that a script makes into steps and evaluations, and record each.

A step is one computation of gradients, with the update that follows. Its weights are recorded only when the
next thing begins, so that they include what callbacks and hand-written code did to them.
"""

from __future__ import annotations

import math
import os
import re
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Literal, NoReturn

from mscompat.probe.capture import tensors
from mscompat.probe.capture.batches import Batches, BatchSource, Fetch
from mscompat.probe.capture.reach import ByIdentity, Reach
from mscompat.probe.capture.sites import Site, Sites, stream_label
from mscompat.probe.capture.steering import Steering
from mscompat.probe.capture.weights import TRAINABLE, KnownWeights, Weight
from mscompat.probe.capture.writer import NamedValue, Writer
from mscompat.protocol.job import STEP_FILE, CaptureOptions

_CLAIMABLE = 8  # calls before a step that it may show to have been its forward pass
_PROGRESS_SECONDS = 1

# Where a call that differentiates has its loss: first of (value, gradients), somewhere in its output, or not.
LossIn = Literal["value", "output", "none"]
Call = Callable[[tuple[Any, ...]], Any]  # with these arguments
_HERE = os.path.dirname(__file__)
_PASSING_ON = re.compile(r"\b(original|method|call|write|differentiated|_function|GetNextAsMap)\(")


@dataclass
class _OpenStep:
    reach: Reach
    at: Site
    is_updated: bool = False
    is_only_an_update: bool = False  # its gradients came from where we cannot see, such as `backward`


@dataclass
class Process:
    """What the recorders of one process's threads share."""

    options: CaptureOptions
    sites: Sites
    before_exit: Callable[[], None]
    fetch: Fetch = next  # the next batch of an iterator, unrecorded
    made_at: ByIdentity[Site] = field(default_factory=ByIdentity)  # of datasets, parameters and optimizers
    has_optimizer: bool = False


class Recorder:
    """Records the steps and evaluations of one thread."""

    def __init__(self, process: Process, label: str, is_worker: bool) -> None:
        self._process, self._options, self._sites = process, process.options, process.sites
        self.writer = Writer(self._options, lambda: self._stop("disk"), label, is_worker)
        self._steering = Steering(self._options, self.writer, lambda: self._stop("disk"))
        self.batches = Batches(self.writer, self._steering, self._sites, lambda each: process.fetch(each))
        self.known = KnownWeights(process.made_at)
        self.is_evaluating = False  # inside Model.eval
        self._step: _OpenStep | None = None
        self._unrecorded: _OpenStep | None = None  # stands for all steps since weights were last recorded
        self._steps = self._calls = self._inits = 0
        self._unclaimed: deque[tuple[int, list[Any]]] = deque(maxlen=_CLAIMABLE)
        self._known_classes: set[type] = set()
        self._shown_at = -math.inf

    def next_batch(self, iterator: Any, source: BatchSource) -> Any:
        self.close_step_if_done()
        self._unclaimed.clear()
        activity = None if self.is_evaluating else self._steps + self._calls
        return self.batches.next(iterator, source, self._steps + 1, activity)

    def call(self, name: str, reach: Reach, run: Call, arguments: tuple[Any, ...], *, loss_in: LossIn) -> Any:
        """Record a call that no other call of MindSpore's surrounds."""
        if self.is_evaluating or not (reach.differentiates or reach.optimizers):
            return self._forward_only(name, reach, run, arguments)
        if reach.differentiates:
            return self._gradients(reach, run, arguments, loss_in)
        return self.update(reach, run, arguments)

    def update(self, reach: Reach, run: Call, arguments: tuple[Any, ...]) -> Any:
        """Record an optimizer's call, which may be inside another call."""
        if self._step is None or (self._step.is_only_an_update and self._step.is_updated):
            self._begin_step(reach).is_only_an_update = True
            self._record_forward([], [number for number, _ in self._unclaimed])
        elif reach.optimizers.keys() - self._step.reach.optimizers.keys() or reach.parameters:
            self._step.reach.add(reach)
            self._adopt(self._step.reach, trains=True)
        output = run(arguments)
        if self._step:
            self._step.is_updated = True
        return output

    def metrics(self, values: Any, name: str) -> None:
        self.close_step_if_done()
        items = (NamedValue(*leaf) for leaf in tensors.leaves(values, name))
        self.writer.record("metric", self._steps, items, at=self._sites.here())

    def leave(self, kind: str, name: str, value: Any) -> None:
        """A value that the program reads or prints. It belongs to no step, so it ends none."""
        self.writer.record(kind, self._steps, [NamedValue(name, value)], at=self._sites.here())

    def finish(self, has_failed: bool) -> None:
        if self._step and (self._step.is_updated or not has_failed):
            self._close_step()
        if self._unrecorded and not has_failed:
            self._record_weights(self._unrecorded)
        self.writer.finish()

    def _gradients(self, reach: Reach, run: Call, arguments: tuple[Any, ...], loss_in: LossIn) -> Any:
        given = {id(leaf) for _, leaf in tensors.leaves(arguments, "input") if tensors.is_tensor(leaf)}
        # An earlier call that made or took one of these tensors was this step's forward pass, not an
        # evaluation.
        claims = [number for number, seen in self._unclaimed if given.intersection(map(id, seen))]
        step = self._begin_step(reach)
        output = run(self._inputs(arguments))
        step.is_updated |= bool(reach.optimizers)
        if loss_in == "output":
            results = _without_gradients(output, reach)
            shown = {id(leaf) for _, leaf in results}
            gradients = [leaf for _, leaf in tensors.leaves(output, "") if id(leaf) not in shown]
        elif loss_in == "value":
            results, gradients = tensors.leaves(output[0], "output"), output[1]
        else:
            results, gradients = [], output
        self._record_forward(results, claims)
        if self._options.records_weights_at(self._steps) and (named := self._named(gradients, reach)):
            self.writer.record("gradients", self._steps, named, at=self._sites.here())
        return output

    def _named(self, gradients: Any, reach: Reach) -> list[NamedValue]:
        """The last gradients take the names of the weights, if their shapes say that they are theirs."""
        leaves = [each for each in tensors.leaves(gradients, "gradient") if tensors.is_tensor(each[1])]
        trained = [each for each in self.known.weights(reach) if each.role == TRAINABLE]
        first = len(leaves) - len(trained)
        if first < 0 or [leaf.shape for _, leaf in leaves[first:]] != [w.parameter.shape for w in trained]:
            first = len(leaves)
        own = (NamedValue(f"gradient of {w.name}", leaf) for w, (_, leaf) in zip(trained, leaves[first:]))
        return [*(NamedValue(*each) for each in leaves[:first]), *own]

    def _record_forward(self, results: list[tuple[str, Any]], claims: list[int]) -> None:
        if not results and not claims:
            self.writer.remark("unseen", "loss")
        items = [NamedValue(name, leaf) for name, leaf in results]
        if items and getattr(items[0].value, "size", 1) == 1:
            items[0] = NamedValue("loss", items[0].value)
        self.writer.record("forward", self._steps, items, at=self._sites.here(), claims=claims)
        self._unclaimed.clear()

    def _inputs(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """What no dataset gave, such as NumPy's slices and mixed-up images, is data too."""
        key = f"step-{self._steps}"
        of_batches = self.batches.last_values()
        named = dict(tensors.leaves(arguments, "input"))
        own = {
            name: leaf
            for name, leaf in named.items()
            if id(leaf) not in of_batches and hasattr(leaf, "shape") and not tensors.is_parameter(leaf)
        }
        if own:
            self._steering.keep_data(key, own)
            if kept := self._steering.kept_data(key):
                arguments = tensors.replaced(arguments, "input", kept)
                own = {name: leaf for name, leaf in tensors.leaves(arguments, "input") if name in own}
            self.batches.record_inputs(self._steps, own)
        return arguments

    def _forward_only(self, name: str, reach: Reach, run: Call, arguments: tuple[Any, ...]) -> Any:
        if self._step and not reach.parameters:  # the step goes on: callbacks may yet move its weights
            output = run(arguments)
            if self._step.is_updated:  # before that, it is such as the clipping of gradients
                items = (NamedValue(*leaf) for leaf in tensors.leaves(output, f"{name} output"))
                self.writer.record("output", self._steps, items, at=self._sites.here())
            return output
        self.close_step_if_done()
        self._adopt(reach, trains=False)
        output = run(arguments)
        self._calls += 1
        results = tensors.leaves(output, f"{name} output")
        facts: dict[str, Any] = {"at": self._sites.here(), "number": self._calls}
        self.writer.record("call", self._steps, (NamedValue(*leaf) for leaf in results), **facts)
        if not self.is_evaluating:
            touched = [leaf for _, leaf in results + tensors.leaves(arguments, "input")]
            self._unclaimed.append((self._calls, touched))
        return output

    def _begin_step(self, reach: Reach) -> _OpenStep:
        if self._step:
            self._close_step()
        is_last = self._steps == self._options.steps and self._options.stream in (None, self.writer.stream)
        if not (is_last and self._steps):
            self._adopt(reach, trains=True)
        if is_last:
            self._stop("steps")
        self._steps += 1
        self._show_progress()
        self._step = _OpenStep(Reach(), self._sites.here())
        self._step.reach.add(reach)
        return self._step

    def _show_progress(self) -> None:
        if time.monotonic() > self._shown_at + _PROGRESS_SECONDS:
            self._shown_at = time.monotonic()
            with suppress(OSError), open(os.path.join(self._options.folder, STEP_FILE), "w") as file:
                file.write(str(self._steps))

    def close_step_if_done(self) -> None:
        if self._step and (self._step.is_updated or not self._process.has_optimizer):
            self._close_step()

    def _close_step(self) -> None:
        assert self._step
        step, self._step = self._step, None
        weights = self.known.weights(step.reach)
        if self._unrecorded:  # it may have trained another network
            step.reach.add(self._unrecorded.reach)
        self._unrecorded = step
        if is_due := self._options.records_weights_at(self._steps):
            self._record_weights(step)
        took = self._steering.exchange("anchors", self._steps, weights)
        if (self._steering.nudge(self._steps + 1, weights, are_new=False) or took) and is_due:
            self._record_base(weights)

    def _record_weights(self, step: _OpenStep) -> None:
        self.writer.record("weights", self._steps, map(_item, self.known.weights(step.reach)), at=step.at)
        self._unrecorded = None

    def _record_base(self, weights: list[Weight]) -> None:
        """Record what the next update starts from, if we have moved the weights since they were recorded."""
        self.writer.record("base", self._steps, (_item(each) for each in weights if each.role == TRAINABLE))

    def _adopt(self, reach: Reach, *, trains: bool) -> None:
        """Record weights at their first use and their first step, as they may be loaded in between."""
        for kind in (reach.classes | set(map(type, reach.optimizers.values()))) - self._known_classes:
            self._known_classes.add(kind)
            for base in kind.__mro__:
                if base.__module__.startswith("mindspore."):
                    self.writer.remark("uses", base.__name__)
        if reach.computes_in_half:
            self.writer.remark("half")
        if new := self.known.newcomers(reach, trains=trains):
            self._inits += 1
            self._steering.exchange("init", self._inits, new)
            done = self._steps - (self._step is not None)
            self.writer.record("init", done, map(_item, new), at=self._sites.here())
            if self._steering.nudge(done + 1, new, are_new=True):
                self._record_base(new)

    def _stop(self, why: str) -> NoReturn:
        """End the process without raising: a script's handlers would save half-trained models, or go on."""
        self.writer.remark("stopped", why)
        if why == "steps" and self._options.finish_passes:
            self.batches.finish_passes()
        self._process.before_exit()
        os._exit(0)


def _without_gradients(output: Any, reach: Reach) -> list[tuple[str, Any]]:
    """The output less its gradients, which are known by having the shapes of the weights."""
    shapes = [[each.shape for each in optimizer.parameters] for optimizer in reach.optimizers.values()]
    shapes.append([each.shape for each in reach.parameters.values() if each.requires_grad])

    def are_gradients(group: Any) -> bool:
        members = group.values() if isinstance(group, dict) else group
        return [getattr(each, "shape", None) for each in members] in shapes

    return tensors.leaves(output, "output", are_gradients)


def _item(weight: Weight) -> NamedValue:
    return NamedValue(weight.name, weight.parameter, weight.role, weight.site)


class _Thread(threading.local):
    is_busy = False  # inside a call that is being recorded
    is_leaving = False  # inside a method that reads a tensor
    recorder: Recorder | None = None


class Streams:
    """A recorder for each thread of this process, under a name that is the same in each run."""

    def __init__(
        self, options: CaptureOptions, sites: Sites, name: Callable[[], str], before_exit: Callable[[], None]
    ) -> None:
        """`name` gives that of this process, which changes in a fork."""
        self.process, self.thread, self._name = Process(options, sites, before_exit), _Thread(), name
        self._recorders: list[Recorder] = []
        os.register_at_fork(after_in_child=self._forget)

    @property
    def recorder(self) -> Recorder:
        if self.thread.recorder is None:
            self.thread.recorder = Recorder(self.process, *stream_label(self._name()))
            self._recorders.append(self.thread.recorder)
        return self.thread.recorder

    def is_outermost(self) -> bool:
        return not self.thread.is_busy and self.is_of_the_program()

    def is_of_the_program(self) -> bool:
        return self.process.sites.is_of_the_program()

    @contextmanager
    def busy(self) -> Iterator[Recorder]:
        self.thread.is_busy = True
        try:
            yield self.recorder
        finally:
            self.thread.is_busy = False

    def end_step(self) -> None:
        """End this thread's step, if its update is over."""
        if self.thread.recorder and self.is_outermost():
            with self.busy() as recorder:
                recorder.close_step_if_done()

    def finish(self) -> None:
        error = getattr(sys, "last_value", None)
        if error is not None:
            self._remark_on(error, error.__traceback__)
        self.thread.is_busy = True
        while self._recorders:
            self._recorders.pop().finish(has_failed=error is not None)
        self.thread.is_busy = False

    def _remark_on(self, error: BaseException, trace: TracebackType | None) -> None:
        frames, writer = traceback.extract_tb(trace), self.recorder.writer
        # Native code has no frame, so its errors seem to come from the line of ours that passes a call on.
        is_ours = (
            frames and frames[-1].filename.startswith(_HERE) and not _PASSING_ON.search(frames[-1].line or "")
        )
        if is_ours and "StopIteration" not in repr(error):
            writer.remark("fault", f"{error!r} in {frames[-1].name}")

    def _forget(self) -> None:
        """A fork starts streams of its own, or two processes would write to one file."""
        self._recorders.clear()
        self.thread.recorder, self.thread.is_busy = None, False
