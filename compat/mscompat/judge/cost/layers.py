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
    """The lesser amounts of two runs on one target, as other work on the machine can only add to them."""

    def summed(profile: Profile) -> dict[Charge, list[float]]:
        sums: dict[Charge, list[float]] = {}
        for each in profile.charges:  # several processes may have the same
            key = replace(each, calls=0, cpu=0.0, elapsed=0.0, megabytes=0.0)
            amounts = zip(
                sums.get(key, [0] * 4), (each.calls, each.cpu, each.elapsed, each.megabytes), strict=True
            )
            sums[key] = list(map(sum, amounts))
        return sums

    others, charges = summed(other), []
    for key, amounts in summed(one).items():
        calls, cpu, elapsed, megabytes = map(min, amounts, others.get(key, amounts))
        charges.append(replace(key, calls=int(calls), cpu=cpu, elapsed=elapsed, megabytes=megabytes))
    return replace(one, charges=charges)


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

    def rise_of(charge: Charge) -> float:
        alike = [
            [
                c
                for c in side
                if (c.cell, c.is_backward, c.operator) == (charge.cell, charge.is_backward, charge.operator)
            ]
            for side in part.sides
        ]
        return total(alike[1], quantity) - total(alike[0], quantity)

    rise, passes = part.rise(quantity), dict.fromkeys([False, True], 0.0)
    for sign, side in zip((-1, 1), part.sides, strict=True):
        for each in side:
            passes[each.is_backward] += sign * total([each], quantity)
    is_backward = passes[True] > passes[False]
    own = [each for each in part.sides[1] if each.cell == part.sample.cell]
    candidates = [each for each in own if each.is_backward == is_backward] or own
    worst = max(candidates, key=lambda each: (rise_of(each), total([each], quantity)))
    all_rises = sum(max(0.0, each.rise(quantity)) for each in parts)
    amounts = amounts_in_words(quantity, part.amount(0, quantity), part.amount(1, quantity))
    return Origin(
        cell=worst.cell,
        type=worst.type,
        operator=worst.operator if rise_of(worst) >= passes[is_backward] / 2 else None,
        pass_="backward" if is_backward else "forward",
        file=worst.file,
        line=worst.line,
        kind="cost",
        text=worst.text,
        network=worst.network,
        made_at=worst.made_at,
        detail=f"{amounts}, {min(1.0, rise / all_rises):.0%} of the rise"
        + (", as compiled code" if worst.is_compiled else ""),
    )


def layers_of(parts: Sequence[Part], origins: Sequence[Origin]) -> list[Layer]:
    """Those of the networks that have an origin."""
    networks = {each.network for each in origins}
    samples = (part.sample for part in parts if part.sample.network in networks)
    return list(dict.fromkeys(Layer(c.network, c.cell, c.type) for c in samples if c.cell is not None))


def _with_extra_calls_charged_to_callers(parts: Sequence[Part]) -> list[Part]:
    """A layer that is new, or is called more often, is not slower. The layer that calls it so is."""
    by_name = {part.name: part for part in parts}
    merged: defaultdict[PartName, list[Part]] = defaultdict(list)
    for part in parts:
        payer = part
        if part.calls(1) != part.calls(0):
            callers = (by_name.get(name) for name in _outer_names(part.name))
            payer = next((each for each in callers if each and each.calls(0) == each.calls(1)), part)
        merged[payer.name].insert(0 if payer is part else len(merged[payer.name]), part)
    return [
        Part(name, ([c for p in group for c in p.sides[0]], [c for p in group for c in p.sides[1]]))
        for name, group in merged.items()
    ]


def _outer_names(name: PartName) -> list[PartName]:
    """The nearest first."""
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
