"""What goldens and `accept` entries keep of a capture, and what those of a release still vouch for."""

import shutil

import pytest

from harness import EXAMPLES, NEW, OLD
from programs import TENSORS, program
from published import SAMPLES


@pytest.mark.matrix
def test_a_commands_golden_holds_its_values_and_files_and_no_noise(project):
    text = """
        import time
        rate = float(open("rate.txt").read())
        nn.ReLU()(ms.Tensor([rate]))
        np.save("a.npy", [float(open("saved.txt").read())])
        print("at", time.time())
    """
    program(project, "train.py", TENSORS, text)
    project.write("rate.txt", "0.1")
    project.write("saved.txt", "0.1")
    command = ["--no-trials", "--", "train.py", "--out=../x", "a::b"]
    assert project.run("record", NEW, "--this-machine", *command).code == 0
    assert "at <noise>" in (project.folder / "golden/observations/commands.json").read_text()
    same = project.run("check", NEW, *command).json["cases"][0]
    assert (same["verdicts"], same["observed"]) == (["same"], {"values": 1, "files": 1, "lines": 1})
    project.write("rate.txt", "0.2")
    project.write("saved.txt", "0.2")
    (detail,) = project.run("check", NEW, *command).json["cases"][0]["details"]
    assert [each["place"].split(",")[0] for each in detail["differences"]] == ["ReLU output", "a.npy"]


def test_a_released_golden_holds_and_says_what_it_does_not_vouch_for(project):
    shutil.copytree(SAMPLES / "project/scripts", project.folder / "scripts")
    result = project.run("check", NEW, "--scripts", "scripts", "--golden", SAMPLES / "38b8b55/golden")
    (case,) = (case for name, case in result.cases.items() if "::" not in name)
    assert (result.code, case["observed"]) == (0, {"values": 0, "files": 0, "lines": 2})
    assert "the golden holds no values" in result.out


def test_a_released_accept_entry_still_holds(project):
    shutil.copy(EXAMPLES / "upgrade/names.py", project.folder)
    entry = {"case": "names.py", "difference": "8baa215a:65fe4421", "versions": f"=={NEW}", "reason": "fine"}
    project.write(
        "pyproject.toml", "[[tool.mscompat.accept]]\n" + "\n".join(f"{k} = {v!r}" for k, v in entry.items())
    )
    result = project.run("compare", OLD, NEW, "--no-origins", "--scripts", "names.py", "--no-trials")
    assert (result.code, result.detail("names.py")["accepted"]) == (0, "fine")


@pytest.mark.matrix
def test_an_accept_entry_outlasts_noise_and_covers_nothing_else(project):
    text = "import time\nprint(time.time(), NEW)\nopen('a.txt', 'w').write(open('b.txt').read() * NEW)"
    program(project, "a.py", text)
    project.write("b.txt", "1")
    command = ["compare", OLD, NEW, "--no-origins", "--no-trials", "--", "a.py"]
    lines = project.run(*command).out.splitlines()
    entry = "\n".join(lines[lines.index("  [[tool.mscompat.accept]]") :][:5])
    project.write("pyproject.toml", entry.replace('reason = ""', 'reason = "fine"'))
    assert project.run(*command).code == 0
    project.write("b.txt", "2")
    assert project.run(*command).code == 1
