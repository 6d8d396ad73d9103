"""The statements that do not branch: assignments, definitions and imports."""

import ast
import builtins
from dataclasses import replace

from mscompat.features.scan.flow.expressions import (
    combine,
    edit_in_place,
    element_of,
    holder_of,
    member_of_api,
)
from mscompat.features.scan.flow.folding import fold
from mscompat.features.scan.flow.guards import Unit
from mscompat.features.scan.flow.results import CELL, TELLING_METHODS, TENSOR, is_jit
from mscompat.features.scan.flow.values import (
    GUESS,
    MAX_ITEMS,
    Api,
    Arguments,
    Class,
    Const,
    Foreign,
    Function,
    ImportedName,
    Instance,
    Items,
    Module,
    Own,
    Scope,
    Unchecked,
    Undecided,
    Value,
    Versioned,
    doubted,
    is_instance,
    join,
    options,
)
from mscompat.features.scan.flow.walk import Ending, Frame, evaluate, evaluates, execute, executes
from mscompat.features.scan.source import Node
from mscompat.features.scan.symbols import PACKAGE


def value_of(frame: Frame, node: ast.expr) -> Value:
    """As `evaluate`, but what is computed from the release is worked out for each side."""
    reads = frame.version_reads
    value = evaluate(frame, node)
    if frame.version_reads == reads or not (value is None or type(value) in (Versioned, Const, Items)):
        return value
    if type(value) is Items and any(each and type(each) not in (Versioned, Const) for each in value.items):
        return value
    folded = fold(frame, node)
    if type(value) is Items and (value.kind == "dict" or Undecided.OPAQUE in (folded.before, folded.after)):
        return value
    if isinstance(folded.before, Undecided) and folded.after is Undecided.FREE:
        return None if type(value) is Versioned else value
    return folded


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        frame.scope.bind(target.id, value)
    elif type(target) is ast.Attribute:
        holder = holder_of(frame, target)
        _note_setting(frame, holder, target, value)
        store_attribute(frame, holder, target.attr, value)
    elif type(target) is ast.Subscript:
        _store_item(frame, target, value)
    elif type(target) is ast.Starred:
        assign(frame, target.value, None)
    elif isinstance(target, ast.Tuple | ast.List):
        for element, part in zip(target.elts, _unpacked(frame, value, target), strict=True):
            assign(frame, element, part)


def _note_setting(frame: Frame, holder: Value, target: ast.Attribute, value: Value) -> None:
    for each in options(holder or frame.project.results.by_setting(target.attr, value)):
        if type(each) is Instance and each.made_by:
            frame.project.checker.follow(frame, each.made_by, target, f"={target.attr}", Arguments([value]))


def _unpacked(frame: Frame, value: Value, target: ast.Tuple | ast.List) -> list[Value]:
    count = len(target.elts)
    if type(value) is Items and not value.is_open and len(value.items) == count:
        return value.items
    if type(value) is Versioned:
        sides = [
            side if isinstance(side, tuple | list) and len(side) == count else [Undecided.OPAQUE] * count
            for side in (value.before, value.after)
        ]
        return [Versioned(before, after) for before, after in zip(*sides, strict=True)]
    if type(value) is Instance and is_instance(value, TENSOR) and not value.is_exact:
        return [value] * count
    return [element_of(frame, value, target) if type(value) is Items else None] * count


def store_attribute(frame: Frame, holder: Value, name: str, value: Value) -> None:
    if frame.is_quiet:
        return
    for each in options(holder):
        if type(each) is Own or type(each) is Class:
            stored = each.cls.attributes if type(each) is Own else each.members  # type: ignore[union-attr]
            if frame.reach.after or name not in stored:
                # What is set only on the old release says nothing of the value on the new.
                known = value if frame.reach.after else Const(None)
                stored[name] = _stored(frame, stored[name], known) if name in stored else known
        elif type(each) is Api and frame.reach.after:
            frame.project.supplied.add(each.symbol.child(name))
        else:
            frame.project.stored.add(name)
            if type(each) is Instance and each.made_by:
                each.made_by.note(f"?{name}")


