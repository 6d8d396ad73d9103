"""Check each name and call that the walk meets against the API snapshots and the catalogue's rules."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from mscompat.changes import Change, catalogue
from mscompat.changes.rules import Fix, Place, Rule, full_paths
from mscompat.features.scan.editing import move
from mscompat.features.scan.flow.guards import UNDECIDED_TEST, Reachability, TryBody, Unit
from mscompat.features.scan.flow.results import CELL
from mscompat.features.scan.flow.rule_view import RuleView
from mscompat.features.scan.flow.values import (
    GUESS,
    Api,
    Arguments,
    Call,
    Doubt,
    Fault,
    Function,
    Instance,
    Module,
    Own,
    Value,
)
from mscompat.features.scan.releases import Claim, Upgrade
from mscompat.features.scan.source import Node, point_of, span_of
from mscompat.features.scan.symbols import (
    PACKAGE,
    CallShape,
    Signature,
    SignatureMismatch,
    Step,
    Symbol,
    absorbed,
    keywords,
    mismatches,
    positions,
)
from mscompat.goldens.api_snapshot import Absent, Snapshot

_ERRORS: dict[Step, str] = {
    "import": "ModuleNotFoundError",
    "from": "ImportError",
    "star": "NameError",
    "attribute": "AttributeError",
    "instance": "AttributeError",
}


@dataclass(slots=True)
class Position:
    """Where the walk stands, as far as the checks need to know."""

    module: Module
    unit: Unit
    reach: Reachability
    function: Function | None = None
    is_quiet: bool = False  # what is walked never runs
    is_told: bool = False  # it is walked for a caller that passes the outcome of a version test
    attempts: tuple[TryBody, ...] = ()
    loops: int = 0

    def refer_to(self, unit: Unit) -> None:
        """Note that the code here uses that module, class or function, and behind which guard."""
        if unit is self.unit or self.is_quiet:
            return
        unit.is_referred_to = True
        if self.reach.guard:
            unit.guard = unit.guard if unit.guard == UNDECIDED_TEST else self.reach.guard
            return
        unit.users.add(self.unit)
        unit.references += 1
        if unit.caught is None or unit.caught:
            caught = frozenset(error for each in self.attempts for error in each.recovers_from & each.errors)
            unit.caught = caught if unit.caught is None else unit.caught & caught


class _Misfit(NamedTuple):
    mismatch: SignatureMismatch
    claim: Claim
    fitted_before: bool | None
    fix: Fix | None


class _ActiveRule(NamedTuple):
    """A rule whose change matters to this upgrade."""

    rule: Rule
    change: Change
    claim: Claim


def _active_rules(upgrade: Upgrade) -> Iterator[_ActiveRule]:
    for change in catalogue().values():
        crossing = change.crossing(upgrade.before.version, upgrade.after.version)
        for rule in (each for each in change.scan if isinstance(each, Rule)):
            if rule.error:
                claim = Claim(None, change, rule.needs_change)
                if upgrade.may_fail(claim):
                    yield _ActiveRule(rule, change, claim)
            elif crossing:
                # Code that a silent change touches needs the release to be as the old one was.
                yield _ActiveRule(rule, change, Claim(None, change, not crossing.arrives))


class Checker:
    def __init__(self, upgrade: Upgrade, result_of: Callable[[Function], Value]) -> None:
        """`result_of` walks one of the project's functions, for a rule that asks what it returns."""
        self.upgrade, self._view = upgrade, RuleView(result_of)
        self.root = Symbol(upgrade, PACKAGE)
        self.faults: dict[object, Fault] = {}
        self.used: set[Symbol] = set()
        self._by_name: dict[str, list[tuple[_ActiveRule, str]]] = defaultdict(list)  # "*" has the patterns
        for active in _active_rules(upgrade):
            for path in full_paths(active.rule.at) or active.change.api:
                self._by_name["*" if "*" in path else path.rpartition(".")[2]].append((active, path))
        self._rules, self._misfits = cache(self._rules_of), cache(self._fit)

    def name(
        self, at: Position, holder: Api, name: str, step: Step, node: Node, receiver: Value = None
    ) -> Api:
        """Take one step from `holder`, and note it if there is nothing there after the upgrade."""
        symbol = holder.symbol.child(name, step)
        if holder.fault:
            moved = holder.moved and holder.moved.child(name)
            if moved and not moved.after and symbol.before is not False:
                holder.fault.fix = None
            return Api(symbol, receiver, holder.doubt, holder.fault, moved)
        value = Api(symbol, receiver, holder.doubt)
        if at.attempts and (step != "instance" or symbol.found):
            is_lacking = at.is_quiet and symbol.after is False
            _attempt(at, _ERRORS[step], fails_before=symbol.before is False, fails_after=is_lacking)
        if not symbol.may_be_gone or at.is_quiet or not self._is_telling(value):
            return value
        fault = self._fault(at, node, symbol, symbol.claim, value.doubt, _ERRORS[step])
        fault.owner = receiver.cls if type(receiver) is Own else None
        if symbol.rule and symbol.rule.becomes is not None:
            value.moved = symbol.at(f"{holder.symbol.path}.{symbol.rule.becomes}".rstrip("."))
            if value.moved.after:
                fault.fix = partial(move, symbol.path, value.moved.path)
        elif symbol.rule:
            fault.fix = symbol.rule.fix
        value.fault = self._keep(fault, name)
        return value

    def _is_telling(self, value: Api) -> bool:
        """What neither release has may belong to a subclass, or to something that is not MindSpore's."""
        symbol = value.symbol
        if symbol.rule or symbol.before or (symbol.before is None and symbol.found):
            return True
        if symbol.step != "instance":
            return value.doubt is None
        is_exact = type(value.receiver) is Instance and value.receiver.is_exact and value.doubt is None
        return is_exact and all(isinstance(symbol.answer(each), Absent) for each in self.upgrade.snapshots)

    def call(self, at: Position, use: Call, node: ast.expr) -> None:
        is_explained = self.apply_rules(at, use, node)
        given = use.arguments
        shape = CallShape(len(given.positional), tuple(given.keywords), given.has_star or given.has_mapping)
        misfits, fails_before = self._misfits(use.symbol, shape)
        if at.attempts:
            _attempt(at, "TypeError", fails_before)
        doubt = use.doubt or (GUESS if given.has_mapping else None)
        for misfit in () if is_explained or at.is_quiet else misfits:
            if doubt is None or misfit.fitted_before is not False:
                argument = _argument(node, misfit.mismatch.parameter)
                fault = self._fault(at, node, use.symbol, misfit.claim, doubt, "TypeError", argument)
                fault.mismatch, fault.fix = misfit.mismatch, misfit.fix
                self._keep(fault, misfit.mismatch)

    def _fit(self, symbol: Symbol, shape: CallShape) -> tuple[list[_Misfit], bool]:
        """How a call fails after the upgrade, and whether it failed before."""
        olds = [symbol.signature(each) for each in self.upgrade.before.snapshots]
        are_alike = all(each and olds[0] and positions(each) == positions(olds[0]) for each in olds)
        old = olds[0] if are_alike else None
        new = symbol.signature(self.upgrade.after.snapshots[0 if self.upgrade.is_downgrade else -1])
        misfits = []
        for mismatch in mismatches(shape, new, old) if new is not None else ():
            claim = Claim(partial(_fits, symbol, shape, old, mismatch))
            if self.upgrade.may_fail(claim):
                fix = _by_name(shape, mismatch, old, new or ()) if old else None
                misfits.append(_Misfit(mismatch, claim, self.upgrade.before.holds(claim), fix))
        for mismatch in absorbed(shape, new or (), old or ()):
            misfits.append(_Misfit(mismatch, Claim(partial(_names, symbol, mismatch.parameter)), True, None))
        # A rule that names the keyword gives a better message than the signature does.
        spoken_for = {each.rule.keyword for each in self._rules(symbol).get("", ()) if each.rule.keyword}
        misfits = [each for each in misfits if each.mismatch.parameter not in spoken_for]
        return misfits, all(each is not None and mismatches(shape, each) for each in olds)

    def call_of_gone(self, callee: Api, given: Arguments) -> None:
        """A move is mechanical only if each call means the same in the new place."""
        if not (callee.fault and callee.moved and (given.positional or given.keywords or given.has_mapping)):
            return
        old, new = (each.found.signature if each.found else None for each in (callee.symbol, callee.moved))
        new = callee.moved.signature(self.upgrade.after.snapshots[-1]) if new else None
        if old is None or new is None:
            callee.fault.fix = None
            return
        count = len(old) if given.has_star else len(given.positional)
        named = [each.name for each in old] if given.has_mapping else given.keywords
        # A renamed decorator may rename its first parameter, the function or class that it wraps.
        first = 1 if callee.symbol.kind == "function" and callee.symbol.name != callee.moved.name else 0
        is_alike = positions(old)[first:count] == positions(new)[first:count]
        if not is_alike or any(name not in [each.name for each in new] for name in named):
            callee.fault.fix = None

    def apply_rules(self, at: Position, use: Call, node: Node) -> bool:
        """Returns whether a rule says that the call raises. Its signature is then not checked."""
        if at.reach.after:
            self.used.add(use.symbol)
        return self.follow(at, use, node, "")

    def operate(self, at: Position, method: str, left: Value, right: Value, node: Node) -> None:
        """Apply the rules for an operator, as for a call of that method of Tensor."""
        if method in self._by_name:
            symbol = self.root.child("Tensor").child(method, "instance")
            self.follow(at, Call(symbol, Arguments([right]), left, GUESS), node, "")

    def follow(self, at: Position, use: Call, node: Node, then: str, given: Arguments | None = None) -> bool:
        """Apply the rules for what is `then` done with a use's result. Returns whether that raises."""
        by_event = self._rules(use.symbol)
        if not by_event or at.is_quiet:
            return False
        use.note(then)
        if then not in by_event:
            return False
        place = self._place(at, use, node, given or Arguments())
        matched = [each for each in by_event[then] if each.rule.when(place.use) and each.rule.where(place)]
        for rule, change, claim in matched:
            fault = self._fault(
                at, node, use.symbol, claim, use.doubt, rule.error, _argument(node, rule.keyword)
            )
            fault.rule, fault.fix, fault.failed_before = rule, rule.fix, rule.failed_before(place.use)
            self._keep(fault, change.id)
        return any(each.rule.error for each in matched)

    def _place(self, at: Position, use: Call, node: Node, later: Arguments) -> Place:
        source = at.module.source
        return Place(
            self._view.use(use),
            node,
            *self._view.arguments(later),
            function=at.function.name if at.function else "",
            is_in_loop=at.loops > 0,
            handled={error for attempt in at.attempts for error in attempt.errors},
            mentions=lambda text: source is not None and source.mentions(text),
            compiled_function=lambda: at.function.tree() if at.function and may_be_compiled(at) else None,
        )

    def note_text_comparison(self, at: Position, node: Node) -> None:
        fault = self._fault(at, node, self.root.child("__version__"), Claim(), None, "")
        fault.compares_text = True
        self.faults.setdefault((at.module, node.lineno, "text comparison"), fault)

    def _rules_of(self, symbol: Symbol) -> dict[str, list[_ActiveRule]]:
        """By their `then`."""
        by_event: dict[str, list[_ActiveRule]] = {}
        candidates = (*self._by_name[symbol.name], *self._by_name["*"])
        for active in dict.fromkeys(active for active, path in candidates if symbol.matches(path)):
            for then in active.rule.then.split() or [""]:
                by_event.setdefault(then, []).append(active)
        return by_event

    def _fault(
        self,
        at: Position,
        node: Node,
        symbol: Symbol,
        claim: Claim,
        doubt: Doubt | None,
        error: str,
        shown_at: Node | None = None,
    ) -> Fault:
        point = point_of(shown_at or node)
        fault = Fault(at.module, at.unit, at.reach, span_of(node), point, symbol, claim, doubt, error)
        if at.is_told and at.function:
            fault.callers_guard, fault.reach = at.reach.guard, at.function.reach
        if error and at.attempts:
            fails_before = self.upgrade.before.holds(claim) is False
            fault.is_handled = _attempt(at, error, fails_before, fails_after=at.reach.after)
        return fault

    def _keep(self, fault: Fault, cause: object) -> Fault:
        """A function may be walked several times. Of the faults at one node, keep the most certain."""
        key = (fault.module, fault.span, cause)
        earlier = self.faults.setdefault(key, fault)
        guards = [each.callers_guard for each in (earlier, fault) if each.callers_guard is not None]
        if _is_by_shape(earlier) and not _is_by_shape(fault):
            self.faults[key] = fault
        self.faults[key].callers_guard = min(guards, default=None)
        return self.faults[key]


