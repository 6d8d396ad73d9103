"""Lines for a terminal, in which users' text stays text."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text


def line(*parts: str | tuple[str, str]) -> Text:
    """One line from plain and (text, style) parts. Control characters are shown, not obeyed."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    return Text.assemble(*((visible(text), style) for text, style in styled))


def visible(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def show(lines: Iterable[Text], *, stderr: bool = False) -> None:
    console = Console(stderr=stderr, soft_wrap=True)  # unwrapped, so that commands can be copied
    for each in lines:
        console.print(each)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
