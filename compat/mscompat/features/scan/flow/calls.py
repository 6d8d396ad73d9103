"""Calls: into MindSpore, into the project, and of the few foreign functions that pass values on."""

import ast
from dataclasses import replace

from mscompat.changes.rules import DTYPES
from mscompat.features.scan.flow import probes
from mscompat.features.scan.flow.expressions import element_of, holder_of, member
from mscompat.features.scan.flow.results import CELL, JIT_NAMES, TELLING_METHODS, TENSOR, turns_graph_mode_on
from mscompat.features.scan.flow.statements import import_module, store_attribute, value_of
from mscompat.features.scan.flow.values import (
    GUESS,
    MAX_ITEMS,
    Api,
    Arguments,
    Bound,
    Call,
    Class,
    Const,
    Either,
    Foreign,
    Function,
    Instance,
    Items,
    Own,
    Value,
    Versioned,
    doubted,
    is_instance,
    join,
    string_in,
)
from mscompat.features.scan.flow.walk import Frame, call_function, evaluate, evaluates

_UNKNOWN: list[Value] = [None] * 3
# They are given a tensor, and do not compute with its values.
_READ_NO_VALUES = {"initializer", "tensor", "assign_value", "set_data", "zeros_like", "ones_like"}
_PASS_ON = {"iter", "reversed", "copy.copy", "copy.deepcopy", "tqdm.tqdm", "tqdm.auto.tqdm"}


@evaluates(ast.Call)
def _call(frame: Frame, node: ast.Call) -> Value:
    target = node.func
    if type(target) is not ast.Attribute:
        callee = evaluate(frame, target)
        return _invoke(frame, callee, _arguments(frame, node), node)
    holder, given = _receiver(frame, target), _arguments(frame, node)
    if type(holder) is Items:
        return _call_on_container(frame, holder, target.attr, given)
    if holder is None and target.attr == "astype" and (dtype := _numpy_dtype(given)):
        return _array_of(dtype)
    if holder is None or (
        type(holder) is Instance and (holder.symbol is None or holder is frame.project.results.tensor)
    ):
        guess = frame.project.results.by_shape(target.attr, given, node.lineno)
        variable = target.value.id if type(target.value) is ast.Name else ""
        if guess and variable in frame.scope.names and frame.scope.names[variable] is holder:
            frame.scope.bind(variable, guess)
        holder = guess or holder
    callee = member(frame, holder, target.attr, target)
    if type(callee) is Bound and target.attr in TELLING_METHODS:
        frame.project.own_calls.add((frame.module, node.lineno, target.attr))
    return _invoke(frame, callee, given, node)


def _receiver(frame: Frame, target: ast.Attribute) -> Value:
    inner = target.value
    if type(inner) is ast.Call and type(inner.func) is ast.Attribute and not (inner.args or inner.keywords):
        guess = frame.project.results.by_chain(inner.func.attr, target.attr)
        if guess:
            method = member(frame, evaluate(frame, inner.func.value) or guess, inner.func.attr, inner.func)
            return _invoke(frame, method, Arguments(), inner)
    return holder_of(frame, target)


def _arguments(frame: Frame, node: ast.Call) -> Arguments:
    given = Arguments()
    for argument in node.args:
        value = value_of(frame, argument)
        if type(argument) is ast.Starred:
            given.has_star = True
        elif not given.has_star:
            given.positional.append(value)
    for keyword in node.keywords:
        value = value_of(frame, keyword.value)
        if keyword.arg:
            given.keywords[keyword.arg] = value
        else:
            given.has_mapping = True
            given.keywords.update(value.keys if type(value) is Items else {})
    return given


def _invoke(frame: Frame, callee: Value, given: Arguments, node: ast.Call) -> Value:
    if type(callee) is Api:
        return _call_api(frame, callee, given, node)
    if type(callee) is Foreign:
        return _call_foreign(frame, callee.path, given, node)
    if type(callee) is Instance:
        return _call_instance(frame, callee, given, node)
    if type(callee) is Own:
        if method := callee.cls.method("__call__"):
            return call_function(frame, method, given, skipped=1)
        return frame.project.results.tensor if callee.cls.derives_from(CELL) else None
    if type(callee) is Function:
        return call_function(frame, callee, given)
    if type(callee) is Bound:
        return call_function(frame, callee.function, given, skipped=1)
    if type(callee) is Class:
        constructor = member(frame, Own(callee, is_super="__init__" not in callee.members), "__init__", node)
        _invoke(frame, constructor, given, node)
        return Own(callee)
    if type(callee) is Either:
        return join([_invoke(frame, each, given, node) for each in callee.options])
    return None


def _call_api(frame: Frame, callee: Api, given: Arguments, node: ast.Call) -> Value:
    checker, symbol, receiver = frame.project.checker, callee.symbol, callee.receiver
    if callee.fault:
        checker.call_of_gone(callee, given)
        return Instance(None, Call(callee.moved or symbol, given), GUESS)
    holder = symbol.parent
    is_through_class = symbol.step != "instance" and holder is not None and holder.kind == "class"
    if holder and is_through_class and symbol.found and symbol.found.takes_self:  # `Cell.__init__(self)`
        if not given.positional:
            return None
        receiver, given = given.positional[0], replace(given, positional=given.positional[1:])
        symbol = holder if symbol.name == "__init__" else symbol
    maker = receiver.made_by if type(receiver) is Instance else None
    use = Call(symbol, given, receiver, callee.doubt, maker and (maker.head or maker))
    checker.call(frame, use, node)
    if symbol.name in JIT_NAMES and given.positional and type(function := given.positional[0]) is Function:
        function.is_jitted = True
    elif symbol.name == "set_context" and turns_graph_mode_on(use) and frame.reach.after:
        checker.used.add(frame.project.results.jit)
    result = frame.project.results.of_call(use)
    gives_tensor = type(result) is Instance and result.symbol is frame.project.results.tensor.symbol
    if gives_tensor and symbol.kind == "function" and symbol.name not in _READ_NO_VALUES:
        _hand_over(frame, given, node)
    return result


