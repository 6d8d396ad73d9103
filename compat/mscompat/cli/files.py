"""To be written."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
