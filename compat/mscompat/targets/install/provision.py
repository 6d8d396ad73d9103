"""Install a release or a wheel, with its pins and the user's dependencies, into the cache."""

import hashlib
import json
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from importlib import metadata
from itertools import combinations
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from mscompat.base.errors import SetupError, UsageError
from mscompat.base.settings import Settings
from mscompat.targets.ascend import Toolkit
from mscompat.targets.install import releases
from mscompat.targets.install.environments import Environment, Manifest, stamp
from mscompat.targets.install.requirements import RequirementsFiles, allows, names_mindspore
from mscompat.targets.install.sources import PackageSources, package_sources
from mscompat.targets.install.uv import UvError, create_environment, run_pip
from mscompat.targets.spec import DISTRIBUTIONS, Spec
from mscompat.targets.variables import variables_of

RUNNING_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_UNPARSED = re.compile(r"(?i)couldn't parse|failed to parse|unexpected '")  # uv's words
_UNKNOWN_TO_INDEX = re.compile(r"mindspore(-dev)? was not found in the package registry")


class Recipe:
    """Everything that decides what an environment holds. To make one is to check the user's requirements."""

    def __init__(self, spec: Spec, settings: Settings) -> None:
        assert spec.release
        self._spec, self.release = spec, spec.release
        self.wheel = spec.url or (spec.path.as_uri() if spec.path else "")
        self.mindspore = self.wheel or releases.index_requirement(spec.release)
        self.pins = [pin.requirement for pin in releases.pins_for(spec.release)]
        asked = sorted({_requirement(text) for text in (*spec.pins, *settings.extra_packages)})
        self.packages = [each for each in asked if not names_mindspore(each)]
        files = [Path(os.path.abspath(path)) for path in (*settings.requirements, *spec.requirements)]
        base = spec.base if spec.base and spec.base.tree else None
        self._named_files = files
        self.files = RequirementsFiles([base.of(each) if base and base.has(each) else each for each in files])
        self._of_mindspore = [
            *(f"{each} ({where})" for where, each in self._unmet(self.files.of_mindspore.items())),
            *(each for _, each in self._unmet(("", each) for each in asked if names_mindspore(each))),
        ]

    @cached_property
    def environment(self) -> Environment:
        wheel = self._spec.path and stamp(self._spec.path)
        holds = [self.mindspore, wheel, self.pins, *filter(None, [self._of_toolkit])]
        return self._environment(f"mindspore-{self.release}", *holds)

    @cached_property
    def sources(self) -> PackageSources:
        return package_sources(self.files.source_options)

    def provide(self, say: Callable[[str], None]) -> AbstractContextManager[Manifest]:
        waiting = f"waiting for another run's {self.environment.name}"
        return self.environment.use(lambda: self._build(say), lambda: say(waiting))

    def notes(self, manifest: Manifest) -> Iterator[str]:
        """Where the environment is not what somebody asked for."""
        yield from (f"the pin {pin} gave way to other requirements" for pin in manifest.dropped_pins)
        if overruled := [*self._of_mindspore, *manifest.overruled]:
            yield f"your requirements ask for {' and '.join(overruled)}, but the target wins: {self.release}"

    @cached_property
    def _of_toolkit(self) -> list[str]:
        """With no device named, MindSpore takes Ascend if it can."""
        toolkit = Toolkit.of(variables_of(self._spec)) if self._spec.device in (None, "Ascend") else None
        return toolkit.requirements() if toolkit else []

    def _environment(self, stem: str, *holds: object) -> Environment:
        """The one that `holds` these things, and the user's dependencies."""
        identity = [platform.machine(), *holds, self.packages]
        if self.files.texts:  # a path inside such a file is relative to the working directory
            identity += [os.getcwd(), [text.encode() for text in self.files.texts.values()]]
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
        return Environment(f"{stem}-{key}")

    def _build(self, say: Callable[[str], None]) -> Manifest:
        say(f"installing MindSpore {self.release} into {self.environment.folder}")
        try:
            python = self._create()
            kept = self._install()
            self._refuse_another_processor()
            local_files = self._track_local_packages()
        except UvError as error:
            raise SetupError(f"could not install MindSpore {self.release}: {error}") from None
        dropped = [pin for pin in self.pins if pin not in kept]
        return Manifest(python, [*kept, *self._users_requests()], dropped, local_files, self._overruled())

    def _users_requests(self) -> list[str]:
        return [*self.packages, *(f"-r {path}" for path in self._named_files)]

    def _create(self) -> str:
        """Make an empty environment, with a Python that this release has a wheel for."""
        fitting, refusals = [], []
        for python in releases.pythons_to_try(RUNNING_PYTHON):
            try:
                # Resolving alone downloads no wheel, so it is a quick way to ask whether one exists.
                options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}"]
                run_pip(
                    "compile", self.sources, *options, "--python", sys.executable, "-", stdin=self.mindspore
                )
            except UvError as error:
                if not error.is_conflict:
                    raise
                refusals.append(error)
                continue
            fitting.append(python)
            if self._create_with(python, may_download=False):
                return python
        # Last, as behind a mirror a download only waits and fails.
        if fitting and self._create_with(fitting[0], may_download=True):
            return fitting[0]
        if fitting:
            raise SetupError(
                f"MindSpore {self.release} needs Python {' or '.join(fitting)}, which could be neither found "
                "nor downloaded. Install it and put it on PATH."
            )
        raise SetupError(self._why_not_found(refusals[0]))

    def _create_with(self, python: str, may_download: bool) -> bool:
        try:
            wanted = sys.executable if python == RUNNING_PYTHON else python
            create_environment(self.environment.folder, wanted, may_download)
        except UvError as error:
            if error.is_of_a_full_disk:  # which no other Python would mend
                raise
            return False
        return True

    def _why_not_found(self, refusal: UvError) -> str:
        if self.wheel:
            return f"the wheel cannot be installed here: {refusal}"
        if _UNKNOWN_TO_INDEX.search(refusal.said):
            return (
                f"{self.sources} has no package {Requirement(self.mindspore).name} at all (404 Not Found). "
                "Check the index's address, which usually ends in /simple."
            )
        return (
            f"MindSpore {self.release} is not on the package index for this platform; it was sought in "
            f"{self.sources}. If you have its wheel, pass the path or the URL in place of the release, as in "
            f"./mindspore-{self.release}-*.whl. The path of a Python that has it installed works too."
        )

    def _install(self) -> tuple[str, ...]:
        """Install with as many of our pins as the user's requirements allow, and return those."""
        for count in range(len(self.pins), -1, -1):
            for pins in combinations(self.pins, count):
                try:
                    self._install_with_users(self.mindspore, *self._of_toolkit, *pins)
                except UvError as error:
                    if not error.is_conflict:
                        raise
                    conflict = error
                else:
                    return pins
        if not self._users_requests():
            raise conflict
        raise UsageError(f"your requirements cannot be installed beside MindSpore {self.release}. {conflict}")

    def _install_with_users(self, *wanted: str) -> None:
        """Whichever MindSpore the user's packages ask for, they get the target."""
        with tempfile.TemporaryDirectory(prefix="mscompat-") as name:
            copies = self.files.copied_to(Path(name))
            overrides, for_builds = Path(name, "overrides.txt"), Path(name, "builds.txt")
            overrides.write_text("".join(f"{line}\n" for line in self._overrides()))
            for_builds.write_text(releases.PKG_RESOURCES.requirement)
            arguments = ["--only-binary=numpy", f"--overrides={overrides.as_uri()}", *wanted, *self.packages]
            arguments += [f"--requirement={copies[path]}" for path in self.files.named]
            try:
                try:
                    self._pip_install(*arguments)
                except UvError as error:
                    if releases.NO_PKG_RESOURCES not in error.said:  # as an old setup.py says
                        raise
                    self._pip_install(f"--build-constraints={for_builds.as_uri()}", *arguments)
            except UvError as error:
                said = error.said
                for original, copy in copies.items():
                    said = re.sub(rf"[^\s`]*/{re.escape(copy.name)}", lambda _: str(original), said)  # noqa: B023
                if copies and _UNPARSED.search(said):
                    raise UsageError(f"a requirements file is not valid: {UvError(said)}") from None
                raise UvError(said) from None

    def _overrides(self) -> list[str]:
        if self.wheel:
            name = canonicalize_name(unquote(urlsplit(self.wheel).path).rpartition("/")[2].partition("-")[0])
            return [f"{name} @ {self.wheel}", *never(DISTRIBUTIONS - {name})]
        return [self.mindspore, *never(DISTRIBUTIONS - {Requirement(self.mindspore).name})]

    def _installed(self) -> list[metadata.Distribution]:
        site_packages = [str(path) for path in self.environment.folder.glob("lib/python*/site-packages")]
        return list(metadata.distributions(path=site_packages))

    def _unmet(self, requests: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(who, each) for who, each in requests if not allows(each, self.release)]

    def _overruled(self) -> list[str]:
        """What installed packages ask of MindSpore, and did not get."""
        requests = (
            (package.name, each)
            for package in self._installed()
            for each in package.requires or ()
            if names_mindspore(each) and "extra" not in each.partition(";")[2]
        )
        return [f"{each} (through {who})" for who, each in self._unmet(requests)]

    def _refuse_another_processor(self) -> None:
        """Wheels for aarch64 are tagged `any`, so they install anywhere and then fail to import."""
        modules = self.environment.folder.glob(
            "lib/python*/site-packages/mindspore/_c_expression.*-linux-gnu.so"
        )
        built_for = {each.name.split("-")[-3] for each in modules}
        if built_for and platform.machine() not in built_for:
            raise SetupError(
                f"this wheel is built for {min(built_for)}, and this machine is {platform.machine()}"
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
        run_pip(
            "install", self.sources, "--python", self.environment.python, "--compile-bytecode", *arguments
        )


def never(names: Iterable[str]) -> list[str]:
    """Overrides by which uv leaves these packages out."""
    return [f"{name}; sys_platform == 'none'" for name in sorted(names)]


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