def _stored(frame: Frame, earlier: Value, value: Value) -> Value:
    """An attribute that a version test sets, over a constant that stood there before."""
    if type(earlier) is Const and type(value) is Const and not (frame.reach.before or frame.reach.guard):
        return Versioned(earlier.value, value.value)
    return join([earlier, value])


def _store_item(frame: Frame, target: ast.Subscript, value: Value) -> None:
    container, key = evaluate(frame, target.value), evaluate(frame, target.slice)
    if type(container) is Instance and container.made_by:
        frame.project.checker.follow(frame, container.made_by, target, "edit")
    elif type(container) is Items and frame.reach.after:
        if container.kind != "dict":
            container.extend([value])
        elif type(key) is Const and isinstance(key.value, str) and len(container.keys) < MAX_ITEMS:
            container.keys[key.value] = value


@executes(ast.Assign)
def _assign(frame: Frame, node: ast.Assign) -> None:
    value = value_of(frame, node.value)
    for target in node.targets:
        assign(frame, target, value)


@executes(ast.AnnAssign)
def _assign_with_type(frame: Frame, node: ast.AnnAssign) -> None:
    is_evaluated = frame.function is None or frame.scope.cls is not None
    declared = annotated(frame, node.annotation, is_evaluated)
    if node.value:
        assign(frame, node.target, value_of(frame, node.value) or declared)
    elif frame.scope.cls:
        assign(frame, node.target, declared)


@executes(ast.AugAssign)
def _assign_in_place(frame: Frame, node: ast.AugAssign) -> None:
    old = evaluate(frame, node.target)
    if type(old) is Instance and old.made_by:
        frame.project.checker.follow(frame, old.made_by, node, "edit")
    operand = evaluate(frame, node.value)
    edit_in_place(frame, old, operand, node)
    value = combine(frame, old, operand, node)
    if type(node.target) is not ast.Subscript:
        assign(frame, node.target, value)


@evaluates(ast.NamedExpr)
def _assign_within(frame: Frame, node: ast.NamedExpr) -> Value:
    value = value_of(frame, node.value)
    assign(frame, node.target, value)
    return value


@executes(ast.Delete)
def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        if type(target) is ast.Subscript:
            container, key = evaluate(frame, target.value), evaluate(frame, target.slice)
            if type(container) is Items and type(key) is Const:
                container.keys.pop(key.value, None)
        elif type(target) is ast.Attribute:
            evaluate(frame, target.value)
        elif type(target) is ast.Name and frame.function:
            frame.scope.bind(target.id, None)


@executes(ast.Return)
def _return(frame: Frame, node: ast.Return) -> Ending:
    frame.returns.append((value_of(frame, node.value) if node.value else Const(None), frame.reach))
    return "leaves"


@executes(ast.Break, ast.Continue)
def _leave(frame: Frame, node: ast.stmt) -> Ending:
    return "leaves"


@executes(ast.Raise)
def _raise(frame: Frame, node: ast.Raise) -> Ending:
    for part in filter(None, (node.exc, node.cause)):
        evaluate(frame, part)
    return "raises"


@executes(ast.Global, ast.Nonlocal)
def _declare(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        enclosing: Scope | None = frame.scope.parent and frame.scope.parent.holder_of(name)
        outer = frame.module.scope if type(node) is ast.Global else enclosing
        if outer and outer is not frame.scope:
            frame.scope.outer[name] = outer


# `def`, `class` and `lambda`.


_KINDS = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "functools.cached_property": "property",
}
_WRAPPING_TYPES = ("Optional", "Union", "Annotated")


