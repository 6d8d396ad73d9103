"""`--tx`, through a real sshd."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import zipfile

import psutil
import pytest

from harness import NEW, reference_environment
from loopback_ssh import Sshd, free_port, wait_until
from mscompat.base.files import BUNDLED_GOLDEN, BUNDLED_SUITES, PACKAGE

MODEL = "reference@2.10.0"

# A case runs under a supervisor, under a server, under the worker that started that.
WORKER = """
import os, pathlib, time

def ancestor(steps):
    process = os.getpid()
    for _ in range(steps):
        process = int(pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    return process

def kill(steps):
    os.kill(ancestor(steps), 9)

def is_first(name):
    marker = pathlib.Path(os.environ["MARKERS"], name)
    found = marker.exists()
    marker.touch()
    return not found
"""


@pytest.fixture
def sshd(project, tmp_path):
    reference_environment()  # the host shares our cache, but not our way to the package index
    (tmp_path / "markers").mkdir()
    project.write("pyproject.toml", f"[tool.mscompat.env]\nMARKERS = '{tmp_path}/markers'")
    project.write("cases/_worker.py", WORKER)
    server = Sshd(project, tmp_path / "ssh")
    yield server
    server.stop()


def hosts(result):
    return {host["name"]: host for host in result.json["hosts"]}


def test_a_run_is_spread_with_its_files_and_outlives_a_killed_worker(project, sshd):
    project.write("cases/data/wörds.txt", "sent")
    project.cases(
        """
        import os, pathlib, time
        from _worker import is_first, kill

        @case(each={"a": 1, "b": 2, "c": 3, "d": 4})
        def reads(n):
            assert "SSH_CONNECTION" in os.environ and os.environ["GIVEN"] == "yes"
            return (pathlib.Path(__file__).parent / "data/wörds.txt").read_text(), __file__

        @case
        def kills_its_worker_once():
            if is_first("once"):
                kill(3)
                time.sleep(600)
            return 1
        """
    )
    project.write("scripts/prints.py", "print(open('beside.txt').read())")
    project.write("scripts/beside.txt", "beside")
    by_options = f"ssh=-F {sshd.config} -p {sshd.port} 127.0.0.1//python={sys.executable}//env:GIVEN=yes"
    spread = [*sshd.tx("alpha", "env:GIVEN=yes", "chdir=~/new/folder"), "--tx", by_options]
    result = project.run("compare", MODEL, MODEL, "--cases", "cases", "--scripts", "scripts", *spread)
    assert (result.code, result.json["counts"]) == (0, {"same": 6})
    assert "'sent', '<cases>/mine.py'" in result.summary("mine.py::reads[a]")
    assert "beside" in result.summary("prints.py")
    assert {case["host"] for case in result.cases.values()} == hosts(result).keys() == {"alpha", "127.0.0.1"}
    assert sum(host["lost_workers"] for host in hosts(result).values()) == 1
    alpha = hosts(result)["alpha"]
    assert (alpha["hostname"], alpha["targets"][0]["release"]) == (socket.gethostname(), "2.10.0")
    assert "host alpha: " in result.out and "lost 1 worker" in result.out
    assert project.leftovers() == []
    assert [str(path.relative_to(sshd.home)) for path in sshd.home.rglob("*")] == ["new", "new/folder"]


def test_a_real_release_is_recorded_and_checked_on_a_host_and_bad_hosts_are_named(project, sshd, tmp_path):
    project.cases("import mindspore as ms\n@case\ndef version(): return ms.__version__, ms.Tensor([1.0]) + 1")
    recorded = project.run("record", NEW, "--cases", "cases", "--this-machine", *sshd.tx())
    assert (recorded.code, recorded.json["recorded"]) == (0, ["mine.py::version"])

    bad = {
        "closed": (sshd.tx(f"-p {free_port()} closed"), "could not be reached: ssh: connect to host"),
        "stranger": (sshd.tx("stranger"), "Host key verification failed"),
        "unwelcome": (sshd.tx("unwelcome"), "Permission denied"),
        "pythonless": (sshd.tx("pythonless", python=tmp_path / "none"), "its Python did not start"),
        "bare": (sshd.tx("bare", python=f"{sys.executable} -S"), "has no mscompat"),
        "chatty": (sshd.tx("chatty", python=f"echo Welcome; {sys.executable}"), "prints text at login"),
    }
    spread = [word for words, _ in bad.values() for word in words]
    result = project.run("check", NEW, "--cases", "cases", *spread, *sshd.tx())
    assert (result.code, result.verdicts) == (3, {"mine.py::version": "same"})
    assert result.cases["mine.py::version"]["host"] == "alpha"
    assert result.json["targets"][0]["location"].startswith(str(project.folder))
    for name, (_, words) in bad.items():
        assert words in hosts(result)[name]["error"] and words in result.out
    assert "Incomplete: a host failed" in result.out
    assert project.leftovers() == []


def start_stuck(project, tmp_path, *arguments):
    project.cases(
        """
        import time
        from _worker import is_first

        @case
        def quick(): return 1

        @case
        def stuck():
            time.sleep(600 * is_first("stuck"))
            return 1

        @case
        def then(): return 1
        """
    )
    process = project.start("compare", MODEL, MODEL, "--cases", "cases", *arguments)
    wait_until(lambda: (tmp_path / "markers/stuck").exists() or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


@pytest.mark.matrix
def test_ctrl_c_keeps_the_results_and_leaves_nothing_on_the_host(project, sshd, tmp_path):
    process = start_stuck(project, tmp_path, *sshd.tx())
    assert len(sshd.workers()) == 1
    os.killpg(process.pid, signal.SIGINT)
    result = project.finish(process)
    assert (result.code, result.verdicts["mine.py::stuck"]) == (130, "not-run")
    assert (sshd.workers(), project.leftovers()) == ([], [])


def test_a_killed_local_worker_loses_no_result(project, sshd, tmp_path):
    process = start_stuck(project, tmp_path, "-n", "2")
    for child in psutil.Process(process.pid).children():
        if "-u" in child.cmdline():  # an xdist worker
            child.kill()
    result = project.finish(process)
    assert (result.code, result.json["counts"], project.leftovers()) == (0, {"same": 3}, [])
    assert result.json["hosts"][0]["lost_workers"] >= 1  # the other may have finished
    assert {case["host"] for case in result.cases.values()} == {socket.gethostname()}


@pytest.mark.matrix
def test_a_host_cleans_up_after_a_killed_controller(project, sshd, tmp_path):
    process = start_stuck(project, tmp_path, *sshd.tx(workers="2*"))
    process.kill()
    process.communicate()
    wait_until(lambda: not project.leftovers())


@pytest.mark.matrix
def test_the_cases_of_a_lost_host_go_to_one_that_had_finished(project, sshd, tmp_path):
    doomed = Sshd(project, tmp_path / "doomed")
    project.cases(
        f"""
        import os, time
        from _worker import is_first

        @case(each={{"a": 1, "b": 2, "c": 3, "d": 4}})
        def waits(n):
            if os.environ["SSH_CONNECTION"].endswith(" {doomed.port}"):
                time.sleep(600 * is_first("stuck"))
            return n
        """
    )
    try:
        process = project.start("compare", MODEL, MODEL, "--cases", "cases", *sshd.tx(), *doomed.tx("doomed"))
        while "2/4 done" not in (said := process.stderr.readline()) and "1/4 done" not in said:
            assert said
        wait_until((tmp_path / "markers/stuck").exists)
        (worker,) = doomed.workers()
    finally:
        doomed.stop()
    worker.kill()
    result = project.finish(process)
    assert (result.code, result.json["counts"]) == (3, {"same": 4})
    assert {case["host"] for case in result.cases.values()} == {"alpha"}
    assert "could not be reached" in hosts(result)["doomed"]["error"]
    assert project.leftovers() == []


@pytest.mark.matrix
def test_tries_and_restarts_are_bounded(project, sshd):
    project.cases(
        """
        import time
        from _worker import is_first, kill

        @case
        def kills_its_server_once():
            if is_first("server"):
                kill(2)
                kill(1)
            return 1

        @case(each={"a": 1, "b": 2, "c": 3})
        def kills_its_worker(n):
            kill(3)
            time.sleep(600)
        """
    )
    result = project.run("compare", MODEL, MODEL, "--cases", "cases", *sshd.tx())
    assert (result.code, result.json["counts"]) == (3, {"not-run": 3, "same": 1})
    assert [result.detail(f"mine.py::kills_its_worker[{row}]")["reason"] for row in "abc"] == [
        "its worker died, in 3 of 3 tries",
        "its worker died, in 3 of 3 tries",
        "no host was left to run it",
    ]
    assert "died 7 times" in hosts(result)["alpha"]["error"]
    wait_until(lambda: not project.leftovers())


@pytest.mark.matrix
def test_no_case_goes_to_a_host_without_the_device(project, sshd):
    project.cases("@case\ndef one(): return 1")
    spread = [*sshd.tx(workers="3*"), *sshd.tx("beta", "env:CUDA_VISIBLE_DEVICES=0,1")]
    result = project.run("check", NEW, "--device", "GPU", "--cases", "cases", *spread)
    assert (result.code, result.verdicts) == (3, {"mine.py::one": "not-run"})
    assert result.cases["mine.py::one"]["host"] is None
    assert "it has no GPU device" in hosts(result)["alpha"]["idle"]
    assert "no GPU device" in hosts(result)["beta"]["error"]  # it claimed to have two
    assert "no host can run it. alpha: it has no GPU device" in result.out


@pytest.mark.matrix
def test_a_host_with_other_code_or_without_the_target_gets_no_work(project, sshd, tmp_path):
    other = tmp_path / "other/mscompat"
    shutil.copytree(PACKAGE, other, ignore=shutil.ignore_patterns("_bundled"))
    shutil.copytree(BUNDLED_SUITES, other / "_bundled/suites")
    shutil.copytree(BUNDLED_GOLDEN, other / "_bundled/golden")  # a host reads them to name a change
    moved = shutil.copytree(other, tmp_path / "moved/mscompat")
    with (other / "base/errors.py").open("a") as source:
        source.write("# edited\n")
    spread = [
        *sshd.tx("other", python=f"env PYTHONPATH={other.parent} {sys.executable}"),
        *sshd.tx("moved", python=f"env PYTHONPATH={moved.parent} {sys.executable}"),
        *sshd.tx("homeless", f"env:MSCOMPAT_HOME={sshd.config}"),
    ]
    bundled = "dataset/iterators.py::string_column_type"
    result = project.run("compare", "golden@2.7.0", NEW, "--only", bundled, *spread)
    assert (result.code, result.verdicts, result.cases[bundled]["host"]) == (1, {bundled: "changed"}, "moved")
    assert result.detail(bundled)["grounds"] == "witness" and "on moved" in result.out
    assert "is not the same as this one" in hosts(result)["other"]["error"]
    assert f"{NEW} could not be set up" in hosts(result)["homeless"]["error"]


@pytest.mark.matrix
def test_linked_data_is_not_sent_and_a_python_is_the_hosts_own(project, sshd, tmp_path):
    project.write("scripts/a.py", "print(open('data/big').read())")
    project.write("scripts/data/big", "linked")
    project.write("pyproject.toml", '[tool.mscompat]\nlink = ["scripts/data"]')
    result = project.run("compare", MODEL, MODEL, "--scripts", "scripts", *sshd.tx())
    if sshd.hides_project:
        assert result.code == 3 and f"it lacks {project.folder}/scripts/data" in result.out
    else:
        assert (result.code, result.summary("a.py")) == (0, "printed 'linked'")
    result = project.run("check", tmp_path / "env/bin/python", "--scripts", "scripts", *sshd.tx())
    assert result.code == 3 and "no such file" in hosts(result)["alpha"]["error"]


def wheel(folder, name, version, files):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
        for path, content in files.items():
            archive.writestr(path, content)
    return archive.filename


@pytest.mark.matrix
def test_requirements_and_what_they_name_reach_the_host_once(project, sshd, tmp_path):
    names = ["given", "relative", "absolute", "included"]
    large = {"padding.bin": os.urandom(9 << 20)}
    given, relative, absolute, included = (
        wheel(project.folder / "wheels", name, "1", {f"{name}.py": f"NAME = {name!r}"} | large)
        for name in names
    )
    project.write("needs/more.txt", f"included @ {(project.folder / included).as_uri()}")
    (project.folder / "needs/all.txt").write_text(
        f"\ufeff-r more.txt\r\n./wheels/{os.path.basename(relative)}  # ours\r\n{absolute}\r\n"
    )
    project.cases(f"@case\ndef names(): return [__import__(name).NAME for name in {names}]")
    uv_cache = subprocess.check_output([sys.executable, "-m", "uv", "cache", "dir"], text=True).strip()
    inherited = {name: value for name, value in os.environ.items() if name.startswith(("UV_", "SSL_"))}
    variables = {**inherited, "UV_CACHE_DIR": uv_cache, "MSCOMPAT_HOME": tmp_path / "cache"}
    python = " ".join(["env", *(f"{name}={value}" for name, value in variables.items()), sys.executable])
    launcher = project.write(
        str(tmp_path / "python"), f'#!/bin/sh\nHOME={os.path.expanduser("~")} exec {python} "$@"'
    )
    launcher.chmod(0o755)
    run = ["compare", NEW, NEW, "--cases", "cases", "--with", given, "-r", "needs/all.txt"]
    try:
        for installs in (True, False):
            result = project.run(*run, *sshd.tx(python=launcher))
            assert (result.code, "installing" in result.err) == (0, installs), result.out
            assert result.summary("mine.py::names") == json.dumps(names).replace('"', "'")
    finally:
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
