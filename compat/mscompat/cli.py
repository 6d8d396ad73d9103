"""Assemble the command line from the registry, and end it cleanly on an error or a signal."""

import io
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, cast

import typer
from typer.core import TyperGroup

from mscompat.base.errors import EXIT_INCOMPLETE, EXIT_MEANINGS, EXIT_OWN_FAULT, OWN_FAULT, MscompatError
from mscompat.base.redaction import Redactor
from mscompat.features.output import retire_old_results
from mscompat.features.registry import COMMANDS, GROUPS, load_command
from mscompat.features.stamping import note_command
from mscompat.report.terminal import line, show

_STOPPING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class _LazyCommands(Mapping[str, Any]):
    """Imports a command's feature only when that command is looked up."""

    def __getitem__(self, name: str) -> Any:
        return load_command(name)

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _RegistryGroup(TyperGroup):
    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        self.commands = cast(Any, _LazyCommands())

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        note_command(args)
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))  # or each group would find a margin of its own
        for group in GROUPS:
            with formatter.section(group):
                formatter.write_dl(
                    [
                        (each.name.ljust(width), each.summary)
                        for each in COMMANDS.values()
                        if each.group == group
                    ]
                )
        with formatter.section("Exit codes"):
            formatter.write_dl([(str(code).ljust(width), text) for code, text in EXIT_MEANINGS.items()])


app = typer.Typer(
    cls=_RegistryGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        show([line(f"mscompat {metadata.version('mscompat')}")])
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find what your project does differently on another MindSpore release, and why.

    `mscompat COMMAND --help` describes a command.
    """


def _interrupt(*_: object) -> None:
    """Stop as for Ctrl-C, once: a second signal must not cut the clean-up short."""
    for number in _STOPPING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    for number in _STOPPING_SIGNALS:
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    # Users' text may hold characters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        retire_old_results(sys.argv[1:])
        app(prog_name="mscompat")
    except MscompatError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _fail(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))), EXIT_INCOMPLETE)
    except Exception:  # Python would exit 1, which is what a difference does
        with suppress(OSError):
            sys.stderr.write(Redactor().without_secrets(traceback.format_exc()))
        _fail(f"this is {OWN_FAULT}, and says nothing of your code; please report it", EXIT_OWN_FAULT)


def _fail(message: str, exit_code: int) -> None:
    with suppress(OSError):
        show([line(("error: ", "bold red"), Redactor().without_secrets(message))], stderr=True)
    sys.exit(exit_code)
