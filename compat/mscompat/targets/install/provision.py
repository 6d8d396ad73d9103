"""Install a release or a wheel, with its pins and the user's dependencies, into the cache."""

import hashlib
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from importlib import metadata
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from uv import find_uv_bin

from mscompat.base.cache import cache_home, is_writable
from mscompat.base.errors import SetupError, UsageError
from mscompat.base.settings import Settings
from mscompat.targets.install import releases
from mscompat.targets.install.environments import Environment, Manifest, stamp
from mscompat.targets.spec import DISTRIBUTIONS, Spec

_INCLUDE = re.compile(rb"^[^\w#\n]*?(?:-r|-c|--requirement|--constraint)[ =]*([^#\r\n]+)", re.MULTILINE)
_UNPARSED = re.compile(r"(?i)couldn't parse|failed to parse|unexpected '")  # uv's words


class Recipe:
    """Everything that decides what an environment holds."""

    def __init__(self, spec: Spec, settings: Settings) -> None:
        assert spec.release
        self.release = spec.release
        self.mindspore = spec.path.as_uri() if spec.path else releases.index_requirement(spec.release)
        self.is_wheel = spec.path is not None
        self.pins = [pin.requirement for pin in releases.pins_for(spec.release)]
        self.packages = sorted({_requirement(text) for text in (*spec.pins, *settings.extra_packages)})
        self.files = [Path(os.path.abspath(path)) for path in settings.requirements]
        wheel = spec.path and stamp(spec.path)
        self.environment = self._environment(f"mindspore-{self.release}", self.mindspore, wheel, self.pins)

    def _environment(self, stem: str, *holds: object) -> Environment:
        """The one that `holds` these things, and the user's dependencies."""
        identity = [platform.machine(), *holds, self.packages]
        if self.files:  # a path inside such a file is relative to the working directory
            identity += [os.getcwd(), list(_contents(self.files, set()))]
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
        return Environment(f"{stem}-{key}")

    def provide(self, say: Callable[[str], None]) -> AbstractContextManager[Manifest]:
        waiting = f"waiting for another run's {self.environment.name}"
        return self.environment.use(lambda: self._build(say), lambda: say(waiting))

    def _build(self, say: Callable[[str], None]) -> Manifest:
        say(f"installing MindSpore {self.release} into {self.environment.folder}")
        try:
            python = self._create()
            kept = self._install()
            self._refuse_another_mindspore()
            local_files = self._track_local_packages()
        except UvError as error:
            raise SetupError(f"could not install MindSpore {self.release}: {error}") from None
        dropped = [pin for pin in self.pins if pin not in kept]
        return Manifest(python, [*kept, *self._users_requests()], dropped, local_files)

    def _users_requests(self) -> list[str]:
        return [*self.packages, *(f"-r {path}" for path in self.files)]

    def _users_arguments(self) -> list[str]:
        return [*self.packages, *(f"--requirement={path}" for path in self.files)]

    def _create(self) -> str:
        """Make an empty environment, with a Python that this release has a wheel for."""
        lacking, first_refusal = [], None
        for python in releases.PYTHONS:
            try:
                # Resolving alone downloads no wheel, so it is a quick way to ask whether one exists.
                options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}"]
                run_uv("pip", "compile", *options, "--python", sys.executable, "-", stdin=self.mindspore)
            except UvError as error:
                if not error.is_conflict:
                    raise
                first_refusal = first_refusal or error
                continue
            try:
                create_environment(self.environment.folder, python)
            except UvError as error:
                if "os error 28" in str(error):  # a full disk, which no other Python would mend
                    raise
                lacking.append(python)
            else:
                return python
        if lacking:
            raise SetupError(
                f"MindSpore {self.release} needs Python {' or '.join(lacking)}, which could be neither found "
                "nor downloaded. Install it and put it on PATH."
            )
        if self.is_wheel:
            raise SetupError(f"the wheel cannot be installed here: {first_refusal}")
        raise SetupError(
            f"MindSpore {self.release} is not on the package index for this platform. If you have its wheel, "
            f"pass the path in place of the release, as in ./mindspore-{self.release}-*.whl. The path of a "
            "Python that has it installed works too."
        )

    def _install(self) -> tuple[str, ...]:
        """Install with as many of our pins as the user's requirements allow, and return those."""
        wanted = [self.mindspore, *self._users_arguments()]
        for count in range(len(self.pins), -1, -1):
            for pins in combinations(self.pins, count):
                try:
                    self._pip_install("--only-binary=numpy", *wanted, *pins)
                except UvError as error:
                    if self.files and _UNPARSED.search(str(error)):
                        raise UsageError(f"a requirements file is not valid: {error}") from None
                    if not error.is_conflict:
                        raise
                    conflict = error
                else:
                    return pins
        if not (self.packages or self.files):
            raise conflict
        raise UsageError(
            f"your requirements cannot be installed beside MindSpore {self.release}, and they may not move "
            f"the release under test. {conflict}"
        )

    def _installed(self) -> list[metadata.Distribution]:
        site_packages = [str(path) for path in self.environment.folder.glob("lib/python*/site-packages")]
        return list(metadata.distributions(path=site_packages))

    def _refuse_another_mindspore(self) -> None:
        providers = [each for each in self._installed() if canonicalize_name(each.name) in DISTRIBUTIONS]
        if [Version(each.version).public for each in providers] != [self.release.public]:
            found = " and ".join(f"{each.name} {each.version}" for each in providers)
            raise UsageError(
                f"your requirements would move the release under test, {self.release}: they bring {found}. "
                "Leave out the requirement that asks for MindSpore."
            )

    def _track_local_packages(self) -> dict[str, str]:
        """See to it that packages from disk cannot go stale. Gives the stamps of the archives."""
        local_files = {}
        for distribution in self._installed():
            origin = json.loads(distribution.read_text("direct_url.json") or "{}")
            url = urlsplit(origin.get("url", ""))
            if url.scheme == "file" and "dir_info" not in origin:
                local_files[unquote(url.path)] = stamp(unquote(url.path))
            elif url.scheme == "file" and not origin["dir_info"].get("editable"):
                self._pip_install("--no-deps", "--editable", unquote(url.path))
        return local_files

    def _pip_install(self, *arguments: str) -> None:
        run_uv("pip", "install", "--python", self.environment.python, "--compile-bytecode", *arguments)


