"""Run uv, and say in plain words why it failed."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from uv import find_uv_bin

from mscompat.base.cache import cache_home, is_writable
from mscompat.probe.cleanup import remove_tree
from mscompat.targets.install.sources import PackageSources

_MAX_CHARS = 1500
_ADVICE = {
    r"\b401\b": "the server wants a user name and a password (401 Unauthorized). Put them in its address, "
    "as in https://USER:PASSWORD@HOST/simple, or in ~/.netrc",
    r"\b403\b": "the server refuses this user (403 Forbidden). Check the password and the proxy",
    r"\b404 Not Found": "the server has no such file (404 Not Found). Check the address",
    r"(?i)invalid peer certificate": "the server's certificate is not trusted. Set `cert` or `trusted-host` "
    "in pip's configuration",
    r"(?i)dns error|connect error|timed out|error sending request": "the server cannot be reached. Set "
    "PIP_INDEX_URL to your mirror; or set PIP_NO_INDEX=1, and PIP_FIND_LINKS to a folder of wheels",
}


class UvError(Exception):
    """Its text has our advice first, if we have any, and then uv's own words."""

    def __init__(self, said: str) -> None:
        self.said = said
        self.advice = next((text for pattern, text in _ADVICE.items() if re.search(pattern, said)), "")
        super().__init__(
            f"{self.advice}. uv says: {said[-_MAX_CHARS:]}" if self.advice else said[-_MAX_CHARS:]
        )

    @property
    def is_conflict(self) -> bool:
        """Whether the requirements cannot be met, as against a fault of the network or the disk."""
        return "No solution found" in self.said and not (self.advice or "network was disabled" in self.said)

    @property
    def is_of_a_full_disk(self) -> bool:
        return "os error 28" in self.said


def run_uv(*arguments: str | Path, stdin: str = "", variables: dict[str, str] | None = None) -> None:
    """`variables` are added to ours."""
    command = [find_uv_bin(), "--quiet", "--color=never", *map(str, arguments)]
    environment = {**os.environ, **(variables or {})}
    if not is_writable(Path(environment.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "uv")):
        environment.setdefault("UV_CACHE_DIR", str(cache_home() / "uv"))
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )
    if done.returncode:
        raise UvError(" ".join(done.stderr.split()).removeprefix("error: "))


def run_pip(verb: str, sources: PackageSources, *arguments: str | Path, stdin: str = "") -> None:
    run_uv("pip", verb, *sources.options, *arguments, stdin=stdin, variables=sources.variables)


def create_environment(folder: Path, python: str, may_download: bool = True) -> None:
    """`python` is a version or a path."""
    # pyenv's shims fail for versions that are installed but not selected, so uv is shown the real ones.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    installed = (each for each in pyenv.glob("versions/*/bin") if each.parent.name.startswith(f"{python}."))
    search_path = os.pathsep.join([*map(str, installed), os.environ.get("PATH", os.defpath)])
    options = ["--no-project", "--python", python, *([] if may_download else ["--no-python-downloads"])]
    run_uv("venv", *options, folder, variables={"PATH": search_path})


def install_apart(folder: Path, python: str, sources: PackageSources, requirements: Sequence[str]) -> None:
    """Into a folder that is on no environment's path, whole or not at all.

    Of two runs that do it at once, the first to finish has its way.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder.parent))
    try:
        staged = partial / folder.name
        run_pip(
            "install", sources, "--python", python, "--target", staged, "--compile-bytecode", *requirements
        )
        staged.rename(folder)
    except (UvError, OSError):
        if not folder.exists():
            raise
    finally:
        remove_tree(str(partial))
