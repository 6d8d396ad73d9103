"""Keep the whole output of a run that failed, after its scratch folder is gone."""

import os
import re
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress

from mscompat.base.cache import cache_home
from mscompat.base.errors import SetupError
from mscompat.base.files import mark_as_cache

MAX_LOGS, MAX_BYTES = 1000, 2 << 30  # past these, the oldest are deleted


def is_msrun_log(name: str) -> bool:
    return bool(re.fullmatch(r"(worker_\d+|scheduler)\.log", os.path.basename(name)))


def keep_log(texts: Iterable[str], *names: str) -> str:
    """The path of a new file that only the user can read; empty if there can be none."""
    stem = "-".join(re.sub(r"[^\w.]+", "_", each, flags=re.ASCII).strip("_.")[-40:] for each in names)
    try:
        folder = cache_home() / "logs"
        folder.mkdir(parents=True, exist_ok=True)
        mark_as_cache(folder)
        _delete_oldest(str(folder))
        descriptor, path = tempfile.mkstemp(".log", f"{time.strftime('%Y%m%d-%H%M%S')}-{stem}-", folder)
        with open(descriptor, "w", encoding="utf-8") as file:
            file.writelines(texts)
    except (OSError, SetupError):  # the verdict stands without it
        return ""
    return path


def _delete_oldest(folder: str) -> None:
    room = MAX_BYTES
    names = sorted((name for name in os.listdir(folder) if name.endswith(".log")), reverse=True)
    for number, name in enumerate(names, 1):
        with suppress(FileNotFoundError):  # another run is doing the same
            room -= os.path.getsize(path := os.path.join(folder, name))
            if number >= MAX_LOGS or room < 0:
                os.unlink(path)
