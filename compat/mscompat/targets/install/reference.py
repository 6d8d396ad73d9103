"""Give the reference an environment with NumPy 1, which is what real releases run on.

The user's own code runs on the reference too, and NumPy 2 gives its arithmetic other types and values:
`np.int32(3) * 2` is no longer an int64. NumPy has no switch for the old rules.
"""

from collections.abc import Callable
from functools import cached_property
from importlib import metadata

from packaging.version import Version

from mscompat.base.errors import SetupError
from mscompat.targets.install.environments import Environment, Manifest
from mscompat.targets.install.provision import RUNNING_PYTHON, Recipe, never
from mscompat.targets.install.uv import UvError
from mscompat.targets.spec import DISTRIBUTIONS

# What the reference and the probe import. One environment serves every modelled release.
REQUIREMENTS = ("autograd>=1.7", "cryptography>=42", "msgspec>=0.19", "numpy<2", "packaging>=24", "pytest>=9")
_PYTHONS = ("3.11", "3.12")  # the reference needs 3.11, and NumPy 1 has no wheels after 3.12
_WAYS_OUT = (
    "To use a mirror, set PIP_INDEX_URL. With no package index, install `numpy<2` beside mscompat, "
    "and the reference runs there."
)


def is_numpy_1(version: str) -> bool:
    return Version(version).major == 1


class ReferenceRecipe(Recipe):
    """The user's dependencies go in too, but `numpy<2` never gives way to them."""

    @cached_property
    def environment(self) -> Environment:
        return self._environment("reference", REQUIREMENTS)

    @property
    def is_needed(self) -> bool:
        """Otherwise mscompat's own environment will do, and nothing has to be downloaded."""
        return bool(self._users_requests()) or not is_numpy_1(metadata.version("numpy"))

    def _build(self, say: Callable[[str], None]) -> Manifest:
        say(f"installing NumPy 1 for the reference into {self.environment.folder}")
        try:
            python = self._create()
            self._install_with_users(*REQUIREMENTS)
            local_files = self._track_local_packages()
        except UvError as error:
            advice = "" if self._users_requests() else f" {_WAYS_OUT}"
            raise SetupError(
                f"the reference needs NumPy 1, as real releases do, and its environment could not be "
                f"installed: {str(error).rstrip('.')}.{advice}"
            ) from None
        return Manifest(python, ["numpy<2", *self._users_requests()], [], local_files)

    def _overrides(self) -> list[str]:
        """The reference stands in for whichever MindSpore the user's packages ask for."""
        return never(DISTRIBUTIONS)

    def _create(self) -> str:
        for may_download in (False, True):
            for python in sorted(_PYTHONS, key=lambda each: each != RUNNING_PYTHON):
                if self._create_with(python, may_download):
                    return python
        raise SetupError(
            f"the reference needs NumPy 1, and so Python {' or '.join(_PYTHONS)}, which could be neither "
            "found nor downloaded. Install it and put it on PATH."
        )
