"""Drive mscompat as a user does: from a folder of their own, through the command line."""

import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil
import pytest

from mscompat.base.settings import Settings, override
from mscompat.targets.install.provision import Recipe
from mscompat.targets.install.reference import ReferenceRecipe
from mscompat.targets.spec import parse_target

OLD, NEW = "2.7.0", "2.10.0"
CHECKOUT = Path(__file__).parents[1]
EXAMPLES = CHECKOUT / "tests" / "examples"
WITH_JSON = ("compare", "check", "record", "doctor", "changes", "explain", "coverage", "trace", "api", "scan")
WITH_JSON += ("discover",)
MSCOMPAT = [sys.executable, "-m", "mscompat"]


@dataclass
class Result:
    code: int
    out: str
    err: str
    json: dict | None

    @property
    def cases(self):
        return {case["id"]: case for case in self.json["cases"]}

    @property
    def verdicts(self):
        return {case_id: " ".join(case["verdicts"]) for case_id, case in self.cases.items()}

    def detail(self, case_id):
        return self.cases[case_id]["details"][0]

    def summary(self, case_id):
        return self.cases[case_id]["outcomes"][-1]["summary"]


class Project:
    def __init__(self, base):
        self.folder, self.tmp, self.json_file = base / "projét dir", base / "tmp", base / "result.json"
        self.folder.mkdir()
        self.tmp.mkdir()
        self.env = {**os.environ, "TMPDIR": str(self.tmp)}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def cases(self, text, name="cases/mine.py"):
        return self.write(name, "from mscompat import case\n" + textwrap.dedent(text))

    def start(self, *arguments, program=MSCOMPAT):
        self.json_file.unlink(missing_ok=True)
        words = [*map(str, arguments)]
        end = words.index("--") if "--" in words else len(words)
        if words[0] in WITH_JSON and "--json" not in words:
            words[end:end] = ["--json", str(self.json_file)]
        command = [*program, *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.env, start_new_session=True, **pipes)

    def finish(self, process):
        out, err = process.communicate(timeout=1800)
        assert "Traceback" not in err, err
        written = json.loads(self.json_file.read_text()) if self.json_file.exists() else None
        return Result(process.returncode, out, err, written)

    def run(self, *arguments, program=MSCOMPAT):
        return self.finish(self.start(*arguments, program=program))

    def processes(self):
        """Whatever still runs of what this project started: all of it inherits our TMPDIR."""
        found = psutil.process_iter(["environ", "cmdline"])
        return [
            p.info["cmdline"] for p in found if str(self.tmp) in (p.info["environ"] or {}).get("TMPDIR", "")
        ]

    def leftovers(self):
        return self.processes() + list(self.tmp.iterdir())


def quick_ones(values, *quick):
    """Parameters, of which all but the `quick` ones are left to `nox -s matrix`."""
    return [pytest.param(each, marks=() if each in quick else pytest.mark.matrix) for each in values]


def shared_objects():
    """System V segments and queues, POSIX shared memory, and MindSpore's key files."""
    tables = {kind: Path("/proc/sysvipc", kind).read_text().splitlines()[1:] for kind in ("shm", "msg")}
    system_v = {(kind, row.split()[1]) for kind, rows in tables.items() for row in rows}
    return system_v | set(Path("/dev/shm").iterdir()) | set(Path("/tmp").glob("dataset_ipc_*"))


def snapshot(folder):
    return {path: (path.lstat().st_size, path.lstat().st_mtime_ns) for path in folder.rglob("*")}


def installed(release, *packages):
    """The cached environment of a real release."""
    settings = override(Settings(), **{"with": list(packages)})
    recipe = Recipe(parse_target(release, settings), settings)
    with recipe.provide(print):
        return recipe.environment.folder


@cache
def reference_environment():
    recipe = ReferenceRecipe(parse_target(f"reference@{NEW}", Settings()), Settings())
    with recipe.provide(print):
        return recipe.environment.folder


def home_with_the_reference(home):
    """A cache that holds the reference's environment and nothing else, so that it starts with no index."""
    (home / "envs").mkdir(parents=True)
    (home / "envs" / reference_environment().name).symlink_to(reference_environment())
    return str(home)


def copy_of(release, destination):
    """A copy of a real release's environment that may be edited. Only large binaries are shared."""

    def copy(source, target):
        is_large_binary = ".so" in os.path.basename(source) and os.path.getsize(source) > 1 << 20
        (os.symlink if is_large_binary else shutil.copy2)(source, target)

    shutil.copytree(installed(release), destination, symlinks=True, copy_function=copy)
    return next(destination.glob("lib/python*/site-packages"))


def git(folder, *words):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *words], cwd=folder, check=True, capture_output=True)


def msrun(*options):
    """The words that start two ranks on a free port of this machine."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    counts = ["--worker_num=2", "--local_worker_num=2"]
    return ["msrun", *counts, "--master_addr=127.0.0.1", f"--master_port={port}", *options]