def _requirement(text: str) -> str:
    text = text.strip()
    if text.startswith((".", "/", "~")) or (text.endswith(".whl") and "://" not in text):
        path = Path(text).expanduser().resolve()
        if not path.exists():
            raise UsageError(f"{text}: no such file or folder")
        return path.as_uri()
    if re.match(r"[\w+]+://", text):
        return text
    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise UsageError(f"{text!r} is not a requirement, such as 'mindcv==0.3.0', nor a path") from None


def _contents(files: list[Path], seen: set[Path]) -> Iterator[bytes]:
    """The bytes of requirements files and of those that they include."""
    for path in files:
        if path.resolve() in seen:
            continue
        seen.add(path.resolve())
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UsageError(f"cannot read the requirements in {path}: {error.strerror}") from None
        yield content
        names = [os.fsdecode(name).strip().strip("\"'") for name in _INCLUDE.findall(content)]
        yield from _contents([path.parent / name for name in names if "://" not in name], seen)


class UvError(Exception):
    @property
    def is_conflict(self) -> bool:
        """Whether the requirements cannot be met, as against a fault of the network or the disk."""
        return "No solution found" in str(self) and "network was disabled" not in str(self)


def run_uv(*arguments: str | Path, stdin: str = "", environment: dict[str, str] | None = None) -> None:
    command = [find_uv_bin(), "--quiet", "--color=never", *map(str, arguments)]
    environment = dict(environment or os.environ)
    if not is_writable(Path(environment.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "uv")):
        environment.setdefault("UV_CACHE_DIR", str(cache_home() / "uv"))
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", errors="replace", env=environment
    )
    if done.returncode:
        raise UvError(" ".join(done.stderr.split()).removeprefix("error: ")[-1500:])


def create_environment(folder: Path, python: str) -> None:
    # pyenv's shims fail for versions that are installed but not selected, so uv is shown the real ones.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    search_path = [*map(str, pyenv.glob(f"versions/{python}.*/bin")), os.environ.get("PATH", os.defpath)]
    environment = {**os.environ, "PATH": os.pathsep.join(search_path)}
    run_uv("venv", "--no-project", "--python", python, folder, environment=environment)
