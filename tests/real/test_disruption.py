"""Runs that are interrupted, killed, or short of disk."""

import os
import signal
import subprocess
import time

import pytest

from harness import MSCOMPAT, NEW, shared_objects

pytestmark = pytest.mark.alone

CASES = """
import os, pathlib, time
import mindspore.dataset as ds

@case(each={"a": 1, "b": 2, "c": 3, "d": 4})
def quick(n):
    return n

@case
def stuck():
    def wait(x):
        time.sleep(2)
        pathlib.Path(os.environ["STUCK_MARKER"]).touch()
        time.sleep(600)
    data = ds.NumpySlicesDataset([1, 2], ["x"])
    return list(data.map(wait, python_multiprocessing=True, num_parallel_workers=2))
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def start_stuck(project, *arguments):
    project.cases(CASES)
    marker = project.folder.with_name("stuck")  # outside the project, which no case can write to
    project.env["STUCK_MARKER"] = str(marker)
    process = project.start(*arguments, "--cases", "cases")
    wait_until(lambda: marker.exists() or process.poll() is not None)
    assert process.poll() is None, process.communicate()
    return process


@pytest.mark.parametrize(
    ("workers", "send", "number"),
    [("1", os.killpg, signal.SIGINT), ("2", os.killpg, signal.SIGINT), ("2", os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "ctrl-c with xdist", "terminated"],
)
def test_an_interrupted_run_keeps_its_results_and_leaves_nothing(project, workers, send, number):
    before = shared_objects()
    process = start_stuck(project, "compare", NEW, NEW, "-n", workers)
    assert shared_objects() - before
    send(process.pid, number)
    result = project.finish(process)
    assert (result.code, result.json["interrupted"]) == (130, True)
    assert (result.verdicts["mine.py::quick[a]"], result.verdicts["mine.py::stuck"]) == ("same", "not-run")
    assert (project.leftovers(), shared_objects() - before) == ([], set())


def test_ctrl_c_while_workers_start_is_quiet(project):
    process = project.start("compare", NEW, NEW, "-n", "2")
    wait_until(lambda: any("-u" in command for command in project.processes()))  # an xdist worker
    os.killpg(process.pid, signal.SIGINT)
    assert (project.finish(process).code, project.leftovers()) == (130, [])


def test_an_interrupted_recording_keeps_its_goldens(project):
    process = start_stuck(project, "record", NEW, "-n", "1")
    os.killpg(process.pid, signal.SIGINT)
    assert project.finish(process).code == 130
    assert (
        project.run("compare", f"golden@{NEW}", f"golden@{NEW}", "--cases", "cases", "-k", "quick").code == 0
    )


def test_servers_clean_up_after_a_killed_controller(project):
    before = shared_objects()
    process = start_stuck(project, "compare", NEW, NEW, "-n", "2")
    process.kill()
    process.communicate()
    wait_until(lambda: not project.leftovers())
    assert shared_objects() <= before


def test_another_programs_memory_is_left_alone(project):
    process = start_stuck(project, "compare", NEW, NEW, "-n", "1")
    segment = subprocess.check_output(["ipcmk", "--shmem", "64"], text=True).split()[-1]
    os.killpg(process.pid, signal.SIGINT)
    project.finish(process)
    assert subprocess.run(["ipcrm", "--shmem-id", segment]).returncode == 0


def test_a_case_that_kills_its_supervisor_disturbs_no_other(project):
    project.cases(
        "import os, time\n@case\ndef a(): os.kill(os.getppid(), 9); time.sleep(600)\n@case\ndef b(): return 1"
    )
    result = project.run("compare", NEW, NEW, "--cases", "cases", "-n", "1")
    assert (result.code, result.verdicts) == (3, {"mine.py::a": "not-run", "mine.py::b": "same"})
    assert project.leftovers() == []


def on_small_disk(folder, size):
    """A command prefix under which `folder` is a small disk of its own."""
    mount = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        f'mount -t tmpfs -o size={size} none "$0" && "$@"',
    ]
    if subprocess.run([*mount, folder, "true"]).returncode:
        pytest.skip("this machine does not let users mount a tmpfs")
    return [*mount, folder, *MSCOMPAT]


def test_a_full_scratch_disk_is_not_blamed_on_a_release(project):
    project.write("s/a_fills.py", "open('big', 'wb').write(bytes(9_000_000))")
    project.write("s/b_fine.py", "print(1)")
    result = project.run(
        "compare", NEW, NEW, "--scripts", "s", "-n", "1", program=on_small_disk(project.tmp, "4m")
    )
    assert (result.code, result.verdicts) == (3, {"a_fills.py": "not-run", "b_fine.py": "same"})
    assert "no space is left" in result.out


def test_a_full_cache_disk_is_named(project):
    project.env["MSCOMPAT_HOME"] = str(project.folder)
    result = project.run("doctor", NEW, program=on_small_disk(project.folder, "4m"))
    assert (result.code, "No space left on device" in result.out) == (3, True)
