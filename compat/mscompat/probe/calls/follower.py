"""Follow a program's calls: log each with its tensors, and force it to the values of a first run.

Once each layer and operator is given the first run's inputs, only one that is itself at fault gives another
result. This side only logs and forces. `judge/origins` compares the logs.
"""

from __future__ import annotations

import gc
import os
import re
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mscompat.probe.calls import nested
from mscompat.probe.calls.choosing import Chooser
from mscompat.probe.calls.compiling import CompiledTrials
from mscompat.probe.calls.failure import failing_scripts
from mscompat.probe.calls.forcing import Forcing, Pairing, changes_its_input
from mscompat.probe.calls.intercept import Interceptor, Invocation
from mscompat.probe.calls.layers import LayerName, Layers, is_of_mindspore, is_wrapper
from mscompat.probe.calls.setups import Setups, held_by
from mscompat.probe.calls.spelling import Speller, unpacking_of
from mscompat.probe.calls.stages import Rows, StageTrials, as_operands, as_rows
from mscompat.probe.calls.taps import Taps
from mscompat.probe.calls.uncompiled import Uncompiled
from mscompat.probe.capture import tensors
from mscompat.probe.capture.hooks import optimizer_types
from mscompat.probe.capture.reach import ByIdentity, Reach
from mscompat.probe.capture.sites import NOWHERE, Sites, caller, stream_label
from mscompat.probe.capture.weights import STATE, TRAINABLE, KnownWeights, Weight
from mscompat.protocol.calls import FAILING, CallWriter, LoggedCall
from mscompat.protocol.events import error_line, printable
from mscompat.protocol.job import Following


class Followers:
    """A follower for each thread of this process. Make it as soon as MindSpore is imported."""

    def __init__(
        self,
        mindspore: Any,
        following: Following,
        sites: Sites,
        name: Callable[[], str],
        leave: Callable[[], None],
    ) -> None:
        """`name` gives that of this process, and `leave` ends it."""
        self.mindspore, self.following, self.sites = mindspore, following, sites
        self._name, self.leave = name, leave
        # Each result is read at once, and to wait for it in a queue takes longer than the operator.
        mindspore.set_context(pynative_synchronize=True)
        self.layers = Layers(mindspore, sites)
        for base in (
            mindspore.ops.Primitive,
            mindspore.dataset.samplers.BuiltinSampler,
            *StageTrials.watched_classes(mindspore),
        ):
            self.layers.watch_construction(base)
        self.speller, self.uncompiled = Speller(self.layers.makings), Uncompiled(mindspore)
        self.setups = Setups(mindspore, sites, self.layers, self.speller)
        self.optimizers = optimizer_types(mindspore)
        self.interceptor = Interceptor(mindspore, self._on_call)
        self.taps = Taps(mindspore, self.interceptor.muted)
        self._followers: dict[int, Follower] = {}  # by thread
        self.interceptor.watch_layers()
        self.interceptor.watch_operators()
        os.register_at_fork(after_in_child=self._followers.clear)

    def finish(self) -> None:
        """The program has ended, so what follows cannot disturb it."""
        followers = list(self._followers.values())
        self._followers.clear()
        self.interceptor.remove()
        for follower in followers:
            follower.finish()
        if self.following.run == FAILING and (error := getattr(sys, "last_value", None)):
            scripts = failing_scripts(error, self.mindspore, self.sites, self.speller)
            CallWriter(self.following.folder, FAILING, FAILING).remark(FAILING, scripts)
        gc.freeze()  # or Python, as it ends, takes as long to collect MindSpore as a short run takes

    def _on_call(self, call: Invocation) -> Any:
        follower = self._followers.get(threading.get_ident())
        if follower and follower.is_inside_call:
            return follower.follow(call)
        is_of_library = call.kind in ("operator", "read") and not self.is_called_by_program()
        if is_of_library or not self.sites.is_of_the_program():
            with self.interceptor.muted:
                return call.run()
        if not follower:
            label, is_worker = stream_label(self._name())
            follower = self._followers[threading.get_ident()] = Follower(self, label, is_worker)
        return follower.follow_outermost(call)

    def where_raised(self, error: BaseException) -> tuple[str, int, str] | None:
        """The innermost of the program's lines that an error has passed so far."""
        steps = reversed(list(traceback.walk_tb(error.__traceback__)))
        paths = ((frame.f_code.co_filename, line) for frame, line in steps)
        own = (each for each in paths if not self.sites.is_foreign(each[0]))
        return next((self.sites.source_line(*each) for each in own), None)

    def is_called_by_program(self) -> bool:
        frame = caller("numpy")
        return frame is not None and not self.sites.is_library(frame.f_code.co_filename)


