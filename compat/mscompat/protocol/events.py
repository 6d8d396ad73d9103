"""How a job tells the controller what happened: JSON lines, appended to a file."""

from __future__ import annotations

import json

MAX_OUTPUT_BYTES = 256 << 20
MAX_REPORT_BYTES = 64 << 20
_MAX_MESSAGE_CHARS = 100_000


class Unobservable(Exception):
    """The result cannot be compared, so the case proves nothing."""


def emit(report_path: str, **event: object) -> None:
    # Opened each time: a script may close descriptors that it does not know.
    with open(report_path, "a", encoding="ascii") as report:
        report.write(json.dumps(event, allow_nan=False) + "\n")


def printable(text: str) -> str:
    """`text` with lone surrogates, which JSON readers refuse, written as escapes."""
    return text.encode("utf-8", "backslashreplace").decode()


def error_line(error: BaseException) -> str:
    return "{type}: {message}".format(**describe_error(error))


def describe_error(error: BaseException) -> dict[str, str]:
    """The exception's type, and the message of the one at the root of its `raise ... from` chain."""
    chain = [error]
    while chain[-1].__cause__ is not None and chain[-1].__cause__ not in chain:
        chain.append(chain[-1].__cause__)
    root = chain[-1]
    message = str(root) if root is error else f"{type(root).__name__}: {root}"
    return {"type": type(error).__name__, "message": printable(message[:_MAX_MESSAGE_CHARS])}
