"""What expressions stand for: names, attributes, operators and containers."""

import ast
import builtins
from dataclasses import replace

from mscompat.features.scan.flow.checks import may_be_compiled
from mscompat.features.scan.flow.guards import UNDECIDED_TEST
from mscompat.features.scan.flow.results import CHAINED_NAMES, DATASET, TENSOR
from mscompat.features.scan.flow.values import (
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
    ImportedName,
    Instance,
    Items,
    Module,
    Own,
    Scope,
    Unchecked,
    Value,
    Versioned,
    is_instance,
    join,
    string_in,
)
from mscompat.features.scan.flow.walk import Frame, evaluate, evaluates, explore, result_of
from mscompat.features.scan.source import Node
from mscompat.features.scan.symbols import Step

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.Lt: "lt",
    ast.Gt: "gt",
}


@evaluates(ast.Constant)
def _constant(frame: Frame, node: ast.Constant) -> Value:
    return Const(node.value)


@evaluates(ast.Name)
def _name(frame: Frame, node: ast.Name) -> Value:
    return look_up(frame, frame.scope, node.id, node)


@evaluates(ast.Attribute)
def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    return member(frame, holder_of(frame, node), node.attr, node)


def holder_of(frame: Frame, node: ast.Attribute) -> Value:
    """What stands before the dot."""
    inner = node.value
    if node.attr in CHAINED_NAMES and isinstance(inner, ast.Attribute):
        owner = evaluate(frame, inner.value)
        # PyTorch has some of these chains too.
        if owner is None and (node.attr != "requires_grad" or _is_of_mindspore_alone(frame)):
            owner = frame.project.results.by_chain(inner.attr, node.attr)
        return member(frame, owner, inner.attr, inner)
    return evaluate(frame, inner)


def _is_of_mindspore_alone(frame: Frame) -> bool:
    source = frame.module.source
    return source is not None and source.mentions("mindspore") and not source.mentions("import torch")


@evaluates(ast.Tuple, ast.List, ast.Set)
def _sequence(frame: Frame, node: ast.Tuple | ast.List | ast.Set) -> Value:
    sequence = Items("tuple" if type(node) is ast.Tuple else "list")
    for element in node.elts:
        value = evaluate(frame, element)
        sequence.is_open |= type(element) is ast.Starred or len(sequence.items) == MAX_ITEMS
        if len(sequence.items) < MAX_ITEMS:
            sequence.items.append(value)
    return sequence


@evaluates(ast.Starred)
def _starred(frame: Frame, node: ast.Starred) -> Value:
    return element_of(frame, evaluate(frame, node.value), node)


@evaluates(ast.Dict)
def _dictionary(frame: Frame, node: ast.Dict) -> Value:
    mapping = Items("dict")
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key, value = evaluate(frame, key_node) if key_node else None, evaluate(frame, value_node)
        if type(key) is Const and isinstance(key.value, str) and len(mapping.keys) < MAX_ITEMS:
            mapping.keys[key.value] = value
        else:
            mapping.is_open = True
            if key_node is None and type(value) is Items and len(mapping.keys) < MAX_ITEMS:
                mapping.keys.update(value.keys)
    return mapping


@evaluates(ast.Subscript)
def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    container, index = evaluate(frame, node.value), evaluate(frame, node.slice)
    key = index.value if type(index) is Const else None
    if type(container) is Items:
        if container.kind == "dict":
            return container.keys.get(key) if isinstance(key, str) else None
        if type(node.slice) is ast.Slice:
            return Items(container.kind, container.items, is_open=True)
        if (
            isinstance(key, int)
            and not container.is_open
            and -len(container.items) <= key < len(container.items)
        ):
            return container.items[key]
        return join([*container.items, None])
    if type(container) is Instance:
        if container.made_by:
            then = f".{key}" if isinstance(key, str) else "[:]" if type(node.slice) is ast.Slice else "[]"
            frame.project.checker.follow(frame, container.made_by, node, then)
        if is_instance(container, TENSOR):
            return frame.project.results.tensor if container.is_exact else container
    return None


@evaluates(ast.BinOp)
def _binary(frame: Frame, node: ast.BinOp) -> Value:
    return combine(frame, evaluate(frame, node.left), evaluate(frame, node.right), node)


