"""Share a machine's cores and accelerators among its workers."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from mscompat.records.results import TargetInfo


class Berth(Struct):
    """One worker's place on a machine. Its replacement takes the same."""

    host: str | None
    index: int = 0
    neighbours: int = 1  # the workers on this machine, itself included
    cards: dict[str, str] = {}  # by device

    def cores(self) -> list[int]:
        """Its share, when asked on its own machine; none if there is no need to share, or too few.

        MindSpore's idle threads spin, so cases that run side by side on the same cores slow each other.
        """
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        return cores[self.index :: self.neighbours] if 1 < self.neighbours <= len(cores) else []


@dataclass(frozen=True)
class Offer:
    """A worker that could be started."""

    host: str
    machine: str  # two hosts may be one machine
    cards: Mapping[str, Sequence[str]]  # those that it sees, by device


def accelerators_used(targets: Iterable[TargetInfo]) -> set[str]:
    """The reference's Ascend is no real device, so it does not count."""
    real = (target for target in targets if target.evidence == "measured" and not target.error)
    return {target.device for target in real if target.device and target.device != "CPU"}


def allot(offers: Sequence[Offer], devices: Iterable[str]) -> list[Berth | None]:
    """For each offer a berth with a card of its own of each of `devices`, or None if none is left.

    A device that works although no card was found counts as one card, to which nothing is confined.
    """
    taken: set[tuple[str, str, str]] = set()
    placed: Counter[str] = Counter()
    berths: list[Berth | None] = []
    devices = sorted(devices)
    for offer in offers:
        free = {
            device: [c for c in offer.cards.get(device) or [""] if (offer.machine, device, c) not in taken]
            for device in devices
        }
        if not all(free.values()):
            berths.append(None)
            continue
        taken |= {(offer.machine, device, cards[0]) for device, cards in free.items()}
        named = {device: cards[0] for device, cards in free.items() if cards[0]}
        berths.append(Berth(offer.host, placed[offer.machine], cards=named))
        placed[offer.machine] += 1
    for offer, berth in zip(offers, berths, strict=True):
        if berth:
            berth.neighbours = placed[offer.machine]
    return berths