def may_be_compiled(at: Position) -> bool:
    function = at.function
    if function is None or function.is_jitted:
        return function is not None
    return function.owner is not None and function.name[:2] != "__" and function.owner.derives_from(CELL)


def _is_by_shape(fault: Fault) -> bool:
    return bool(fault.doubt and fault.doubt.method)


def _attempt(at: Position, error: str, fails_before: bool = False, fails_after: bool = False) -> bool:
    """Tell the enclosing `try` statements how a use fares. Returns whether one of them recovers."""
    for attempt in reversed(at.attempts):
        attempt.uses_mindspore = True
        if fails_before:
            attempt.raised_before.add(error)
        if fails_after:
            attempt.raised_after.add(error)
        if error in attempt.recovers_from:
            if fails_before:
                at.reach = at.reach._replace(before=False)
            if fails_after:
                at.reach = at.reach._replace(after=False, guard="in a `try` that has a fallback")
            return True
    return False


def _fits(
    symbol: Symbol, shape: CallShape, old: Signature | None, mismatch: SignatureMismatch, snapshot: Snapshot
) -> bool | None:
    signature = symbol.signature(snapshot)
    if signature is None:
        return False if symbol.exists(snapshot) is False else None
    found = mismatches(shape, signature, old)
    if mismatch.kind == "keyword":
        return mismatch not in found
    return not any(each.kind != "keyword" for each in found)


def _names(symbol: Symbol, parameter: str, snapshot: Snapshot) -> bool | None:
    return any(each.name == parameter for each in symbol.signature(snapshot) or ()) or None


def _by_name(shape: CallShape, mismatch: SignatureMismatch, old: Signature, new: Signature) -> Fix | None:
    """Arguments that lost their positions can be named, if their parameters kept their names."""
    names = positions(old)[: shape.positional]
    if mismatch.kind not in ("moved", "surplus") or len(names) < shape.positional or shape.is_open:
        return None
    displaced = names[mismatch.position :]
    if not keywords(new).issuperset(displaced):
        return None
    return lambda editor: editor.name_arguments(mismatch.position, *displaced)


def _argument(node: Node, keyword: str) -> ast.keyword | None:
    return next((each for each in getattr(node, "keywords", ()) if each.arg == keyword), None)
