"""CANN, the toolkit that MindSpore needs on Ascend: where it is, what it is, and what it needs.

All of this is read from files and variables, so it works where MindSpore cannot load the device.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# CANN's operator compiler imports these, and neither it nor MindSpore's wheel declares them.
PACKAGES = (
    "absl-py",
    "attrs",
    "cffi",
    "cloudpickle",
    "decorator",
    "jinja2",
    "ml-dtypes",
    "psutil",
    "pyyaml",
    "requests",
    "sympy",
    "tornado",
)
_OWN_MODULES = ("te", "hccl", "tbe", "acl")
_OWN_WHEELS = ("te", "hccl")
_OWN_FOLDER = re.compile(r"Ascend|ascend-toolkit|cann(-\d.*)?|nnae|nnal")
_SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH")
_USUAL_DRIVER = "/usr/local/Ascend/driver"
_NPU_SMI_SECONDS = 30


@dataclass(frozen=True)
class Toolkit:
    home: Path
    variables: Mapping[str, str]

    @classmethod
    def of(cls, variables: Mapping[str, str]) -> "Toolkit | None":
        """The one that `set_env.sh` has set up in these variables."""
        operators = variables.get("ASCEND_OPP_PATH")
        home = variables.get("ASCEND_HOME_PATH") or variables.get("ASCEND_TOOLKIT_HOME")
        if home or operators:
            return cls(Path(home) if home else Path(str(operators)).parent, variables)
        return None

    @property
    def version(self) -> str:
        """As Huawei names the release, such as 8.1.RC1."""
        records = (*self.home.glob("ascend_*_install.info"), *self.home.glob("*/ascend_*_install.info"))
        return _value(sorted(records), "version") or self.compiler_version

    @property
    def compiler_version(self) -> str:
        """MindSpore goes by this one. Before 8.2 it is not CANN's own: 8.1.RC1 has the compiler 7.7."""
        return _value([self.home / "compiler/version.info"], "version")

    def facts(self) -> dict[str, str]:
        found = {"CANN": self.version, "driver": self._driver(), "chip": self._chip()}
        return {name: fact for name, fact in found.items() if fact}

    def requirements(self) -> list[str]:
        """What an environment needs beside MindSpore. Some toolkits have their modules only as wheels."""
        folders = list(map(Path, entries(self.variables, "PYTHONPATH")))
        lacking = (name for name in _OWN_WHEELS if not any(_provides(each, name) for each in folders))
        wheels = (wheel for name in lacking for wheel in sorted(self.home.glob(f"lib64/{name}-*.whl"))[-1:])
        return [*PACKAGES, *(wheel.absolute().as_uri() for wheel in wheels)]

    def misfit(self, import_path: Iterable[Path]) -> str:
        """Why the MindSpore on this path does not go with it. Empty if it does, or if that is not known."""
        if not self.home.is_dir():
            return f"its variables name {self.home} as CANN's folder, but there is no such folder"
        wanted, own = _supported(import_path), self.compiler_version or self.version
        short = ".".join(own.split(".")[:2])
        if not (wanted and own) or short in wanted:
            return ""
        compiler = "" if self.version.startswith(short) else f" (compiler {short})"
        return (
            f"CANN {self.version}{compiler} in {self.home} does not fit this release, which needs "
            f"{' or '.join(wanted)}. Name the right `set_env.sh` under `source` in the target's settings"
        )

    def _driver(self) -> str:
        libraries = map(Path, entries(self.variables, "LD_LIBRARY_PATH"))
        used = (folder for each in libraries for folder in each.parents if folder.name == "driver")
        folders = [*used, *(each / "driver" for each in self.home.parents[:2]), Path(_USUAL_DRIVER)]
        return _value((each / "version.info" for each in folders), "version")

    def _chip(self) -> str:
        program = shutil.which("npu-smi", path=f"{self.variables.get('PATH', '')}:/usr/local/sbin")
        with suppress(OSError, subprocess.TimeoutExpired):
            if program:
                command = [program, "info", "-m"]
                done = subprocess.run(
                    command, env=self.variables, capture_output=True, timeout=_NPU_SMI_SECONDS
                )
                names = re.findall(r"Ascend ?\d\w+", done.stdout.decode(errors="replace"))
                return ", ".join(dict.fromkeys(names))
        return ""


def entries(variables: Mapping[str, str], name: str) -> list[str]:
    return list(filter(None, variables.get(name, "").split(os.pathsep)))


def is_of_cann(folder: str, variables: Mapping[str, str]) -> bool:
    """For an entry of PYTHONPATH. Another environment's packages do not count, though `te` is among them."""
    path, toolkit = Path(folder), Toolkit.of(variables)
    if toolkit and path.is_relative_to(toolkit.home):
        return True
    is_like_it = any(map(_OWN_FOLDER.fullmatch, path.parts)) or any(_provides(path, n) for n in _OWN_MODULES)
    return is_like_it and not any(_provides(path, name) for name in ("mindspore", "numpy"))


def without_earlier_toolkit(variables: dict[str, str], earlier: Mapping[str, str]) -> dict[str, str]:
    """`set_env.sh` only adds to the paths. What it lacks would be taken from the toolkit before it."""
    old, new = Toolkit.of(earlier), Toolkit.of(variables)
    if not (old and new) or new.home.resolve().is_relative_to(old.home.resolve()):
        return variables
    kept = {
        name: value
        for name, value in variables.items()
        if name in _SEARCH_PATHS or not Path(value).is_relative_to(old.home)
    }
    for name in kept.keys() & _SEARCH_PATHS:
        kept[name] = os.pathsep.join(e for e in entries(kept, name) if not Path(e).is_relative_to(old.home))
    return kept


def _supported(import_path: Iterable[Path]) -> list[str]:
    """Each wheel lists them in its own check, so a release that we have never seen needs no table."""
    for folder in import_path:
        with suppress(OSError):
            source = (folder / "mindspore/run_check/_check_version.py").read_text("utf-8", "replace")
            listed = re.search(r"class AscendEnvChecker.*?self\.version = \[(.*?)\]", source, re.DOTALL)
            return re.findall(r"\d+\.\d+", listed[1]) if listed else []
    return []


def _provides(folder: Path, module: str) -> bool:
    return any(os.path.exists(folder / f"{module}{suffix}") for suffix in ("", ".py", ".so"))


def _value(files: Iterable[Path], key: str) -> str:
    """From the first of these files of `key=value` lines that has it."""
    for file in files:
        with suppress(OSError):
            if found := re.search(rf"(?im)^{key} *= *(\S+)", file.read_text("utf-8-sig", "replace")):
                return found[1]
    return ""
