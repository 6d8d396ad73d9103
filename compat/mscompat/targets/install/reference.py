"""Give the reference an environment with NumPy 1, which is what real releases run on.

The user's own code runs on the reference too, and NumPy 2 gives its arithmetic other types and values:
`np.int32(3) * 2` is no longer an int64. NumPy has no switch for the old rules.
"""

import sys
from collections.abc import Callable
from importlib import metadata

from packaging.version import Version

from mscompat.base.errors import SetupError
from mscompat.base.settings import Settings
from mscompat.targets.install.environments import Manifest
from mscompat.targets.install.provision import Recipe, UvError, create_environment
from mscompat.targets.spec import DISTRIBUTIONS, Spec

# What the reference and the probe import. One environment serves every modelled release.
REQUIREMENTS = ("autograd>=1.7", "cryptography>=42", "msgspec>=0.19", "numpy<2", "packaging>=24", "pytest>=9")
_PYTHONS = ("3.11", "3.12")  # the reference needs 3.11, and NumPy 1 has no wheels after 3.12
_WAYS_OUT = (
    "To use a mirror, set UV_DEFAULT_INDEX. With no package index, install `numpy<2` beside mscompat, "
    "and the reference runs there."
)


def is_numpy_1(version: str) -> bool:
    return Version(version).major == 1


class ReferenceRecipe(Recipe):
    """The user's dependencies go in too, but `numpy<2` never gives way to them."""

    def __init__(self, spec: Spec, settings: Settings) -> None:
        super().__init__(spec, settings)
        self.environment = self._environment("reference", REQUIREMENTS)

    @property
    def is_needed(self) -> bool:
        """Otherwise mscompat's own environment will do, and nothing has to be downloaded."""
        return bool(self.packages or self.files) or not is_numpy_1(metadata.version("numpy"))

    def _build(self, say: Callable[[str], None]) -> Manifest:
        say(f"installing NumPy 1 for the reference into {self.environment.folder}")
        try:
            python = self._create()
            # The user's packages may ask for MindSpore, which the reference stands in for.
            overrides = self.environment.folder / "overrides.txt"
            overrides.write_text("".join(f"{name}; sys_platform == 'none'\n" for name in DISTRIBUTIONS))
            options = ["--only-binary=numpy", f"--overrides={overrides.as_uri()}"]
            self._pip_install(*options, *REQUIREMENTS, *self._users_arguments())
            local_files = self._track_local_packages()
        except UvError as error:
            advice = "" if self.packages or self.files else f" {_WAYS_OUT}"
            raise SetupError(
                f"the reference needs NumPy 1, as real releases do, and its environment could not be "
                f"installed: {str(error).rstrip('.')}.{advice}"
            ) from None
        return Manifest(python, ["numpy<2", *self._users_requests()], [], local_files)

    def _create(self) -> str:
        for python in _PYTHONS:
            is_ours = python == f"{sys.version_info.major}.{sys.version_info.minor}"
            try:
                create_environment(self.environment.folder, sys.executable if is_ours else python)
            except UvError as error:
                if "os error 28" in str(error):  # a full disk, which no other Python would mend
                    raise
            else:
                return python
        raise SetupError(
            f"the reference needs NumPy 1, and so Python {' or '.join(_PYTHONS)}, which could be neither "
            "found nor downloaded. Install it and put it on PATH."
        )