@dataclass
class _Open:
    """A call that has begun and not ended."""

    pairing: Pairing
    layer: Any = None  # the nearest layer that has a name: this call's own, or its caller
    name: LayerName | None = None
    # Calls pair within the nearest layer, as releases put other wrappers around a network.
    scope: _Open | None = None
    counts: Counter[str] = field(default_factory=Counter)
    is_in_gradient: bool = False
    is_in_nudged: bool = False


class Follower:
    def __init__(self, shared: Followers, label: str, is_worker: bool) -> None:
        self._shared, self._muted, following = shared, shared.interceptor.muted, shared.following
        self._writer = CallWriter(following.folder, following.run, label, following.first_run)
        first = self._writer.first
        self._partners = {(each.scope, each.key): each for each in first.calls} if first else {}
        self._chooser = Chooser(following, self._writer, first)
        self._forcing = Forcing(self._writer, shared.taps, self._begin_backward)
        self._compiled = CompiledTrials(shared.mindspore, shared.uncompiled, shared.sites, self._writer)
        self._stages = StageTrials(shared.mindspore, shared.sites, shared.layers.makings, shared.speller)
        self._weights, self._nudged = KnownWeights(ByIdentity()), set(following.nudged)
        self._awaited, self._only = set(following.awaited), set(following.only)
        self._stack: list[_Open] = []
        self._count, self._place, self._is_backward = 0, "", False
        # Which thread, or which process of a pool, gets which work is up to chance.
        self._has_gap = is_worker

    @property
    def is_inside_call(self) -> bool:
        return bool(self._stack)

    def follow_outermost(self, call: Invocation) -> Any:
        chooser = self._chooser
        if chooser.should_stop() and not self._shared.taps.is_recording():
            if not chooser.has_covered_focus:
                self._writer.remark("gave_up")
            self._stop()
        self._forcing.forget_values()
        self._is_backward = False
        # A layer goes by its place alone, so that it has a partner even if the program makes another kind.
        what = call.kind if call.kind == "layer" else call.name
        self._place = "{} at {}:{}".format(what, *self._shared.sites.nearest())
        key = chooser.key_of(self._place)
        if chooser.follows(self._place, key, self._count):
            with chooser.following():
                return self._follow(call, key, chooser.partner_of(key, call.name))
        return self._skip(call)

    def follow(self, call: Invocation) -> Any:
        if self._is_backward:  # in a `bprop`, a hook, or a layer that is computed again
            with self._muted:
                return call.run()
        return self._follow(call) if self._chooser.has_room(self._count) else self._skip(call)

    def finish(self) -> None:
        """Try what could not be seen as the program ran: its data stage by stage, and its code compiled."""
        if self._shared.following.nudged:
            return
        self._writer.remark("initializers", self._shared.setups.initializers)
        try:
            if self._shared.following.tries_stages:
                self._stages.run(self._log_stage)
            self._compiled.run(self._forcing.first_values)
        except Exception as error:  # nobody would see it in an exit handler
            self._writer.remark("fault", error_line(error))

    def _stop(self) -> None:
        self._writer.remark("stopped")
        self._shared.leave()

    def _begin_backward(self) -> None:
        self._is_backward = True

    def _skip(self, call: Invocation) -> Any:
        self._writer.remark("gap" if self._chooser.has_room(self._count) else "full")
        self._has_gap = True
        with self._muted:
            result = call.run()
            self._forcing.mark_unfollowed(result)
        return result

    def _follow(self, call: Invocation, key: str = "", partner: LoggedCall | None = None) -> Any:
        """An outermost call comes with its key and its partner."""
        with self._muted:
            opened = self._open(call, key, partner)
            pairing, logged = opened.pairing, opened.pairing.call
            # To read tensors, and to tap them, is most of what following costs.
            is_read = not self._only or opened.is_in_nudged or logged.partner in self._only
            arguments, keywords = call.arguments, call.keywords
            weights = self._weights_of(call, logged) if is_read else {}
            if is_read:
                arguments, keywords = self._forcing.inputs(pairing, (arguments, keywords), self._weigh)
            for name, weight in weights.items():
                self._forcing.weight(pairing, "inputs", name, weight)
            logged.held = held_by(call.target, weights) if logged.kind == "optimizer" else {}
            self._writer.begin(logged)
            if not self._nudged:  # such a run tries nothing at its end
                self._take_note(call, logged)
        self._stack.append(opened)
        try:
            result = self._run(call, logged, arguments, keywords)
            if not is_read:
                self._forcing.forget_values()  # it may have changed any of them in place
                return result
            # Operators run ahead of Python, so an error may only come as the result is read.
            with self._muted:
                return self._close(call, pairing, result, weights)
        except BaseException as error:
            logged.error = error_line(error)
            logged.raised_at = self._shared.where_raised(error)
            raise
        finally:
            logged.has_ended = True
            self._stack.pop()
            self._writer.end(logged)
            if logged.partner in self._awaited:
                self._awaited.remove(logged.partner)
                if not self._awaited:
                    self._stop()

    def _run(self, call: Invocation, logged: LoggedCall, arguments: Any, keywords: Any) -> Any:
        if logged.kind in ("layer", "compiled", "gradient"):
            original = Uncompiled.call_function(call) if logged.kind == "compiled" else call.original
            try:
                return original(*arguments, **keywords)
            finally:
                self._is_backward &= logged.kind != "gradient"
        with self._muted:
            return call.original(*arguments, **keywords)

    def _close(self, call: Invocation, pairing: Pairing, result: Any, weights: dict[str, Weight]) -> Any:
        logged, forcing = pairing.call, self._forcing
        if logged.kind == "read":
            return result
        given, changed = nested.listed((call.arguments, call.keywords)), None
        if logged.kind == "optimizer" or (logged.kind == "operator" and changes_its_input(call.name)):
            forcing.forget_values()
            changed = given[0] if given and logged.kind == "operator" else None
        if logged.kind == "operator" and logged.is_checked:
            weights = {
                f"x{at}": self._weigh(each) for at, each in enumerate(given) if tensors.is_parameter(each)
            }
        for name, weight in weights.items():
            # A layer changes only its running state. An operator outside a backward pass may be an update.
            if weight.role != TRAINABLE or not (logged.kind == "layer" or logged.is_recorded):
                forcing.weight(pairing, "outputs", name, weight)
        if logged.kind == "optimizer":  # what it returns means nothing, and varies by release
            return result
        logged.unpacking = unpacking_of(result) if logged.code else ""
        if logged.kind == "gradient":
            pairing = pairing._replace(partner=self._first_run_of(logged))
        return forcing.outputs(pairing, result, changed, self._gradients_in(call, result))

    def _open(self, call: Invocation, key: str, partner: LoggedCall | None) -> _Open:
        shared, outer = self._shared, self._stack[-1] if self._stack else None
        logged = LoggedCall(
            self._count, outer.pairing.call.number if outer else None, key, call.kind, call.name
        )
        self._count += 1
        opened = _Open(Pairing(logged, None))
        if outer:
            opened.layer, opened.name, opened.is_in_gradient = outer.layer, outer.name, outer.is_in_gradient
        if call.kind == "gradient":
            self._chooser.note_gradient(self._place)
            # A forced gradient is a constant, which would cut the gradient of a gradient.
            logged.kind = "operator" if opened.is_in_gradient else "gradient"
            opened.is_in_gradient = True
        if call.kind == "layer" and isinstance(call.target, shared.optimizers):
            logged.kind = "optimizer"
        is_named = logged.kind == "layer" and not (is_wrapper(call.target) or _is_private(call.target))
        if is_named:
            name = shared.layers.name_of(call.target, opened.layer, opened.name)
            if name is not opened.name:
                opened.layer, opened.name = call.target, name
        is_recording = shared.taps.is_recording()
        if logged.kind == "layer":
            # After `set_grad`, a call begins a recording, which `grad` finds by the ids of its inputs.
            logged.is_checked = is_named and (is_recording or not call.target.requires_grad)
        else:
            logged.is_checked = logged.kind in ("optimizer", "batch") or (
                logged.kind in ("operator", "read") and shared.is_called_by_program()
            )
        logged.is_recorded = is_recording and logged.is_checked and logged.kind != "optimizer"
        logged.is_compiled = logged.kind == "compiled" or bool(outer and outer.pairing.call.is_compiled)
        logged.is_compiled |= shared.uncompiled.is_graph_mode and logged.kind in ("layer", "gradient")
        logged.is_after_gap = self._has_gap
        self._describe(call, logged, opened)
        if outer:
            partner = self._pair(call, logged, opened, outer.scope or outer, is_named)
        opened.scope = None if is_named or not outer else outer.scope or outer
        logged.partner = partner.number if partner else None
        is_nudged = logged.partner in self._nudged or bool(
            outer and outer.pairing.call.partner in self._nudged
        )
        opened.is_in_nudged = is_nudged or bool(outer and outer.is_in_nudged)
        is_forced = logged.is_checked and (
            logged.kind not in ("optimizer", "operator") or _takes_the_same(call, partner)
        )
        opened.pairing = Pairing(logged, partner if is_forced else None, is_nudged)
        return opened

    def _describe(self, call: Invocation, logged: LoggedCall, opened: _Open) -> None:
        shared = self._shared
        if call.kind in ("layer", "operator", "read"):
            logged.code = shared.speller.call(call)
        if call.kind == "layer":
            logged.setup = shared.setups.of(call.target)
        frame = shared.sites.nearest_frame()
        owner = call.target if logged.kind == "optimizer" else opened.layer
        if opened.name and logged.kind != "optimizer":
            logged.network, logged.cell = opened.name
        if owner is not None:
            making = shared.layers.makings.get(owner)
            logged.type = type(owner).__name__
            logged.made_at = printable("{}:{}".format(*making.site)) if making and making.site[0] else ""
        if frame:
            logged.file, logged.line, logged.text = shared.sites.source_line(
                frame.f_code.co_filename, frame.f_lineno
            )
            logged.type = logged.type or frame.f_code.co_name

    def _pair(
        self, call: Invocation, logged: LoggedCall, opened: _Open, scope: _Open, is_named: bool
    ) -> LoggedCall | None:
        """Give a call its key. Inside a layer that has no line in it, so that ported code still pairs."""
        if is_named and opened.layer is not call.target:
            likeness = f"a {call.name} with no path"
        elif is_named:
            likeness = f"layer {logged.cell}" if logged.cell else f"layer at {logged.file}:{logged.line}"
        elif logged.kind in ("operator", "read"):
            shapes = [each.shape for each in nested.listed((call.arguments, call.keywords))]
            likeness = f"{logged.code if logged.is_checked else logged.name} {shapes}"
        else:
            likeness = logged.kind
        scope.counts[likeness] += 1
        logged.key = f"{likeness} #{scope.counts[likeness]}"
        logged.scope = scope.pairing.call.number
        partner = scope.pairing.call.partner
        return None if partner is None else self._partners.get((partner, logged.key))

    def _first_run_of(self, logged: LoggedCall) -> LoggedCall | None:
        first = self._writer.first
        return first.calls[logged.partner] if first and logged.partner is not None else None

    def _take_note(self, call: Invocation, logged: LoggedCall) -> None:
        if logged.kind == "batch":
            self._stages.note(call.target)
        elif logged.is_compiled and logged.kind in ("layer", "compiled", "gradient"):
            outer = self._stack[-1].pairing.call if self._stack else None
            self._compiled.note(
                call, logged, outer, self._first_run_of(logged) if logged.is_checked else None
            )

    def _weigh(self, parameter: Any) -> Weight:
        known = self._weights.weights(Reach(parameters={id(parameter): parameter}))
        return known[0] if known else Weight(parameter, parameter.name, STATE, NOWHERE)

    def _weights_of(self, call: Invocation, logged: LoggedCall) -> dict[str, Weight]:
        """The parameters that one of MindSpore's layers uses in operators that are not forced."""
        if logged.kind == "optimizer":
            known = self._weights.weights(Reach(optimizers={id(call.target): call.target}))
            return {each.name: each for each in known}
        cell = self._shared.mindspore.nn.Cell
        bases = (each for each in type(call.target).__mro__ if each is not cell and issubclass(each, cell))
        if not (logged.is_checked and any(each.__module__.startswith("mindspore.") for each in bases)):
            return {}
        own = {name: each for name, each in call.target._params.items() if each is not None}
        for parameter in own.values():
            if parameter.has_init:  # as the layer is about to do
                parameter.init_data()
        return {name: self._weigh(each) for name, each in own.items()}

    def _gradients_in(self, call: Invocation, result: Any) -> dict[int, Weight]:
        """By id. The gradients of the weights are the last tensors in a row that have their shapes."""
        if call.kind != "gradient":
            return {}
        weights, found = nested.listed(call.target.weights), nested.listed(result)
        shapes = [each.shape for each in weights]
        for start in range(len(found) - len(weights), -1, -1):
            gradients = found[start : start + len(weights)]
            if [each.shape for each in gradients] == shapes:
                return {id(gradient): self._weigh(each) for gradient, each in zip(gradients, weights)}
        return {}

    def _log_stage(self, logged: LoggedCall, rows: Rows, forces: bool) -> Rows:
        """Log the rows that a stage gave, and give those that the next is to take."""
        logged.number, logged.is_checked, self._count = self._count, forces, self._count + 1
        partner = self._partners.get((None, logged.key))
        logged.partner = partner.number if partner else None
        self._writer.begin(logged)
        logged.outputs = as_operands(rows, self._writer)
        self._writer.end(logged)
        return as_rows(partner.outputs) if partner and forces else rows


def _takes_the_same(call: Invocation, partner: LoggedCall | None) -> bool:
    """Whether its tensors have the shapes of its partner's.

    If not, as when an optimizer trains other weights, the program could not go on with the partner's results.
    """
    inputs = partner.inputs.items() if partner else ()
    theirs = [each.array for name, each in inputs if re.fullmatch(r"x\d+", name)]
    ours = nested.listed((call.arguments, call.keywords))
    return len(theirs) == len(ours) and all(not a or a.shape == b.shape for a, b in zip(theirs, ours))


def _is_private(layer: Any) -> bool:
    return is_of_mindspore(layer) and type(layer).__name__.startswith("_")