def combine(frame: Frame, left: Value, right: Value, node: ast.BinOp | ast.AugAssign) -> Value:
    if type(left) is Instance or type(right) is Instance:
        _operate(frame, left, right, node, "/" if type(node.op) is ast.Div else "+")
        _call_operator(frame, node.op, left, right, node)
        if type(left) is Instance and is_instance(left, DATASET):
            return Instance(frame.project.results.dataset, left.made_by, left.doubt)
        return _tensor(frame, left) or _tensor(frame, right)
    if type(node.op) is ast.Add and (type(left) is Items or type(right) is Items):
        parts = [each for each in (left, right) if type(each) is Items]
        joined = Items(parts[0].kind)
        joined.extend(item for part in parts for item in part.items)
        return joined
    return None


@evaluates(ast.Compare)
def _compare(frame: Frame, node: ast.Compare) -> Value:
    left, result = evaluate(frame, node.left), None
    for operator, comparator in zip(node.ops, node.comparators, strict=True):
        right = evaluate(frame, comparator)
        if type(left) is Instance or type(right) is Instance:
            asked = string_in(left)
            _operate(frame, left, right, node, "==" if asked is None else f"?{asked}")
            _call_operator(frame, operator, left, right, node)
            result = _tensor(frame, left) or _tensor(frame, right)
        left = right
    return result


def _operate(frame: Frame, left: Value, right: Value, node: Node, then: str) -> None:
    for operand, other in ((left, right), (right, left)):
        if type(operand) is Instance and operand.made_by:
            frame.project.checker.follow(frame, operand.made_by, node, then, Arguments([other]))


def _call_operator(frame: Frame, operator: ast.AST, left: Value, right: Value, node: Node) -> None:
    # Arithmetic is everywhere, and a rule can tell nothing unless it is known what made an operand.
    is_telling = (type(left) is Instance and left.made_by) or (type(right) is Instance and right.made_by)
    if is_telling and (name := _OPERATORS.get(type(operator))):
        frame.project.checker.operate(frame, f"__{name}__", left, right, node)


def edit_in_place(frame: Frame, target: Value, value: Value, node: ast.AugAssign) -> None:
    """Compiled code works on tensors, so there a value of which nothing is known is taken for one."""
    name = _OPERATORS.get(type(node.op))
    if name and may_be_compiled(frame) and (target is None or _tensor(frame, target)):
        frame.project.checker.operate(frame, f"__i{name}__", target, value, node)


def _tensor(frame: Frame, operand: Value) -> Value:
    is_tensor = type(operand) is Instance and is_instance(operand, TENSOR)
    return frame.project.results.tensor if is_tensor else None


@evaluates(ast.UnaryOp)
def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    operand = evaluate(frame, node.operand)
    if type(node.op) is ast.USub and type(operand) is Const and isinstance(operand.value, int | float):
        return Const(-operand.value)
    if type(node.op) is ast.USub and type(operand) is Instance and operand.made_by:
        frame.project.checker.follow(frame, operand.made_by, node, "operand")
    return None if type(node.op) is ast.Not else _tensor(frame, operand)


@evaluates(ast.Await)
def _await(frame: Frame, node: ast.Await) -> Value:
    return evaluate(frame, node.value)


@evaluates(ast.Yield, ast.YieldFrom)
def _yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> None:
    value = evaluate(frame, node.value) if node.value else None
    if len(frame.yields) < MAX_ITEMS:
        frame.yields.append(value if type(node) is ast.Yield else element_of(frame, value, node))


def element_of(frame: Frame, iterable: Value, node: Node) -> Value:
    """What a loop over it gives."""
    if type(iterable) is Items:
        return None if iterable.kind == "dict" else join(iterable.items)
    if type(iterable) is Either:
        return join([element_of(frame, each, node) for each in iterable.options])
    if type(iterable) is Instance and iterable.made_by and iterable.made_by.symbol.name.endswith("_iterator"):
        return replace(frame.project.results.tensor, made_by=iterable.made_by)
    return None


# What a name stands for, in a scope or after a dot.


_BUILTINS = {name: Foreign(name) for name in dir(builtins)}
_INERT_BASES = ("object", "abc.ABC", "typing.Generic", "typing.Protocol")


def look_up(frame: Frame, scope: Scope, name: str, node: Node) -> Value:
    holder = scope.holder_of(name)
    return _BUILTINS.get(name) if holder is None else read(frame, holder.names[name], node)


