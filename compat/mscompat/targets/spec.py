"""What the user means by a target's name."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from mscompat.base.errors import UsageError, did_you_mean
from mscompat.base.settings import NamedTarget, Settings, as_list
from mscompat.changes import release_of
from mscompat.changes.releases import MODELLED
from mscompat.records.results import TargetInfo
from mscompat.targets.revisions import Revision

# Each of these distributions provides the `mindspore` package.
DISTRIBUTIONS = frozenset({"mindspore", "mindspore-dev", "mindspore-gpu", "mindspore-ascend"})


@dataclass(frozen=True)
class Spec:
    name: str
    kind: Literal["release", "wheel", "python", "golden", "reference"]
    release: Version | None = None  # unknown for an interpreter until it is asked
    path: Path | None = None
    url: str | None = None  # of a wheel that is to be downloaded
    pins: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()  # its own files, beside the run's
    source: tuple[str, ...] = ()  # shell scripts
    env: dict[str, str] = field(default_factory=dict)
    device: str | None = None
    mode: str | None = None
    pythonpath: tuple[str, ...] = ()
    base: Revision | None = None  # the user's project as it runs there, if not the working tree

    @property
    def is_installed_by_us(self) -> bool:
        return self.kind in ("release", "wheel") or (self.kind == "reference" and self.path is None)

    @property
    def is_real(self) -> bool:
        """Whether MindSpore itself runs. Goldens are only read, and the reference is NumPy."""
        return self.kind not in ("golden", "reference")

    def unstarted(self) -> TargetInfo:
        """What is known of it before it has run."""
        if self.kind == "golden":
            return TargetInfo(self.name, "recorded")
        evidence: Literal["modelled", "measured"] = "modelled" if self.kind == "reference" else "measured"
        return TargetInfo(self.name, evidence, revision=str(self.base) if self.base else None)


@dataclass(frozen=True)
class TargetSpecs:
    """The targets of one run, in the order in which they are compared.

    A lone target is recorded, or compared with its own goldens.
    """

    specs: Sequence[Spec]
    settings: Settings
    shims: bool = False  # each later target is made to behave like the first
    is_recording: bool = False

    def __post_init__(self) -> None:
        if len(self.specs) == 1 and self.specs[0].kind == "golden":
            raise UsageError("goldens are recorded from a real MindSpore, and checked against one; name it")
        if self.is_recording and self.specs[0].kind == "reference":
            raise UsageError("goldens are recorded from a real MindSpore, never from the reference")
        if self.shims and any(spec.kind == "golden" for spec in self.specs[1:]):
            raise UsageError("--shims needs targets that run; only the first may be goldens")

    @property
    def live(self) -> list[Spec]:
        return [spec for spec in self.specs if spec.kind != "golden"]


def parse_target(name: str, settings: Settings, base: Revision | None = None) -> Spec:
    name = name.strip()
    named = settings.targets.get(name) or NamedTarget(name)
    spec = _plain(named.target, settings)
    if base and spec.kind == "golden":
        raise UsageError(
            "--base needs a first target that runs; goldens were recorded with the code of their day"
        )
    if (named.pins or named.requirements) and not spec.is_installed_by_us:
        raise UsageError(
            f"the target {name!r} has {'pins' if named.pins else 'requirements'}, "
            "but only a release, a wheel or the reference takes them"
        )
    return replace(
        spec,
        name=name,
        pins=tuple(named.pins),
        requirements=tuple(named.requirements),
        pythonpath=tuple(_importable(each, base) for each in (*named.pythonpath, *settings.pythonpath)),
        base=base,
        source=tuple(as_list(named.source or settings.source)),
        env={**settings.env, **named.env},
        device=named.device or settings.device,
        mode=named.mode or settings.mode,
    )


def are_all_modelled(specs: Sequence[Spec]) -> bool:
    """A lone target does not count, as it is compared with goldens."""
    return len(specs) > 1 and all(spec.kind == "reference" for spec in specs)


def _importable(given: str, base: Revision | None) -> str:
    folder = os.path.abspath(os.path.expanduser(given))
    if not (os.path.isdir(folder) or (base and base.tracks(Path(folder)))):
        raise UsageError(f"pythonpath: there is no folder {given}")
    if os.pathsep in folder:
        raise UsageError(f"pythonpath: Python cannot import from {folder}, as it holds `{os.pathsep}`")
    return folder


def _plain(name: str, settings: Settings) -> Spec:
    prefix, at, rest = name.partition("@")
    if name.lower() == "current":
        return Spec(name, "python", path=Path(sys.executable))
    if at and prefix.lower() == "golden":
        release = _version(rest)
        if release is None:
            raise UsageError(f"{name}: after golden@ comes a release, as in golden@2.10.0")
        return Spec(name, "golden", release)
    if at and prefix.lower() == "reference":
        release = _version(rest)
        if release is None or release_of(str(release)) not in map(release_of, MODELLED):
            raise UsageError(f"{name}: after reference@ comes one of {', '.join(MODELLED)}")
        return Spec(name, "reference", release)
    if release := _version(name):
        return Spec(name, "release", release)
    if re.match(r"(?i)https?://", name):
        file_name = unquote(re.split(r"[?#]", name)[0].rpartition("/")[2])
        return Spec(name, "wheel", _release_of_wheel(name, file_name), url=name)
    # Not resolved: a virtual environment's python is a link to one that lacks its packages.
    path = Path(os.path.abspath(os.path.expanduser(name)))
    if name.lower().endswith(".whl"):
        if not path.is_file():
            raise UsageError(f"{name}: no such file")
        return Spec(name, "wheel", _release_of_wheel(name, path.name), path)
    if name and path.exists():
        python = path / "bin" / "python" if path.is_dir() else path
        if not (python.is_file() and os.access(python, os.X_OK)):
            raise UsageError(f"{name} is not a Python interpreter, an environment or a wheel")
        return Spec(name, "python", path=python)
    if os.sep in name:
        raise UsageError(f"{name}: no such file or folder")
    if name.startswith("python") and (on_path := shutil.which(name)):
        return Spec(name, "python", path=Path(on_path).absolute())
    hint = did_you_mean(
        name, [f"golden@{rest}", f"reference@{rest}"] if at else [*settings.targets, "current"]
    )
    raise UsageError(
        f"unknown target {name!r}.{hint} "
        "A target is a release such as 2.10.0, golden@2.10.0, reference@2.4.10, current, the path of a "
        "Python, the path or URL of a wheel, or a name from [tool.mscompat.targets]."
    )


def _release_of_wheel(name: str, file_name: str) -> Version:
    try:
        distribution, release, _, _ = parse_wheel_filename(file_name)
    except InvalidWheelFilename:
        raise UsageError(f"{name}: a wheel must keep its original name, which says what it holds") from None
    if distribution not in DISTRIBUTIONS:
        raise UsageError(f"{name} is a wheel of {distribution}, not of MindSpore")
    return release


def _version(text: str) -> Version | None:
    """A release as MindSpore spells it, with three numbers: 2.7 is 2.7.0."""
    try:
        version = Version(text)
    except InvalidVersion:
        return None
    padding = ".0" * (3 - len(version.release))
    return Version(version.base_version + padding + str(version).removeprefix(version.base_version))
