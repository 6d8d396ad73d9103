"""Run a notebook's cells in order, in IPython: `notebook.py FOLDER NOTEBOOK`. The target runs this by path.

FOLDER has IPython, unless it is empty because the target has its own. No kernel is started, so the capture
sees the cells as it sees a script.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from typing import Any

from mscompat.probe.script_hooks import remark
from mscompat.protocol.notebooks import CodeCell, code_cells

# Notebooks often begin by installing one MindSpore. That would change the target, or the user's environment.
_INSTALLING = re.compile(
    r"(?:\S*(?:pip[\d.]*|conda|mamba)|uv)\s(?:.*\s)?(?:install|uninstall|remove|update|add|sync)\b"
)


def run(supplied: str, path: str) -> None:
    path = os.path.abspath(path)
    # As under Jupyter: in its own folder, and with no arguments.
    os.chdir(os.path.dirname(path))
    sys.argv[:], sys.path[0] = [path], os.path.dirname(path)
    sys.path += filter(None, [supplied])
    names: list[str] = []
    shell = _make_shell(names)
    for cell in code_cells(path):
        if "skip-execution" in cell.tags:
            continue
        names[:] = [f"{path}:cell {cell.number}"]
        result = shell.run_cell(_without_installs(cell), store_history=True)
        error = result.error_before_exec or result.error_in_exec
        if error and "raises-exception" not in cell.tags:
            raise error
        if error:
            print(f"cell {cell.number} raised {type(error).__name__}")


def _make_shell(names: list[str]) -> Any:
    """The next code that it compiles takes the last of `names` as its file."""
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp()  # not the user's profile, with its start-up files
    from IPython.core.compilerop import CachingCompiler
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class NamingCompiler(CachingCompiler):  # type: ignore[misc]
        def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
            # A magic such as %%time compiles a part of its cell. MindSpore must still find the first text.
            return names.pop() if names else str(super().get_code_name(raw_code, transformed_code, number))

    class Shell(InteractiveShell):  # type: ignore[misc]
        def enable_gui(self, gui: str | None = None) -> None:
            """`%matplotlib` asks for a window's event loop, and there is none."""

        def showtraceback(self, *_: Any, **__: Any) -> None:
            """The error is raised again, and Python shows it then."""

        showsyntaxerror = showindentationerror = showtraceback

        def init_virtualenv(self) -> None:
            """It would put another environment's packages on the path."""

    os.environ.setdefault("MPLBACKEND", "Agg")
    return Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}), compiler_class=NamingCompiler
    )


def _without_installs(cell: CodeCell) -> str:
    """Each line keeps its number."""
    is_shell = bool(re.match(r"\s*%%(bash|sh|script|system|sx|!)", cell.text))
    lines, is_continued = cell.text.split("\n"), False
    for at, line in enumerate(lines):
        code = line.lstrip()
        is_command = is_shell or code.startswith(("!", "%", "pip ", "conda "))  # those two need no `%`
        if is_continued:
            lines[at] = ""
        elif is_command and not code.startswith("#") and _INSTALLING.search(code):
            lines[at] = line[: len(line) - len(code)] + (":" if is_shell else "pass")
            remark(f"cell {cell.number} installs packages, which was skipped; give them to --with or -r")
        is_continued = lines[at] != line and line.endswith("\\")
    return "\n".join(lines)


if __name__ == "__main__":
    run(*sys.argv[1:3])
