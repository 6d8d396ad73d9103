"""What is made of a user's command, before anything runs."""

from pathlib import Path

import pytest

from mscompat.cases.command import parse_command


@pytest.fixture
def tree(tmp_path, monkeypatch):
    for name in ("repo/pyproject.toml", "repo/tools/train.py", "repo/data/rows", "elsewhere/other.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "alias").symlink_to("repo")
    monkeypatch.chdir(tmp_path / "repo/tools")
    return tmp_path


def test_paths_into_the_project_lead_into_its_copy(tree):
    words = [
        "train.py",
        "../data",
        f"--out={tree}/repo/runs/",
        f"root={tree}/alias/data",
        "../../repo2",
        "0.1",
        "",
    ]
    command = parse_command([*words, f"{tree}/repo2"], None)
    assert command.folders == (tree / "repo",)
    moved = [
        "python",
        "train.py",
        "../data",
        "--out=/copy/runs/",
        "root=/copy/data",
        "../../repo2",
        "0.1",
        "",
    ]
    assert command.within({tree / "repo": Path("/copy")}) == [*moved, f"{tree}/repo2"]
    assert command.shared_paths() == [f"{tree}/repo2"]


def test_a_script_outside_the_project_is_copied_too(tree):
    command = parse_command(["../../elsewhere/other.py"], None)
    copies = dict(zip(command.folders, map(Path, ("/a", "/b")), strict=True))
    assert (command.folders[1], command.within(copies)) == (tree / "elsewhere", ["python", "/b/other.py"])


@pytest.mark.parametrize(
    ("typed", "words", "script"),
    [
        ("python3.9 -u -W ignore train.py -m", "python -u -W ignore train.py -m", "train.py"),
        ("-m pkg.train train.py", "python -m pkg.train train.py", None),
        ("python -Bc pass", "python -Bc pass", None),
        ("run.SH --fast", "bash run.SH --fast", "run.SH"),
        ("sh run.SH", "sh run.SH", "run.SH"),
        ("launch", "./launch", "launch"),
        ("msrun --worker_num=2 train.py", "msrun --worker_num=2 train.py", None),
    ],
)
def test_each_form_of_command(tree, typed, words, script):
    Path("run.SH").write_text("python train.py")
    Path("launch").write_text("#!/bin/sh\npython train.py")
    Path("launch").chmod(0o700)
    command = parse_command(typed.split(), None)
    assert (" ".join(command.words), command.script and command.script.name) == (words, script)


def test_a_command_is_stale_once_the_settings_that_it_names_are_edited(tree):
    def source_hash(text):
        Path("small.yaml").write_text(text, newline="")
        return parse_command(["train.py", "--config=small.yaml"], None).case(str).source_hash

    assert source_hash("lr: 1\n") == source_hash("\ufefflr: 1\r\n") != source_hash("lr: 2\n")


def test_the_home_folder_is_never_taken_for_the_project(tree, monkeypatch):
    monkeypatch.setenv("HOME", str(tree / "repo"))
    assert parse_command(["train.py"], None).folders == (tree / "repo/tools",)
    assert parse_command(["train.py"], Path("..")).folders == (tree / "repo",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2.7.0 -- train.py", "two targets and a script"),
        ("2.7.0 2.10.0", "name a command"),
        ("2.7.0 2.10.0 -- python -m", "name a command"),
        ("2.7.0 2.10.0 -- -I train.py", "under Python's -I nothing"),
        ("2.7.0 2.10.0 -- absent.py", "there is no file absent.py"),
        ("2.7.0 2.10.0 -- run.ipynb", "is not a notebook"),
        ("golden@2.7.0 2.10.0 -- train.py", "needs real MindSpore"),
        ("2.7.0 2.10.0 --replay data,inti -- train.py", "Did you mean 'init'?"),
        ("2.7.0 2.10.0 --seed -1 -- train.py", "--seed"),
        ("2.7.0 2.10.0 --steps 0 -- train.py", "--steps"),
        ("2.7.0 2.10.0 --disk nan -- train.py", "--disk takes"),
        ("2.7.0 2.10.0 --link absent -- train.py", "no absent to link"),
        ("--seed 2.7.0 2.10.0 --project sub -- train.py", "--project must be"),
    ],
)
def test_wrong_usage_is_named(project, arguments, message):
    for name in ("train.py", "run.ipynb", "sub/file"):
        project.write(name, "")
    result = project.run("trace", *arguments.split())
    assert (result.code, message in result.err) == (2, True), result.err
