"""What is known about installing MindSpore releases. A release that is not listed needs no entry."""

from collections.abc import Mapping
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

_PYTHONS = ("3.11", "3.12", "3.10", "3.9", "3.13", "3.14", "3.15")
_WITH_NUMPY_1 = _PYTHONS[:4]  # it has no wheels for the others


class Pin(NamedTuple):
    requirement: str
    releases: str
    why: str


PINS = (
    # On every release, so that two targets differ in MindSpore alone.
    Pin("numpy<2", "", "NumPy 2 breaks the first operator on 2.8 to 2.10, and GeneratorDataset on 2.0.0"),
    Pin("pillow<10", "<2.2", "this release imports names that Pillow 10 removed"),
)


# Only for code that needs it, so it is not among `PINS`.
PKG_RESOURCES = Pin("setuptools<81", "", "old code imports pkg_resources, which only older setuptools has")
NO_PKG_RESOURCES = "No module named 'pkg_resources'"


def pythons_to_try(running: str) -> list[str]:
    """A release gets the first of these that it has a wheel for and that can be found."""
    return sorted(_PYTHONS, key=lambda each: not (each == running and each in _WITH_NUMPY_1))


def index_requirement(release: Version) -> str:
    return f"{'mindspore-dev' if release.is_devrelease else 'mindspore'}=={release}"


def pins_for(release: Version) -> list[Pin]:
    return [pin for pin in PINS if SpecifierSet(pin.releases).contains(release, prereleases=True)]


def violated_pins(release: Version, packages: Mapping[str, str]) -> list[tuple[Pin, str]]:
    """Each pin that an environment is outside of, with the package that it has instead."""
    violated = []
    for pin in pins_for(release):
        wanted = Requirement(pin.requirement)
        installed = packages.get(wanted.name)
        if installed and not wanted.specifier.contains(installed, prereleases=True):
            violated.append((pin, f"{wanted.name} {installed}"))
    return violated
