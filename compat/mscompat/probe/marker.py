"""The `@case` decorator."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any


def case(
    function: Callable[..., object] | None = None,
    /,
    *,
    may_raise: bool | type[Exception] | tuple[type[Exception], ...] = False,
    each: Mapping[str, object] | None = None,
    fresh: bool = False,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    levels: int = 0,
    data: Mapping[str, tuple[str, str] | Mapping[str, str]] | None = None,
) -> Any:
    """Mark a top-level function as a case. What it returns is compared between targets.

    Args:
        may_raise: exception types that are a valid result, judged by type; True for any.
        each: a table. The function runs once per row, and is given the row's value.
        fresh: run in a new interpreter, not in a fork of one that has imported MindSpore.
        env: environment variables. Implies `fresh`, as MindSpore reads some at import only.
        timeout: seconds allowed, in place of the run's limit.
        rtol: relative tolerance for floats, in place of the run's.
        atol: absolute tolerance for floats, in place of the run's.
        levels: by how much the values of a uint8 image may differ.
        data: files to download, as {name: (URL, MD5 or SHA-256)}. `data_path(name)` gives each one's path.

    The controller reads `fresh` and the options after it from the source, so they must be literals.
    """

    def mark(marked: Any) -> Any:
        marked.may_raise = Exception if may_raise is True else may_raise or ()
        marked.each = each
        return marked

    return mark if function is None else mark(function)
