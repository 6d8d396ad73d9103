"""Where the cache of environments and downloaded data lies."""

import os
import stat
import sys
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

from mscompat.base.errors import SetupError


def preferred_home() -> Path | None:
    """Where the cache belongs, writable or not. None for a user who has no home."""
    try:
        chosen = os.environ.get("MSCOMPAT_HOME") or platformdirs.user_cache_dir("mscompat")
        return Path(chosen).expanduser().absolute()
    except RuntimeError:
        return None


def cache_home() -> Path:
    """MSCOMPAT_HOME; or the user's cache folder; or, if that cannot be written, one under TMPDIR."""
    home = preferred_home()
    if home and (os.environ.get("MSCOMPAT_HOME") or is_writable(home) or sys.platform == "win32"):
        return home
    spare = Path(tempfile.gettempdir(), f"mscompat-cache-{os.getuid()}")
    spare.mkdir(mode=0o700, exist_ok=True)
    found = spare.lstat()  # anyone could have made it, and we run what it holds
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o022:
        raise SetupError(f"HOME cannot be written, and {spare} is not yours alone; set MSCOMPAT_HOME")
    return spare


@cache
def is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
