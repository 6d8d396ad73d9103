"""Where releases are installed from. These try the installer, so their wheels are empty and are never run."""

import os
import sys
from contextlib import chdir

import pytest

from local_index import USER, make_wheel, serving
from mscompat.base.errors import SetupError, UsageError
from mscompat.base.settings import Settings, override
from mscompat.targets.install import releases
from mscompat.targets.install.provision import Recipe
from mscompat.targets.spec import parse_target

WHEEL = "mindspore-2.4.10-py3-none-any.whl"


@pytest.fixture
def host(project, monkeypatch):
    """Of an index. Unless a test names another, pip is set to an address on it that has nothing."""
    for name in [each for each in os.environ if each.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    wheels = project.folder / "my wheels"
    for name, version in (
        ("mindspore", "2.4.10"),
        ("mindspore", "2.2.14"),
        ("numpy", "1.26.4"),
        ("six", "1.0"),
    ):
        make_wheel(wheels, name, version=version)
    with serving(wheels) as address, chdir(project.folder):
        lost = project.write("../etc/pip/pip.conf", f"[global]\nindex-url = http://{address}/wrong")
        monkeypatch.setenv("XDG_CONFIG_DIRS", str(lost.parents[1]))
        for name in ("XDG_CONFIG_HOME", "MSCOMPAT_HOME", "UV_CACHE_DIR", "HOME"):
            monkeypatch.setenv(name, str(project.tmp / name))
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
        yield address


def install(target="2.4.10", **given):
    """What it holds, and the notes."""
    settings = override(Settings(), **given)
    recipe = Recipe(parse_target(target, settings), settings)
    with recipe.provide(print) as manifest:
        found = recipe.environment.folder.glob("lib/*/site-packages/*.dist-info")
        assert recipe.environment.python.samefile(sys.executable)
        return sorted(each.stem for each in found), list(recipe.notes(manifest))


PLAIN = ["mindspore-2.4.10", "numpy-1.26.4"], []


@pytest.mark.parametrize("where", ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "pip.conf", "extra", "requirements"])
def test_the_users_index_is_used(project, host, monkeypatch, where):
    index, given = f"http://{USER}@{host}/private", {}
    if where == "pip.conf":
        text = f"[global]\r\nindex-url = nowhere\r\n[install]\r\nIndex_URL = '{index}'  # ours"
        project.write(project.tmp / "XDG_CONFIG_HOME/pip/pip.conf", f"\ufeff{text}\r\ntrusted-host = {host}")
    elif where == "extra":
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"file:///no/such/folder {index}")
    elif where == "requirements":
        monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}/wrong")
        monkeypatch.setenv("MIRROR", index)
        given["requirements"] = [str(project.write("r.txt", f"-i ${{MIRROR}} --trusted-host {host}  # ours"))]
    else:
        monkeypatch.setenv(where, index)
    assert install(**given) == PLAIN


def test_a_folder_of_wheels_needs_no_index(project, host, monkeypatch):
    project.write("sub/r.txt", "--no-index\r-f ../my wheels")
    assert install(requirements=["sub/r.txt"]) == PLAIN
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(project.folder / "my wheels"))
    assert install() == PLAIN
    with pytest.raises(SetupError, match=r"2\.3\.0 is not .*my wheels"):
        install("2.3.0")


def test_a_wheels_url_is_a_target(host, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}/simple")
    assert install(f"http://{host}/files/{WHEEL}") == PLAIN
    with pytest.raises(SetupError, match=r"no such file \(404"):
        install(f"http://{host}/gone/{WHEEL}")
    with pytest.raises(UsageError, match="original name"):
        install(f"http://{host}/files/latest")


@pytest.mark.parametrize(
    ("index", "release", "why"),
    [
        ("reader:wrong@{}/private", "2.4.10", r"wants a user name and a password \(401"),
        ("{}/private", "2.4.10", r"wants a user name and a password \(401"),
        ("{}/wrong", "2.4.10", r"/wrong has no package mindspore at all \(404"),
        ("{}/simple", "2.3.0", r"2\.3\.0 is not on the package index"),
    ],
)
def test_each_fault_of_an_index_has_its_own_message(host, monkeypatch, index, release, why):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{index.format(host)}")
    with pytest.raises(SetupError, match=why):
        install(release)


def test_a_password_in_the_index_is_not_shown(project, host):
    project.env = {**os.environ, "PIP_INDEX_URL": f"http://{USER}@{host}/wrong"}
    result = project.run("doctor", "2.4.10")
    assert (result.code, "opensesame" in f"{result.out}{result.err}{result.json}") == (3, False)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("mindspore==2.2.14", "mindspore==2.2.14 (r.txt:2)"),
        ("MindSpore_Ascend ~= 2.2 \\\n  --hash=sha256:00", ""),
        ("mindspore-gpu<2  # old", "mindspore-gpu<2 (r.txt:2)"),
        ("-c pins.txt", "mindspore==2.2.14 (pins.txt:1)"),
        ("https://host.invalid/mindspore-2.2.14-cp39-cp39-linux_aarch64.whl", "aarch64.whl (r.txt:2)"),
        ("./theirs-1.0-py3-none-any.whl", "mindspore<2.3 (through theirs)"),
    ],
)
def test_the_target_wins_over_a_pin_of_mindspore(project, host, monkeypatch, line, said):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}/simple")
    project.write("pins.txt", "mindspore==2.2.14")
    make_wheel(project.folder, "theirs", "mindspore<2.3")
    (project.folder / "r.txt").write_text(f"six\n{line}\n", "utf-16", newline="\r\n")
    holds, notes = install(requirements=["r.txt"])
    assert holds[:3] == ["mindspore-2.4.10", "numpy-1.26.4", "six-1.0"]
    assert [f"{said}, but the target wins: 2.4.10" in each for each in notes] == ([True] if said else [])


def test_a_slip_in_a_requirements_file_names_that_file(project, host, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}/simple")
    project.write("r.txt", "mindspore==2.2.14\nsix=1")
    with pytest.raises(UsageError, match=r"not valid.*projét dir/r\.txt"):
        install(requirements=["r.txt"])


def test_a_wheel_for_another_processor_is_refused(project, host, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{host}/simple")
    files = {"mindspore/_c_expression.cpython-311-s390x-linux-gnu.so": ""}
    with pytest.raises(SetupError, match="built for s390x"):
        install(str(make_wheel(project.folder, "mindspore", version="2.4.1", files=files)))


def test_the_running_python_comes_first_if_numpy_1_has_wheels_for_it():
    assert [releases.pythons_to_try(each)[0] for each in ("3.12", "3.13")] == ["3.12", "3.11"]
