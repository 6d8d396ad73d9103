"""How the processes of a distributed run are named."""

from __future__ import annotations

import re


def rank_name(rank: int | str) -> str:
    return f"rank {rank}"


def rank_of(name: str) -> int | None:
    """For a text that starts with the name of a process. A rank's threads and children count as that rank."""
    found = re.match(r"rank (\d+)\b", name)
    return int(found[1]) if found else None