@executes(ast.FunctionDef, ast.AsyncFunctionDef)
def _define_function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    decorators = [evaluate(frame, each) for each in node.decorator_list]
    kind = next(
        (_KINDS[each.path] for each in decorators if type(each) is Foreign and each.path in _KINDS), ""
    )
    parameters = _parameters(frame, node.args)
    if node.returns:
        annotated(frame, node.returns)
    positions = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
    owner = frame.scope.cls
    if owner and positions and kind != "staticmethod":
        is_of_class = kind == "classmethod" or node.name in ("__new__", "__init_subclass__")
        parameters[positions[0]] = owner if is_of_class else Own(owner)
        if node.name == "construct" and owner.derives_from(CELL):
            for name in positions[1 : len(positions) - len(node.args.defaults)]:
                parameters[name] = parameters[name] or frame.project.results.tensor
    is_new = node.lineno not in frame.module.units
    unit, lines = _unit(frame, node), (node.lineno, node.end_lineno or node.lineno)
    function = Function(
        frame.module,
        frame.scope,
        unit,
        frame.reach,
        lines,
        positions,
        parameters,
        owner,
        kind,
        node.name,
        node,
    )
    if decorators and any(map(is_jit, decorators)):
        function.is_jitted = True
        frame.project.checker.used.add(frame.project.results.jit)
    if is_new and not frame.is_quiet:
        frame.project.queue.append(function)
        if owner and node.name in TELLING_METHODS:
            frame.project.lookalikes.append(function)
    is_private = node.name.startswith("_") and not node.name.endswith("__")
    # A decorator may register it, and MindSpore calls a method by its name.
    if not frame.is_quiet and ((decorators and not kind) or (owner and not is_private)):
        frame.refer_to(unit)
    if not any(isinstance(each, ast.Attribute) and each.attr == "setter" for each in node.decorator_list):
        frame.scope.bind(node.name, None if frame.is_quiet else function)


@executes(ast.ClassDef)
def _define_class(frame: Frame, node: ast.ClassDef) -> None:
    for each in (*node.decorator_list, *(keyword.value for keyword in node.keywords)):
        evaluate(frame, each)
    lineage: list[Value] = []
    for base in (evaluate(frame, each) for each in node.bases):
        lineage += [base, *base.bases] if type(base) is Class else [base]
    bases = [*reversed(dict.fromkeys(reversed(lineage)))][:MAX_ITEMS]  # a base comes after its subclasses
    cls = Class(_unit(frame, node), {}, bases)
    for base in bases:
        if type(base) is Class:
            base.subclasses.append(cls)
    if node.decorator_list:
        frame.refer_to(cls.unit)
    scope = Scope(frame.scope, cls)
    scope.names = cls.members
    execute(replace(frame, scope=scope, unit=cls.unit), node.body)
    frame.scope.bind(node.name, cls)


@evaluates(ast.Lambda)
def _lambda(frame: Frame, node: ast.Lambda) -> None:
    scope = Scope(frame.scope)
    scope.names = _parameters(frame, node.args)
    outer, frame.scope, frame.attempts = (frame.scope, frame.attempts), scope, ()
    evaluate(frame, node.body)
    frame.scope, frame.attempts = outer


def annotated(frame: Frame, annotation: ast.expr, is_evaluated: bool = True) -> Value:
    """What a value with that annotation is."""
    if frame.module.defers_annotations or not is_evaluated:
        frame = frame.quiet()
    return _instance_of(frame, annotation)


def _instance_of(frame: Frame, annotation: ast.expr) -> Value:
    if isinstance(annotation, ast.BinOp):
        return _one_of(frame, [annotation.left, annotation.right])
    if isinstance(annotation, ast.Subscript):
        wrapper = evaluate(frame, annotation.value)
        if type(wrapper) is Foreign and wrapper.path.endswith(_WRAPPING_TYPES):
            return _one_of(frame, getattr(annotation.slice, "elts", [annotation.slice]))
        evaluate(frame, annotation.slice)
        return None
    cls = evaluate(frame, annotation)
    if type(cls) is Api and cls.symbol.kind == "class" and not cls.fault:
        return Instance(cls.symbol, doubt=cls.doubt or GUESS)
    return Own(cls) if type(cls) is Class else None


def _one_of(frame: Frame, annotations: list[ast.expr]) -> Value:
    values = [_instance_of(frame, each) for each in annotations if not isinstance(each, ast.Constant)]
    return values[0] if len(values) == 1 else None


