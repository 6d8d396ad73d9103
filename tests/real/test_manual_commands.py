"""Run the manual's commands, in a project like the one that they speak of. Each has one right exit code."""

import json
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import CHECKOUT, EXAMPLES, NEW, OLD, Project, installed
from loopback_ssh import Sshd
from manual import PAGES, Example, examples

# Other programs' work. `test_installation.py` and `.ci/run` install the project.
NOT_OURS = re.compile(r"(\S*/)?(python3? -m venv|pip3? install|uv|rsync|git|source|run|cd mscompat)\b")
# These leave something behind that a later command of the page may need.
WRITES = re.compile(r" (--out|--json|--fix|record|--record|vendor|--shard)\b")

# The bundled suites take minutes, and other tests run them whole. These cases give the same exit codes.
SAMPLE = (
    "string_column_type",  # differs from 2.7.0 to 2.10.0, and has a shim
    "write_into_asnumpy_of_a_result",  # these two differ there and have none; so every shard has a difference
    "gradient_through_parameter_data",
    "with_its_own_generator",  # differs from 2.4.10 to 2.5.0
)
FEW = f"-k '{' or '.join(SAMPLE)}'"
CHOOSES_CASES = "--cases|--scripts|--pytest|--only|-k|--suite devices|--"
SHORTENED = {
    rf"mscompat (compare|check|record|nightly|coverage)\b(?!.* ({CHOOSES_CASES}) )": FEW,
    r"mscompat .* --suite devices": "-k sunk",
    r"mscompat discover(?!.* --only)": "--only Tensor.__mul__",
    r"mscompat nightly(?!.*speed)": "--no-speed",
    r"mscompat (speed|nightly.* --accept-speed)": "--rounds 5",
    r"mscompat speed": "--json speed.json",
}
CHECK = """
    import mindspore.dataset as ds
    from mscompat import case

    @case
    def my_case():
        return list(ds.NumpySlicesDataset([1, 2, 3], ["x"], shuffle=False).batch(2))

    if __name__ == "__main__":
        print([batch[0].asnumpy().tolist() for batch in my_case()])
"""
STORED_FILES = """
    import mindspore as ms
    import mscompat_shims

    mscompat_shims.apply(like="2.4.10", only=["mindrecord-hash-check"])
    ms.save_checkpoint(ms.nn.Dense(2, 2), "best.ckpt")
    rows = ms.dataset.NumpySlicesDataset([1, 2, 3], ["x"])
    rows.save("data/rows.mindrecord")
    ms.mindrecord.set_hash_mode("sha256")
    rows.save("train.mindrecord"), rows.save("val.mindrecord")
    ms.mindrecord.set_enc_key(open("key.txt").read())
    rows.save("secret.mindrecord")
"""
OUTDATED = """
    import mindspore.dataset as ds

    def load(path):
        from mindspore import ms_function
        return ds.MindDataset(path, num_shards=2, shard_id=0)
"""


def without_set_up(command):
    return " && ".join(part for part in command.split(" && ") if not NOT_OURS.match(part))


def examples_to_run():
    """By page. What an earlier page has shown is run again only if a later command may need its files."""
    seen = {Example(f"mscompat compare {OLD} {NEW} -- examples/finetune.py", 1)}  # test_first_comparison.py
    chosen = {}
    for page in PAGES:
        if page.name == "upgrade.md":  # `test_upgrade.py` follows that page
            continue
        shown = [each._replace(command=without_set_up(each.command)) for each in examples(page)]
        needed = []
        for example in reversed(shown):
            if example.command and (example not in seen or (needed and WRITES.search(example.command))):
                needed.insert(0, example)
        seen.update(shown)
        if needed:
            chosen[str(page.relative_to(CHECKOUT))] = needed
    return chosen


TO_RUN = examples_to_run()