def read(frame: Frame, value: Value, node: Node) -> Value:
    """What a stored value is once it is used."""
    if type(value) is ImportedName:
        if value.is_resolving:
            return frame.project.finder.inside(value.module.folder, value.name)
        value.is_resolving = True
        try:
            return _of_module(frame, value.module, value.name, node)
        finally:
            value.is_resolving = False
    if type(value) is Function or type(value) is Class:
        frame.refer_to(value.unit)
    elif type(value) is Versioned or (type(value) is Api and value.optional):
        frame.version_reads += 1
    elif type(value) is Unchecked:
        return _of_unchecked(frame, value, node)
    elif type(value) is Either:
        return join([read(frame, each, node) for each in value.options])
    return value


def _of_unchecked(frame: Frame, value: Unchecked, node: Node) -> Value:
    """After an import that may fail, any test round the name may be what keeps the new release out."""
    if value.step != "star" and frame.scope.is_in_branch and not frame.reach.guard:
        frame = replace(frame, reach=frame.reach._replace(guard=UNDECIDED_TEST))
    return member_of_api(frame, value.holder, value.name, value.step, node)


def member(frame: Frame, holder: Value, name: str, node: Node) -> Value:
    if type(holder) is Api:
        return member_of_api(frame, holder, name, "attribute", node)
    if type(holder) is Own:
        return _of_class(frame, holder.cls, holder, name, node)
    if type(holder) is Instance:
        if holder.made_by and frame.project.checker.follow(frame, holder.made_by, node, f".{name}"):
            return None
        if holder.symbol is None:
            return None
        return _of_instance(frame, Api(holder.symbol, doubt=holder.doubt), holder, name, node)
    if type(holder) is Foreign:
        return Foreign(f"{holder.path}.{name}")
    if type(holder) is Module:
        return _of_module(frame, holder, name, node)
    if type(holder) is Class:
        return _of_class(frame, holder, None, name, node)
    if type(holder) is Either:
        return join([member(frame, each, name, node) for each in holder.options])
    return None


def member_of_api(frame: Frame, holder: Api, name: str, step: Step, node: Node) -> Value:
    checker = frame.project.checker
    if name == "__version__":
        frame.version_reads += 1
        return Versioned(checker.upgrade.before.spelling, checker.upgrade.after.spelling)
    return checker.name(frame, holder, name, step, node)


def _of_module(frame: Frame, module: Module, name: str, node: Node) -> Value:
    frame.project.load(module)
    if name in module.scope.names:
        return read(frame, module.scope.names[name], node)
    inner = frame.project.finder.inside(module.folder, name)
    if inner:
        frame.refer_to(inner.unit)
    return inner


def _of_instance(frame: Frame, cls: Api, receiver: Value, name: str, node: Node) -> Value:
    checker = frame.project.checker
    value = checker.name(frame, cls, name, "instance", node, receiver)
    if value.fault or value.symbol.kind not in ("property", "value"):
        return value
    use = Call(value.symbol, Arguments(), receiver, value.doubt)
    checker.apply_rules(frame, use, node)
    return frame.project.results.of_attribute(use)


def _of_class(frame: Frame, cls: Class, instance: Own | None, name: str, node: Node) -> Value:
    lineage = cls.bases if instance and instance.is_super else (cls, *cls.bases)
    if instance and not instance.is_super:
        if cls.unexplored != [] and name not in cls.attributes and cls.method(name) is None:
            explore(frame.project, cls, name)
        for owner in lineage:
            if type(owner) is Class and name in owner.attributes:
                return read(frame, owner.attributes[name], node)
    for owner in lineage:
        if type(owner) is Class:
            if name in owner.members:
                return _bound(frame, read(frame, owner.members[name], node), cls, instance)
        elif type(owner) is Api and not owner.fault:
            if instance and name == "__init__":
                return Api(owner.symbol, instance, owner.doubt)
            inherited = owner.symbol.child(name, "instance")
            if instance and (inherited.found or inherited.rule):
                return _of_instance(frame, owner, instance, name, node)
        elif not (type(owner) is Foreign and owner.path in _INERT_BASES):
            return None
    return None


def _bound(frame: Frame, value: Value, cls: Class, instance: Own | None) -> Value:
    if type(value) is not Function or value.kind == "staticmethod":
        return value
    if value.kind == "classmethod":
        return Bound(value, cls)
    if instance is None:
        return value
    if value.kind == "property":
        result = result_of(frame.project, value)
        frame.version_reads += type(result) is Versioned
        return result
    return Bound(value, instance)
