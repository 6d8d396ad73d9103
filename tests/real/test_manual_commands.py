"""Run the commands of each page of the manual, in order, in a project like the one that they speak of."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import CHECKOUT, EXAMPLES, NEW, OLD, installed
from loopback_ssh import Sshd
from manual import PAGES, commands

# `test_installation.py` and `.ci/run` install the project; rsync is not ours.
NOT_RUN = ("python3 -m venv ", "rsync ")
# `test_upgrade.py` follows that page whole.
PAGES_TO_RUN = [page for page in PAGES if commands(page) and page.name != "upgrade.md"]
FEW_CASES = "--cases|--scripts|--pytest|--only|-k|--suite devices"
# Whole suites and sessions take minutes, and are run whole elsewhere.
NARROWED = {
    rf"mscompat (compare|check|record|nightly)\b(?!.* ({FEW_CASES})\b|.* -- )": "-k batching.py",
    r"mscompat coverage": "-k batching.py",
    r"mscompat (nightly|speed)": "--rounds 6",
    r"mscompat trace": "--steps 1",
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
SETTINGS = f"""
    [tool.mscompat.targets]
    production = {{ target = "{NEW}" }}
    numpy2 = {{ target = "{NEW}", pins = ["numpy>=2"] }}
"""


def furnish(project, script):
    """With whatever the commands name."""
    project.write("pyproject.toml", SETTINGS)
    project.write("checks/batching.py", CHECK)
    project.write("tests/test_mine.py", "def test_one(observe):\n    observe('one', 1)\n")
    project.write("requirements.txt", "mindcv==0.3.0\n")
    (project.folder / "benchmarks").symlink_to(CHECKOUT / "benchmarks")
    project.write("src/my_project/__init__.py", OUTDATED)
    shutil.copy(EXAMPLES / "training/mindcv_resnet.py", project.folder / "train.py")
    project.write("tests/examples/scripts/one.py", (EXAMPLES / "scripts/seeded_shuffle.py").read_text())
    if ".mindrecord" in script or ".ckpt" in script:
        project.write("key.txt", "0123456789abcdef")
        (project.folder / "data").mkdir()
        assert project.run("vendor", ".").code == 0
        writer = project.write("write.py", STORED_FILES)
        assert project.run(writer, program=[installed(OLD) / "bin/python"]).code == 0
    if parts := set(re.findall(r"\bpart(\d)", script)):
        for part in parts:
            shard = ["--shard", f"{part}/{len(parts)}", "--out", f"part{part}"]
            assert project.run("compare", OLD, NEW, "-k", "batching.py", *shard).code in (0, 1)


def as_run_here(command, sshd):
    for pattern, words in NARROWED.items():
        if re.match(pattern, command):
            own, dashes, scripts = command.partition(" -- ")
            command = f"{own} {words}{dashes}{scripts}"
    command = re.sub(r'^(\d+ ){2}(\* ){3}cd "\S+"', "mkdir .venv", command).replace(
        r"\%", "%"
    )  # as cron does
    command = re.sub(r"(^|\.venv/bin/)nox\b", f"nox --list --json -f {CHECKOUT}/noxfile.py", command)
    command = command.replace("mscompat envs remove", "MSCOMPAT_HOME=spare mscompat envs remove")
    command = command.replace("/opt/env/bin/python", str(installed(OLD) / "bin/python"))
    command = command.replace("$(ls golden | grep '^[0-9]')", NEW).replace("-k my_case", "-k remainder")
    host = f"ssh=alpha//ssh_config={sshd.config}//python={sys.executable}"
    return re.sub(r"ssh=[^'/]*?gpu\d(//python=[\w/]+)?", host, command)


@pytest.mark.matrix
@pytest.mark.parametrize("page", PAGES_TO_RUN, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_every_command_runs(project, tmp_path, page):
    shown = [each for each in commands(page) if not each.startswith(NOT_RUN)]
    furnish(project, " ".join(shown))
    project.env["PATH"] = f"{Path(sys.executable).parent}:{project.env['PATH']}"
    (project.folder / f"spare/envs/mindspore-{OLD}-0").mkdir(parents=True)
    sshd = Sshd(project, tmp_path / "sshd")
    try:
        for command in shown:
            result = project.run(as_run_here(command, sshd), program=["bash", "-c"])
            said = f"{command}\n{result.out}{result.err}"
            if "--device GPU" in command:
                assert result.code == 3 and "no GPU device" in result.out + result.err, said
            else:
                # The reference declines what it does not model, and a busy machine blurs timings.
                is_partial = result.code == 3 and ("reference@" in command or "too noisy" in result.out)
                assert (result.code in (0, 1) or is_partial) and "error: " not in result.err, said
                assert result.out.strip() not in ("", "[]"), said
    finally:
        sshd.stop()
