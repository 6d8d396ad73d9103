"""Show the walk's values to the rules of the catalogue, in the types that changes/rules.py defines."""

from collections.abc import Callable

from mscompat.changes import rules
from mscompat.features.scan.flow.values import (
    Api,
    Arguments,
    Call,
    Const,
    Foreign,
    Function,
    Instance,
    Items,
    Own,
    Value,
    contents,
    is_instance,
    options,
)
from mscompat.features.scan.symbols import PACKAGE

_KINDS: dict[type, rules.ValueKind] = {
    Const: "constant",
    Api: "api",
    Instance: "result",
    Foreign: "foreign",
    Function: "function",
    Own: "own",
    type(None): "unknown",
}


class RuleView:
    def __init__(self, result_of: Callable[[Function], Value]) -> None:
        self.result_of = result_of

    def value(self, value: Value) -> rules.Value:
        return _WalkedValue(self, value)

    def arguments(self, given: Arguments) -> tuple[list[rules.Value], dict[str, rules.Value]]:
        keywords = {name: self.value(each) for name, each in given.keywords.items()}
        return [self.value(each) for each in given.positional], keywords

    def use(self, call: Call) -> rules.Use:
        return rules.Use(
            call.symbol.name,
            lambda path: call.symbol.matches(f"{PACKAGE}.{path}"),
            *self.arguments(call.arguments),
            has_unpacking=call.arguments.has_star or call.arguments.has_mapping,
            positions=call.positions,
            receiver=self.value(call.receiver),
            head=self.use(call.head) if call.head else None,
            followed_by=call.followed_by,
        )


class _WalkedValue(rules.Value):
    def __init__(self, view: RuleView, value: Value) -> None:
        self._view, self._value = view, value
        self.kind = _KINDS.get(type(value), "other")
        match value:
            case Const():
                self.constant = value.value
            case Items():
                self.kind, self.is_container, self.is_complete = (
                    value.kind,
                    value.is_certain,
                    not value.is_open,
                )
                self.dtype = value.dtype
            case Instance():
                self.is_exact = value.is_exact
            case Api():
                self.path = value.symbol.path
            case Foreign():
                self.path = value.path

    def options(self) -> list[rules.Value]:
        return [self._view.value(each) for each in options(self._value)]

    def contents(self, depth: int = 3) -> list[rules.Value]:
        return [self._view.value(each) for each in contents(self._value, depth)]

    def entries(self) -> dict[str, rules.Value]:
        entries = self._value.keys if type(self._value) is Items else {}
        return {key: self._view.value(each) for key, each in entries.items()}

    def made_by(self) -> rules.Use | None:
        call = self._value.made_by if type(self._value) is Instance else None
        return self._view.use(call) if call else None

    def is_instance(self, path: str) -> bool:
        return is_instance(self._value, f"{PACKAGE}.{path}")

    def method(self, name: str) -> rules.Value | None:
        method = self._value.cls.method(name) if type(self._value) is Own else None
        return self._view.value(method) if method else None

    def defines(self, name: str) -> bool:
        return type(self._value) is Own and self._value.cls.defines(name)

    def returned(self) -> rules.Value:
        return self._view.value(self._view.result_of(self._value) if type(self._value) is Function else None)
