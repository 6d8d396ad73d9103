"""Write logged calls of layers and operators as a script with no branch and no loop."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mscompat.features.reduce.draft import Draft
from mscompat.features.reduce.logged_code import DraftBuilder, Unwritable, parsed, printing, snake_case
from mscompat.judge.origins.paired_logs import NEW, PairedLogs
from mscompat.probe.capture.weights import TRAINABLE
from mscompat.protocol.calls import LoggedCall, Operand, StoredArray

GRAPH_MODE = "ms.set_context(mode=ms.GRAPH_MODE)"
WEIGHTS = "weights"  # as what a gradient is taken of
_PENDING = "ms.Tensor(shape=(1,), dtype=ms.float32, init=initializer.Zero())"
# The gradient of a plain sum is zero for a softmax or a norm. This fits any shape that the result shrinks to.
_UNEVEN = "ms.Tensor(np.cos(np.arange({0}.size)).reshape({0}.shape), {0}.dtype)"
_SEEDED = "parameter.set_data(ms.Tensor(rng.randn(*parameter.shape), parameter.dtype))"

Source = tuple[int, str]  # a call's number, and the name of one of its tensors


@dataclass(frozen=True)
class Style:
    """The ways in which the same calls can be made."""

    # "cell": the targets choose the mode. "graph": the script does.
    compiled: Literal["", "jit", "graph", "cell"] = ""
    gradient_of: int | str | None = None  # the position of a float input, or WEIGHTS
    # Otherwise weights and the arriving gradient are made to fit any shape, which lets all sizes shrink.
    is_exact: bool = False


@dataclass
class _FunctionBody:
    """The calls that one function holds."""

    given: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    layers: list[str] = field(default_factory=list)  # those with weights to train


class StraightLine:
    """Writes one draft. `Unwritable` says that these calls cannot be made in this style."""

    def __init__(self, logs: PairedLogs, side: int, style: Style) -> None:
        self._logs, self._side, self._style = logs, side, style
        self._builder = DraftBuilder()
        self._variables: dict[object, str] = {}  # by source, or by the name of a parameter
        self._makings: dict[str, str] = {}  # of the layers and primitives, by their variables
        self._setup: list[str] = []
        self._lines: list[str] = []
        self._block, self._is_printed = _FunctionBody(), True
        self._owner = "net." if style.compiled else ""

    def add(self, calls: Sequence[LoggedCall], whole: LoggedCall, only: str, is_printed: bool) -> None:
        """Make the calls that stand for `whole`. Its results count, or just the one named `only`."""
        self._block, self._is_printed = _FunctionBody(), is_printed
        for call in calls:
            self._write(call)
        block, results = self._block, dict(self._results(whole, only)) or dict(self._results(calls[-1], ""))
        if self._style.gradient_of is not None:
            self._differentiate(results)
        elif self._style.compiled:
            outside = {each: self._builder.new_name("result") for each in results if "." not in each}
            called, names = self._define(", ".join(outside)), ", ".join(outside.values()) or "_"
            self._lines.append(f"{names} = {called}({', '.join(block.given)})")
            self._lines += self._printing({outside.get(name, name): held for name, held in results.items()})
        else:
            self._lines += [*block.steps, *self._printing(results)]

    def draft(self) -> Draft:
        makings = [f"{name} = {code}" for name, code in self._makings.items()]
        if not self._style.compiled:
            return self._builder.draft([*makings, *self._setup, *self._lines])
        # The definition comes first, and is one item of the lines.
        definition, *rest = self._lines
        if self._is_cell:
            start = [
                "def __init__(self):",
                "    super().__init__()",
                *(f"    self.{each}" for each in makings),
            ]
            methods = "\n".join([*(start if makings else ()), definition]).replace("\n", "\n    ")
            definition = f"class Net(nn.Cell):\n    {methods}\nnet = Net()"
        mode = [GRAPH_MODE] if self._style.compiled == "graph" else []
        return self._builder.draft([*mode, definition, *self._setup, *rest])

    @property
    def _is_cell(self) -> bool:
        return bool(self._style.compiled and (self._makings or self._style.compiled != "jit"))

    def _write(self, call: LoggedCall) -> None:
        statement = parsed(call.code)
        names = {name: self._variable(call, name) for name in call.inputs if re.fullmatch(r"x\d+", name)}
        value = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(value, ast.Call) and isinstance(value.func, ast.Call):
            made = self._make(call, self._builder.written(value.func))
            value.func = ast.Name(f"self.{made}" if self._style.compiled else made)
        steps, results = self._block.steps, [name for name in call.outputs if re.fullmatch(r"y\d+", name)]
        if isinstance(statement, ast.AugAssign):
            # Whether `+=` also changes what another name holds is up to the release, so both names are kept.
            result = self._builder.new_name("y")
            steps.append(f"{result} = {names['x0']}")
            self._variables |= {(call.number, "x0"): names["x0"], (call.number, "y0"): result}
            steps.append(self._builder.written(statement, {**names, "x0": result}))
            return
        self._variables |= {(call.number, name): names[name] for name in call.outputs if name in names}
        code = self._builder.written(statement, names)
        if value is None or (not results and call.kind != "read" and "x0" in call.outputs):
            steps.append(code)
            return
        made_here = {name: self._builder.new_name("y") for name in results or ["y0"]}
        self._variables |= {(call.number, name): each for name, each in made_here.items()}
        target = self._builder.written(parsed(call.unpacking or "y0"), made_here)
        steps.append(f"{target} = {code}")

    def _array(self, call: LoggedCall, name: str, what: str = "inputs") -> StoredArray | None:
        """As the call had it, which in the second run is after forcing."""
        operand: Operand = getattr(call, what)[name]
        first = self._logs.partner(NEW, call) if self._side == NEW and operand.is_forced else None
        return getattr(first, what).get(name, operand).array if first else operand.array

    def _variable(self, call: LoggedCall, name: str) -> str:
        operand, array = call.inputs[name], self._array(call, name)
        if not operand.parameter and (known := self._traced(operand.source)):
            return known
        if array is None:
            return _PENDING
        key = operand.parameter or (operand.source, array.content)
        if key not in self._variables:
            own_name = operand.parameter.rpartition(".")[2]
            how = {"form": "parameter", "parameter": own_name} if operand.parameter else {}
            self._variables[key] = self._builder.add_input("weight" if how else "x", array, **how)
        if self._variables[key] not in self._block.given:
            self._block.given.append(self._variables[key])
        return self._variables[key]

    def _traced(self, source: Source | None) -> str | None:
        """A layer that is not written passes on what a call inside it gave."""
        calls, seen = self._logs.logs[self._side].calls, set()
        while source and source not in self._variables and source not in seen and source[0] >= 0:
            seen.add(source)
            giver = calls[source[0]]
            passed_on = giver.outputs.get(source[1]) if giver.kind not in ("operator", "batch") else None
            source = passed_on.source if passed_on else None
        return self._variables.get(source) if source else None

    def _make(self, call: LoggedCall, code: str) -> str:
        key = (call.network, call.cell, code) if call.kind == "layer" else code
        if key not in self._variables:
            name = self._variables[key] = self._builder.new_name(snake_case(call.name))
            self._makings[name] = code
            for done in call.setup:
                self._add_setup(f"{self._owner}{name}.{done}")
            if call.kind == "layer":
                self._set_weights(call, self._owner + name)
        name = self._variables[key]
        if call.kind == "layer":
            state = (each for each, operand in call.outputs.items() if operand.parameter)
            self._variables |= {(call.number, each): f"{self._owner}{name}.{each}" for each in state}
            if self._has_weights(call) and self._owner + name not in self._block.layers:
                self._block.layers.append(self._owner + name)
        return name

    def _add_setup(self, code: str) -> None:
        try:
            self._setup.append(self._builder.written(parsed(code)))
        except Unwritable:  # such as a function that the program has put on the layer
            return

    def _has_weights(self, layer: LoggedCall) -> bool:
        calls = (layer, *self._logs.below(self._side, layer))
        return any(operand.role == TRAINABLE for each in calls for operand in each.inputs.values())

    def _set_weights(self, layer: LoggedCall, name: str) -> None:
        if self._has_weights(layer):
            self._setup.append(f"for parameter in {name}.trainable_params():\n    {_SEEDED}")
        done = set()
        for call in (layer, *self._logs.below(self._side, layer)) if self._style.is_exact else ():
            inner = str(call.cell).removeprefix(str(layer.cell)).strip(".")
            path = name + "".join(
                f"[{each}]" if each.isdigit() else f".{each}" for each in inner.split(".") if each
            )
            for own in call.inputs if call.kind == "layer" and path not in done else ():
                if (
                    not re.fullmatch(r"x\d+", own)
                    and own.isidentifier()
                    and (array := self._array(call, own))
                ):
                    self._setup.append(f"{path}.{own}.set_data({self._builder.add_input(own, array)})")
                    done.add(path)

    def _results(self, call: LoggedCall, only: str) -> Iterator[tuple[str, Operand | None]]:
        """Each variable with what it held. That is None if no run is known to have had a tensor there."""
        gradients = call.output_gradients
        for name in [only] if only in call.outputs else call.outputs or ["y0"]:
            if variable := self._traced((call.number, name)):
                has_failed = bool(call.error or not call.has_ended)
                held = call.outputs.get(name, Operand(None) if has_failed and call.kind != "read" else None)
                if self._style.gradient_of is None:
                    yield variable, held
                elif name.startswith("y") and (name in gradients or not gradients):
                    arrived = self._array(call, name, "output_gradients") if gradients else None
                    yield variable, Operand(arrived)

    def _printing(self, results: dict[str, Operand | None]) -> list[str]:
        return [
            printing(name, held.array.dtype if held.array else "") if held else f"print({name})"
            for name, held in results.items()
            if self._is_printed
        ]

    def _differentiate(self, results: dict[str, Operand | None]) -> None:
        block, wanted = self._block, self._style.gradient_of
        floats = [each for each in block.given if self._builder.inputs[each].is_float]
        if not results or not (block.layers if isinstance(wanted, str) else floats[wanted:]):
            raise Unwritable
        weighted = []
        for name, arrived in results.items():
            if self._style.is_exact and arrived and arrived.array:
                block.given.append(self._builder.add_input("dy", arrived.array))
                weighted.append(f"{name} * {block.given[-1]}")
            else:  # compiled code cannot call NumPy in every release
                weighted.append(f"{name} * {name if self._style.compiled else _UNEVEN.format(name)}")
        if isinstance(wanted, int):
            block.given.sort(key=lambda name: name != floats[wanted])
        function, given = self._define(", ".join(weighted)), ", ".join(block.given)
        if isinstance(wanted, int):
            gradient = self._builder.new_name("gradient")
            dtype = self._builder.inputs[floats[wanted]].dtype
            self._lines.append(f"{gradient} = ms.grad({function})({given})")
            self._lines += [printing(gradient, dtype)] if self._is_printed else []
        else:
            weights = " + ".join(f"{each}.trainable_params()" for each in block.layers)
            gradients = f"ms.grad({function}, None, {weights})({given})"
            loop = f"for gradient in {gradients}:\n    {printing('gradient')}"
            self._lines.append(loop if self._is_printed else gradients)

    def _define(self, result: str) -> str:
        """Make a function of the block, and give the name to call it by."""
        name = "construct" if self._is_cell else self._builder.new_name("forward")
        parameters = ", ".join(["self", *self._block.given] if self._is_cell else self._block.given)
        body = "".join(f"\n    {each}" for each in (*self._block.steps, f"return {result}"))
        self._lines.append(
            f"{'@ms.jit' if self._style.compiled == 'jit' else ''}\ndef {name}({parameters}):{body}"
        )
        return "net" if self._is_cell else name
