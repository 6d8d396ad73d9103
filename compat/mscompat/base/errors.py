"""The exit codes, and the failures that reach the user as one message and an exit code."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches

EXIT_DIFFERENT = 1
EXIT_USAGE = 2
EXIT_INCOMPLETE = 3
EXIT_OWN_FAULT = 70  # EX_SOFTWARE in sysexits.h
EXIT_INTERRUPTED = 130  # what a shell gives for Ctrl-C
EXIT_MEANINGS = {
    0: "Nothing to act on.",
    EXIT_DIFFERENT: "There are differences.",
    EXIT_USAGE: "The command line or the settings are wrong.",
    EXIT_INCOMPLETE: "Incomplete: not everything could be compared.",
    EXIT_OWN_FAULT: "A fault in mscompat. It says nothing of your code.",
    EXIT_INTERRUPTED: "The run was interrupted.",
}
USE_LINUX = "Use WSL or a Linux host"
OWN_FAULT = "a fault in mscompat"  # starts the reason, if that is why something did not run


class MscompatError(Exception):
    exit_code: int


class UsageError(MscompatError):
    """The command line, the settings or a case file is wrong."""

    exit_code = EXIT_USAGE


class SetupError(MscompatError):
    """A target could not be installed, started or read."""

    exit_code = EXIT_INCOMPLETE


def worst(exit_codes: Iterable[int]) -> int:
    codes = set(exit_codes)
    return next((code for code in (EXIT_INTERRUPTED, EXIT_DIFFERENT, EXIT_INCOMPLETE) if code in codes), 0)


def own_fault(error: Exception) -> str:
    """In words, with the line of ours that raised it."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{OWN_FAULT}: {error!r:.200} at {os.path.basename(place.filename)}:{place.lineno}"


def unless_own_fault(exit_code: int, reasons: Iterable[str]) -> int:
    """`exit_code`, unless a fault of ours is among the `reasons` why something did not run.

    The text decides, because a stored result has no other mark of it.
    """
    return EXIT_OWN_FAULT if any(f"{OWN_FAULT}: " in reason for reason in reasons) else exit_code


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no choice is close."""
    close = get_close_matches(word.lower(), choices, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
