"""Find the project that a pytest suite belongs to: pytest's rootdir, which is copied and ids start from."""

import os
import re
from pathlib import Path

# The files that hold pytest's settings, and what each must have in it to count.
_SETTINGS = {
    **dict.fromkeys(["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"], rb""),
    "pyproject.toml": rb"\[ *tool\.pytest[ .\]]",
    "tox.ini": rb"\[pytest\]",
    "setup.cfg": rb"\[tool:pytest\]",
}


def find_rootdir(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    upwards = [folder, *folder.parents]
    for marks in (_SETTINGS, {"pyproject.toml": rb""}, {"setup.py": rb""}):
        for each in upwards:
            if any(_has(each / name, heading) for name, heading in marks.items()):
                return each
    here = Path.cwd()
    if here in upwards[:-1]:
        root = here
    else:  # pytest takes what the two have in common, which may be far too much to copy
        below = [each for each in upwards if not here.is_relative_to(each)]
        root = next((each for each in reversed(below) if os.path.isfile(each / "conftest.py")), folder)
    while os.path.isfile(root / "__init__.py") and root != root.parent:
        root = root.parent
    return root


def _has(file: Path, heading: bytes) -> bool:
    try:
        return file.is_file() and bool(
            re.search(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*" + heading, file.read_bytes())
        )
    except OSError:
        return False