def _parameters(frame: Frame, arguments: ast.arguments) -> dict[str, Value]:
    """A default tells what a parameter may be, if it is something of MindSpore's."""
    positional = [*arguments.posonlyargs, *arguments.args]
    parameters: dict[str, Value] = {}
    for each in (*positional, *arguments.kwonlyargs):
        parameters[each.arg] = annotated(frame, each.annotation) if each.annotation else None
    defaults = zip(reversed(positional), reversed(arguments.defaults), strict=False)
    for each, default in (*defaults, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)):
        value = evaluate(frame, default) if default else None
        if all(type(option) in (Api, Instance) for option in options(value)):
            parameters[each.arg] = doubted(value)
    for variadic in filter(None, (arguments.vararg, arguments.kwarg)):
        parameters[variadic.arg] = None
        if variadic.annotation:
            annotated(frame, variadic.annotation)
    return parameters


def _unit(frame: Frame, node: ast.stmt) -> Unit:
    """The same one, however often the enclosing function is walked."""
    units = frame.module.units
    if node.lineno not in units:
        units[node.lineno] = Unit(frame.unit)
        frame.project.units.append(units[node.lineno])
    return units[node.lineno]


# Imports of MindSpore, of the project's own modules and of everything else.


def import_module(frame: Frame, dotted: str, node: Node) -> tuple[Value, Value]:
    """The top package, and the module itself."""
    top, *rest = dotted.split(".")
    if top == PACKAGE:
        checker = frame.project.checker
        package = module = Api(checker.root)
        for name in rest:
            module = checker.name(frame, module, name, "import", node)
        return package, module
    own = frame.project.finder.top_level(top, frame.module.path.parent) if frame.module.path else None
    return (own, _descend(frame, own, rest)) if own else (Foreign(top), Foreign(dotted))


def _descend(frame: Frame, module: Module | None, names: list[str]) -> Module | None:
    if module is None:
        return None
    frame.refer_to(module.unit)
    if not names:
        return module
    return _descend(frame, frame.project.finder.inside(module.folder, names[0]), names[1:])


@executes(ast.Import)
def _import(frame: Frame, node: ast.Import) -> None:
    for alias in node.names:
        package, module = import_module(frame, alias.name, alias)
        frame.scope.bind(alias.asname or alias.name.partition(".")[0], module if alias.asname else package)


@executes(ast.ImportFrom)
def _import_from(frame: Frame, node: ast.ImportFrom) -> None:
    if node.module == "__future__":
        frame.module.defers_annotations |= any(alias.name == "annotations" for alias in node.names)
    source = _relative(frame, node) if node.level else import_module(frame, node.module or "", node)[1]
    for alias in node.names:
        value: Value = None
        if alias.name == "*":
            _import_all(frame, source)
            continue
        if type(source) is Api:
            value = member_of_api(frame, source, alias.name, "from", alias)
        elif type(source) is Module:
            value = ImportedName(source, alias.name)
            _descend(frame, frame.project.finder.inside(source.folder, alias.name), [])
        elif type(source) is Foreign:
            value = Foreign(f"{source.path}.{alias.name}")
        frame.scope.bind(alias.asname or alias.name, value)


def _relative(frame: Frame, node: ast.ImportFrom) -> Module | None:
    folders = frame.module.path.parents if frame.module.path else ()
    if node.level > len(folders):
        return None
    package = frame.project.finder.package(folders[node.level - 1])
    return _descend(frame, package, node.module.split(".") if node.module else [])


def _import_all(frame: Frame, source: Value) -> None:
    scope = frame.scope
    if type(source) is Api:
        for name in source.symbol.star_names:
            is_provided = name in scope.names or hasattr(builtins, name)
            if not is_provided or source.symbol.child(name, "star").after:
                scope.bind(name, Unchecked(source, name, "star"))
    elif type(source) is Module and source is not frame.module:
        frame.project.load(source)
        for name in _exported(source):
            scope.bind(name, ImportedName(source, name))


def _exported(module: Module) -> list[str]:
    listed = module.scope.names.get("__all__")
    names = [each.value for each in listed.items if type(each) is Const] if type(listed) is Items else []
    if type(listed) is not Items or listed.is_open:
        names += [name for name in module.scope.names if not name.startswith("_")]
    return [name for name in names if isinstance(name, str)]