def _hand_over(frame: Frame, given: Arguments, node: ast.Call) -> None:
    for operand in given.positional:
        if type(operand) is Instance and operand.made_by:
            frame.project.checker.follow(frame, operand.made_by, node, "operand")


def _call_instance(frame: Frame, callee: Instance, given: Arguments, node: ast.Call) -> Value:
    checker = frame.project.checker
    is_explained = bool(callee.made_by and checker.follow(frame, callee.made_by, node, "()", given))
    if callee.symbol is None or not callee.is_exact:
        return None
    is_cell = callee.symbol.is_a(CELL)
    if not (is_cell or callee.symbol.is_a("mindspore.ops.Primitive")):
        return None
    _hand_over(frame, given, node)
    if given.keywords and not is_explained:  # by position, layers take more than their signatures say
        method_symbol = callee.symbol.child("construct" if is_cell else "__call__", "instance")
        checker.call(frame, Call(method_symbol, given, callee, callee.doubt or GUESS), node)
    return frame.project.results.tensor


def _call_on_container(frame: Frame, container: Items, method: str, given: Arguments) -> Value:
    first = given.positional[0] if given.positional else None
    key = string_in(first)
    if method in ("get", "pop") and key is not None:
        return doubted(container.keys.pop(key, None) if method == "pop" else container.keys.get(key))
    if method == "astype" and container.kind == "array":
        return replace(container, dtype=_numpy_dtype(given))
    if method == "copy":
        return replace(container, keys={**container.keys})
    if not frame.reach.after:
        return None
    if method in ("append", "insert"):
        container.extend(given.positional[-1:])
    elif method == "extend":
        container.extend(first.items if type(first) is Items else ())
    elif method == "update" and len(container.keys) < MAX_ITEMS:
        container.keys.update(first.keys if type(first) is Items else {}, **given.keywords)
    return None


def _call_foreign(frame: Frame, path: str, given: Arguments, node: ast.Call) -> Value:
    first, second, third = (given.positional + _UNKNOWN)[:3]
    name = string_in(second)
    if path == "super":
        owner = first if type(first) is Class else frame.function and frame.function.owner
        return Own(owner, is_super=True) if owner else None
    if path in ("isinstance", "hasattr") and type(first) is Instance:
        first.is_exact &= is_instance(first, CELL)  # the code allows for other kinds of value
    if path == "hasattr" and name is None and frame.function:
        frame.function.asks_by_name = True
    if path in probes.PROBES:
        answer = probes.ask(frame, path, first, name, node)
        frame.version_reads += type(answer) is Versioned
        return answer
    if path == "getattr" and name:
        return _get_attribute(frame, first, name, given, node)
    if path == "setattr" and name:
        store_attribute(frame, first, name, third)
    if path in _PASS_ON:
        return first
    if path == "next":
        return element_of(frame, first, node)
    if path == "enumerate":
        return Items("generator", [Items("tuple", [None, element_of(frame, first, node)])], is_open=True)
    if path == "dict":
        return Items("dict", keys={**(first.keys if type(first) is Items else {}), **given.keywords})
    if path in ("list", "tuple"):
        return Items("list", first.items if type(first) is Items else [], is_open=True)
    if path in ("numpy.array", "numpy.asarray"):
        if type(first) is Instance and first.made_by and is_instance(first, TENSOR):
            frame.project.checker.follow(frame, first.made_by, node, "array")
        if type(first) in (Items, Const):
            return Items("array", [first], is_open=True, dtype=_numpy_dtype(given))
    if path.startswith("numpy.") and (dtype := _numpy_dtype(given)):
        return _array_of(dtype)
    if path.startswith("numpy.") and (dtype := path.removeprefix("numpy.")) in DTYPES:
        return _array_of(dtype, first)
    if path == "functools.partial" and type(first) is Api:
        _call_api(frame, first, replace(given, positional=given.positional[1:], has_star=True), node)
    if path == "importlib.import_module" and (dotted := string_in(first)) is not None:
        return None if dotted.startswith(".") else import_module(frame, dotted, node)[1]
    return None


def _array_of(dtype: str, content: Value = None) -> Items:
    return Items("array", [content], is_open=True, is_certain=False, dtype=dtype)


def _numpy_dtype(given: Arguments) -> str:
    paths = (each.path for each in (*given.positional, *given.keywords.values()) if type(each) is Foreign)
    return next((name for path in paths if (name := path.removeprefix("numpy.")) in DTYPES), "")


def _get_attribute(frame: Frame, holder: Value, name: str, given: Arguments, node: ast.Call) -> Value:
    if len(given.positional) < 3:
        return member(frame, holder, name, node)
    value, default = member(frame.quiet(), holder, name, node), given.positional[2]
    is_there = probes.ask(frame, "hasattr", holder, name, node)
    if type(is_there) is not Versioned:
        return join([value, default])
    frame.version_reads += 1
    return value if type(value) is Versioned else probes.if_present(is_there, value, default)
