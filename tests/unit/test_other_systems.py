"""What needs no target also works where Linux's modules and calls are missing.

They are hidden here, and the system is given another name. This does not run on Windows or macOS itself.
"""

import sys

import pytest

from harness import NEW, OLD

pytestmark = pytest.mark.slow
AS_IF = """
import ctypes, os, runpy, signal, socket, sys

# These have their own code for other systems.
import execnet, jinja2, numpy, platformdirs, pytest, requests, rich.progress, secrets, typer, xdist.plugin

def refuse(name, *rest, **named):
    raise TypeError("no such library")

for module in ("fcntl", "grp", "pwd", "resource", "termios"):
    sys.modules[module] = None
for owner, names in {
    os: "sched_getaffinity sched_setaffinity fork chown getuid killpg setsid O_PATH WNOHANG register_at_fork",
    signal: "SIGHUP SIGKILL SIGBUS SIGPIPE SIGALRM pthread_sigmask",
    socket: "AF_UNIX",
}.items():
    for name in names.split():
        delattr(owner, name)
ctypes.CDLL = refuse

class Sys:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)

import builtins
real_import, stand_in = builtins.__import__, Sys()
def importing(name, globals=None, *rest, **named):
    is_ours = name == "sys" and str((globals or {}).get("__name__")).startswith("mscompat")
    return stand_in if is_ours else real_import(name, globals, *rest, **named)
builtins.__import__ = importing
runpy.run_module("mscompat", run_name="__main__")
"""


@pytest.fixture
def elsewhere(project):
    program = [sys.executable, project.write("../as_if.py", AS_IF)]
    return lambda *words: project.run(*words, program=program)


def test_what_needs_no_target_works(project, elsewhere):
    code = project.write("train.py", "import mindspore as ms\n@ms.ms_function\ndef f(): pass\n")
    assert elsewhere("scan", ".", "--from", "2.0.0", "--to", NEW, "--fix", "--out", "scan").code == 0
    assert "@ms.jit" in code.read_text()
    assert elsewhere("changes", OLD, NEW).code == elsewhere("explain", "map-column-order").code == 0
    goldens = elsewhere("compare", f"golden@{OLD}", f"golden@{NEW}", "-k", "string_column", "--out", "run")
    assert (goldens.code, goldens.json["counts"]) == (1, {"changed": 1})
    assert elsewhere("report", "scan", "run", "--out", "page").code == 1


@pytest.mark.parametrize("words", [("compare", OLD, NEW), ("doctor", NEW), ("trace", OLD, NEW)])
def test_the_rest_says_what_to_use(project, elsewhere, words):
    project.write("train.py", "")
    result = elsewhere(*words, *(["--", "train.py"] if words[2:] else []))
    assert (result.code, "Use WSL or a Linux host" in result.err) == (2, True), result.err