@pytest.fixture(scope="module")
def stored_files(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("stored"))
    project.write("key.txt", "0123456789abcdef")
    (project.folder / "data").mkdir()
    assert project.run("vendor", ".").code == 0
    assert (
        project.run(project.write("write.py", STORED_FILES), program=[installed(OLD) / "bin/python"]).code
        == 0
    )
    return project.folder


def furnish(project):
    """With whatever the commands name."""
    project.write("pyproject.toml", "")
    project.write("checks/batching.py", CHECK)
    project.write("tests/test_mine.py", "def test_one(observe):\n    observe('one', 1)\n")
    project.write("src/my_project/__init__.py", OUTDATED)
    shutil.copy(EXAMPLES / "training/diverging/default_init.py", project.folder / "train.py")
    shutil.copytree(CHECKOUT / "examples", project.folder / "examples")
    (project.folder / "benchmarks").symlink_to(CHECKOUT / "benchmarks")
    (project.folder / f"spare/envs/mindspore-{OLD}-0").mkdir(parents=True)
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"


def as_run_here(command):
    command = re.sub(r'^(\d+ ){2}(\* ){3}cd "\S+"', "mkdir .venv", command)  # a line of a crontab
    command = command.replace(r"\%", "%").replace(".venv/bin/", "")
    for pattern, words in SHORTENED.items():
        if re.match(pattern, command):
            ours, dashes, theirs = command.partition(" -- ")
            command = f"{ours} {words}{dashes}{theirs}"
    # MindSpore would be installed anew for each folder that has requirements, and `train.py` needs none.
    command = re.sub(r" (-r requirements\.txt|--with mindcv\S*)", "", command)
    command = re.sub(r"(^| )nox\b", rf"\1nox --list --json -f {CHECKOUT}/noxfile.py", command)
    command = command.replace("mscompat envs", "MSCOMPAT_HOME=spare mscompat envs")
    command = command.replace("/opt/env/bin/python", str(installed(OLD) / "bin/python"))
    return command.replace("$(ls golden | grep '^[0-9]')", NEW).replace("-k my_case", "-k remainder")


def code_of_timings(project):
    """No page can say how a busy machine times two releases, so the code must follow from the verdicts."""
    pairs = json.loads((project.folder / "speed.json").read_text())["pairs"]
    verdicts = {each["verdict"] for pair in pairs for each in pair["measurements"]}
    assert verdicts and "not-run" not in verdicts
    return 1 if "regressed" in verdicts else 3 if "inconclusive" in verdicts else 0


def test_the_pages_are_found():
    assert "README.md" in TO_RUN and sum(map(len, TO_RUN.values())) > 50


@pytest.mark.matrix
@pytest.mark.parametrize("page", TO_RUN)
def test_every_command_exits_as_its_page_says(project, tmp_path, request, page):
    script = "\n".join(each.command for each in TO_RUN[page])
    furnish(project)
    if ".mindrecord" in script or ".ckpt" in script:
        shutil.copytree(request.getfixturevalue("stored_files"), project.folder, dirs_exist_ok=True)
    wrong = []
    with ExitStack() as stack:
        host = ""
        if "ssh=" in script:
            sshd = Sshd(project, tmp_path / "sshd")
            stack.callback(sshd.stop)
            host = sshd.tx()[1]
        for command, expected in TO_RUN[page]:
            typed = re.sub(r"ssh=[^'/]*?gpu\d(//python=[\w/]+)?", host, as_run_here(command))
            result = project.run(typed, program=["bash", "-c"])
            said = result.out + result.err
            if device := re.search(r"--device (GPU|Ascend)", command):
                expected, is_sound = 3, f"no {device[1]} device" in said
            else:  # `nox --list` prints "[]" if it has no such session
                is_sound = result.out.strip() not in ("", "[]") and "error: " not in result.err
            if command.startswith("mscompat speed") and is_sound:
                expected = code_of_timings(project)
            if result.code != expected or not is_sound:
                wrong.append(f"$ {command}\nexits {result.code}, and should exit {expected}\n{said[-2000:]}")
    assert not wrong, "\n\n".join(wrong)
