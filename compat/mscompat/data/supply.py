"""Provide the files that a case declares."""

from mscompat.cases.model import Case


def variables_for(case: Case) -> dict[str, str]:
    """What tells the probe where the case's files are. SetupError says why one cannot be had."""
    return {}
