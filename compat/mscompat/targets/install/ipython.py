"""IPython, for running notebooks on a target that lacks it. It lies apart, so no environment is modified."""

import platform

from mscompat.base.cache import cache_home
from mscompat.base.errors import SetupError
from mscompat.base.files import mark_as_cache
from mscompat.records.results import TargetInfo
from mscompat.targets.install.sources import PackageSources
from mscompat.targets.install.uv import UvError, install_apart

_REQUIREMENT = "ipython>=8.12"


def ipython_for(info: TargetInfo, python: str, sources: PackageSources) -> str:
    """The folder that has it; empty if the target has its own."""
    if "ipython" in info.dependencies:
        return ""
    version = str(info.python).rpartition(".")[0] if info.python else "of-the-reference"
    # The capture knows installed code by this last name.
    folder = cache_home() / "tools" / f"ipython-{platform.machine()}-{version}" / "site-packages"
    if not folder.exists():
        try:
            install_apart(folder, python, sources, [_REQUIREMENT])
            mark_as_cache(cache_home() / "tools")
        except (UvError, OSError) as error:
            raise SetupError(f"a notebook needs IPython, which could not be installed: {error}") from None
    return str(folder)
