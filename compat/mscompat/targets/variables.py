"""The environment variables under which a target runs."""

import os
import subprocess
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from mscompat.base.errors import SetupError
from mscompat.base.settings import expanded
from mscompat.targets import ascend
from mscompat.targets.ascend import entries
from mscompat.targets.spec import Spec

SOURCE_SECONDS = 120
_OF_THE_SHELL = ("_", "SHLVL", "PWD", "OLDPWD")
# The script's own output must not mix with the variables, and it may change PATH and the arguments.
_SOURCING = 'script=$0 env=$(command -v env); source "$script" >&2 && exec "$env" -0'


def variables_of(spec: Spec) -> dict[str, str]:
    """Ours; then what its scripts set; and then its `env`.

    Whatever could make it import another environment's libraries is left out. That does the work of
    `python -I`, but CANN's part of PYTHONPATH stays, and the settings may add to it.
    """
    variables = {
        name: value
        for name, value in os.environ.items()
        if name == "PYTHONPATH" or not (name.startswith(("PYTHON", "PYTEST_")) or name == "VIRTUAL_ENV")
    }
    foreign = {each for each in entries(variables, "PYTHONPATH") if not ascend.is_of_cann(each, variables)}
    for script in spec.source:
        variables = ascend.without_earlier_toolkit(_sourced(script, tuple(variables.items())), variables)
    own = expanded(spec.env, {**os.environ, **variables})
    kept = [each for each in entries(variables, "PYTHONPATH") if each not in foreign]
    folders = dict.fromkeys([*entries(own, "PYTHONPATH"), *spec.pythonpath, *kept])
    return with_pythonpath({**variables, **own}, list(folders))


def with_pythonpath(variables: dict[str, str], folders: Sequence[str]) -> dict[str, str]:
    others = {name: value for name, value in variables.items() if name != "PYTHONPATH"}
    return others | ({"PYTHONPATH": os.pathsep.join(folders)} if folders else {})


def import_path(python: Path, variables: dict[str, str]) -> list[Path]:
    """The `sys.path` that this Python has, less the working directory. Empty if it cannot be run."""
    code = "import os, sys; os.write(1, os.fsencode(chr(0).join(['', *sys.path[1:]])))"
    try:
        done = subprocess.run(
            [python, "-Bc", code], cwd=os.sep, env=variables, capture_output=True, timeout=SOURCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):  # its server will say why
        return []
    return [Path(each) for each in os.fsdecode(done.stdout).split("\0")[1:]]


@lru_cache(maxsize=32)
def _sourced(script: str, before: tuple[tuple[str, str], ...]) -> dict[str, str]:
    try:
        content = Path(script).read_bytes()
    except OSError as error:
        raise SetupError(f"cannot source {script}: {error.strerror}") from None
    # bash would keep a carriage return at the end of each value, and say nothing.
    if b"\r\n" in content or content.startswith(b"\xef\xbb\xbf"):
        raise SetupError(f"cannot source {script}: save it with Unix line ends (LF), and no byte order mark")
    try:
        done = subprocess.run(
            ["bash", "-c", _SOURCING, script],
            env=dict(before),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SOURCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SetupError(f"sourcing {script} took more than {SOURCE_SECONDS} s") from None
    if done.returncode or not done.stdout:
        said = " ".join(done.stderr[-600:].decode(errors="replace").split())
        raise SetupError(f"sourcing {script} ended with status {done.returncode}: {said}".rstrip(": "))
    pairs = (each.partition("=") for each in os.fsdecode(done.stdout).split("\0") if each)
    return {name: value for name, _, value in pairs if name not in _OF_THE_SHELL}
