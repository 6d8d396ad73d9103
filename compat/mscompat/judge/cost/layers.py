"""Set two targets' profiles side by side, layer by layer, and name the layers that account for a rise."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from mscompat.records.results import Layer, Origin, Quantity, amounts_in_words
from mscompat.records.usage import Charge, Profile

MAX_ORIGINS = 20
_LEAST_SHARE = 0.15  # of the largest rise of any layer
_ENOUGH = 0.9  # of all rises together
_FIELDS = {"CPU time": "cpu", "elapsed time": "elapsed", "peak memory": "megabytes"}


class PartName(NamedTuple):
    """Of a layer, or of something outside any layer."""

    network: str
    cell: str | None
    what: str = ""  # outside any layer, what it is. Of a network, where it was made, if there are several


@dataclass
class Part:
    """What a layer took on each of two targets, without the layers inside it."""

    name: PartName
    sides: tuple[list[Charge], list[Charge]] = field(default_factory=lambda: ([], []))

    @property
    def sample(self) -> Charge:
        return (self.sides[1] or self.sides[0])[0]

    @property
    def operator(self) -> str | None:
        """Outside any layer, each operator is a part of its own."""
        return self.sample.operator if self.name.cell is None else None

    def calls(self, side: int) -> int:
        return sum(each.calls for each in self.sides[side] if each.operator == self.operator)

    def amount(self, side: int, quantity: Quantity) -> float:
        return total(self.sides[side], quantity)

    def rise(self, quantity: Quantity) -> float:
        return self.amount(1, quantity) - self.amount(0, quantity)


def total(charges: Iterable[Charge], quantity: Quantity) -> float:
    return float(sum(getattr(each, _FIELDS[quantity]) for each in charges))


def parts_of(before: Profile, after: Profile) -> list[Part]:
    """In the order in which they first ran."""
    sides = [before.charges, _renamed(after.charges, before.charges)]
    if not (before.sees_backward and after.sees_backward):
        sides = [[_as_gradient(each) if each.is_backward else each for each in side] for side in sides]
    makings = [{(each.network, each.made_at) for each in side if each.cell == ""} for side in sides]
    repeated = {name for side in makings for name, count in Counter(n for n, _ in side).items() if count > 1}
    parts: dict[PartName, Part] = {}
    for side, charges in enumerate(sides):
        for each in charges:
            if each.cell is None:
                name = PartName("", None, f"{each.type} {each.operator} {each.is_compiled}")
            else:
                is_one_of_several = not each.cell and each.network in repeated
                name = PartName(each.network, each.cell, each.made_at if is_one_of_several else "")
            parts.setdefault(name, Part(name)).sides[side].append(each)
    return list(parts.values())


def best_of(one: Profile, other: Profile) -> Profile:
    """Of two runs on one target, what each operator took in its better run. Other work can only add time."""

    def by_operator(profile: Profile) -> dict[tuple[object, ...], list[Charge]]:
        groups = defaultdict(list)
        for each in profile.charges:
            groups[each.network, each.type, each.made_at, *_operation(each)].append(each)
        return groups

    others = by_operator(other)
    better = (
        min(own, others.get(key, own), key=lambda charges: total(charges, "elapsed time"))
        for key, own in by_operator(one).items()
    )
    return replace(one, charges=[each for charges in better for each in charges])


def culprits(parts: Sequence[Part], quantity: Quantity, least_ratio: float) -> list[Part]:
    """The parts that account for a rise, the largest first."""
    risen = [
        part
        for part in _with_extra_calls_charged_to_callers(parts)
        if part.rise(quantity) > 0 and part.amount(1, quantity) >= least_ratio * part.amount(0, quantity)
    ]
    risen.sort(key=lambda part: -part.rise(quantity))
    found, left = [], _ENOUGH * sum(part.rise(quantity) for part in risen)
    for part in risen[:MAX_ORIGINS]:
        if left <= 0 or part.rise(quantity) < _LEAST_SHARE * risen[0].rise(quantity):
            break
        found.append(part)
        left -= part.rise(quantity)
    return found


def origin_of(part: Part, parts: Sequence[Part], quantity: Quantity) -> Origin:
    """Its pass, operator and line are those that rose the most."""
    rises: defaultdict[tuple[object, ...], float] = defaultdict(float)
    passes = dict.fromkeys([False, True], 0.0)
    for sign, side in zip((-1, 1), part.sides, strict=True):
        for each in side:
            rises[_operation(each)] += sign * total([each], quantity)
            passes[each.is_backward] += sign * total([each], quantity)
    is_backward, own = passes[True] > passes[False], part.sample
    worst = max(
        [each for each in part.sides[1] if each.is_backward == is_backward] or part.sides[1],
        key=lambda each: (rises[_operation(each)], total([each], quantity)),
    )
    is_one_operator = worst.cell == own.cell and rises[_operation(worst)] >= passes[is_backward] / 2
    share = min(1.0, part.rise(quantity) / sum(max(0.0, each.rise(quantity)) for each in parts))
    amounts = amounts_in_words(quantity, part.amount(0, quantity), part.amount(1, quantity))
    details = [
        f"{quantity} {amounts}",
        f"{share:.0%} of the rise",
        "as compiled code" if own.is_compiled else "",
        f"by new or further calls of layers, such as {worst.cell}" if worst.cell != own.cell else "",
    ]
    return Origin(
        cell=own.cell,
        type=own.type,
        operator=worst.operator if is_one_operator else None,
        pass_="backward" if is_backward else "forward",
        file=worst.file,
        line=worst.line,
        kind="cost",
        text=worst.text,
        network=own.network,
        made_at=own.made_at,
        detail=", ".join(filter(None, details)),
    )


def layers_of(parts: Sequence[Part], origins: Sequence[Origin]) -> list[Layer]:
    """Those of the networks that have an origin."""
    networks = {each.network for each in origins}
    samples = (part.sample for part in parts if part.sample.network in networks)
    return list(dict.fromkeys(Layer(c.network, c.cell, c.type) for c in samples if c.cell is not None))


def _operation(charge: Charge) -> tuple[object, ...]:
    """With no line in it, so that ported code still pairs."""
    return charge.cell, charge.is_backward, charge.operator


def _with_extra_calls_charged_to_callers(parts: Sequence[Part]) -> list[Part]:
    """A layer that is new, or is called more often, is not slower. The layer that calls it so is."""
    by_name = {part.name: part for part in parts}
    merged: defaultdict[PartName, list[Part]] = defaultdict(list)
    for part in parts:
        payer = part
        if part.calls(1) != part.calls(0):
            callers = (by_name.get(name) for name in outer_names(part.name))
            payer = next((each for each in callers if each and each.calls(0) == each.calls(1)), part)
        merged[payer.name].insert(0 if payer is part else len(merged[payer.name]), part)
    return [
        Part(name, ([c for p in group for c in p.sides[0]], [c for p in group for c in p.sides[1]]))
        for name, group in merged.items()
    ]


def outer_names(name: PartName) -> list[PartName]:
    """Of the layers around one, the nearest first."""
    steps = name.cell.split(".") if name.cell else []
    return [PartName(name.network, ".".join(steps[:length])) for length in reversed(range(len(steps)))]


def _renamed(charges: list[Charge], others: list[Charge]) -> list[Charge]:
    """A program may make a network of another class on each target. Those pair in order."""
    ours, theirs = (
        dict.fromkeys(each.network for each in side if each.network) for side in (charges, others)
    )
    names = dict(
        zip((n for n in ours if n not in theirs), (n for n in theirs if n not in ours), strict=False)
    )
    return [replace(each, network=names.get(each.network, each.network)) for each in charges]


def _as_gradient(charge: Charge) -> Charge:
    """As a release that cannot show the layers of a backward pass has it."""
    nowhere = {
        "network": "",
        "cell": None,
        "made_at": "",
        "operator": None,
        "file": "",
        "line": 0,
        "text": "",
    }
    return replace(charge, type="gradient", is_backward=False, **nowhere)
