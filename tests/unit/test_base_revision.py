"""`--base`: the first target runs the project as of a git revision. The reference is the target."""

import pytest

from harness import NEW, git, snapshot

pytestmark = pytest.mark.slow
BOTH = (f"reference@{NEW}", f"reference@{NEW}", "--no-trials", "--no-origins", "--no-cost", "-n1")
SHOW = "import model, shared\nprint(model.NAME, shared.NAME, open('data/rows.txt').read())\n"


@pytest.fixture
def ported(project):
    """The port has moved a library, made a module into a package, and has edits that are not committed."""
    git(project.folder, "init", "-b", "main")
    project.write(".gitignore", "data\n")
    project.write(".gitattributes", "model.py export-ignore\n")
    project.write("model.py", "NAME = 'old'")
    project.write("lib/shared.py", "NAME = 'old-lib'")
    project.write("show.py", SHOW)
    project.cases("import shared\n@case\ndef name(): return shared.NAME")
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-m", "Start")
    git(project.folder, "switch", "-c", "port")
    git(project.folder, "mv", "lib", "src")
    git(project.folder, "rm", "model.py")
    project.write("added.py", "print(1)")
    git(project.folder, "add", ".")
    git(project.folder, "commit", "-m", "Port")
    project.write("model/__init__.py", "NAME = 'new'")
    project.write("src/shared.py", "NAME = 'new-lib'")
    project.write("data/rows.txt", "rows")
    tables = (
        f"[tool.mscompat.targets.{name}]\ntarget = '{BOTH[0]}'\npythonpath = ['{folder}']\n"
        for name, folder in (("old", "lib"), ("new", "src"))
    )
    project.write("pyproject.toml", "".join(tables))
    return project


def summaries(result):
    return [[each["summary"] for each in case["outcomes"]] for case in result.cases.values()]


def test_the_first_target_runs_the_revision_and_the_checkout_is_untouched(ported):
    before = snapshot(ported.folder)
    result = ported.run(
        "compare", "old", "new", *BOTH[2:], "--base", "main", "--cases", "cases", "--", "show.py"
    )
    assert summaries(result) == [
        ["'old-lib'", "'new-lib'"],
        ["printed 'old old-lib rows'", "printed 'new new-lib rows'"],
    ]
    assert [each["revision"] and each["revision"][:6] for each in result.json["targets"]] == ["main (", None]
    assert "compare old new --base main" in result.detail("$ show.py")["rerun"]
    assert (snapshot(ported.folder), ported.leftovers()) == (before, [])


def test_a_script_that_the_revision_lacks_is_not_run(ported):
    result = ported.run("compare", *BOTH, "--base", "main", "--", "added.py")
    assert (result.code, "has no added.py" in result.out) == (3, True)


def test_a_submodule_is_taken_as_of_the_revision(project):
    inner = project.folder / "vendor"
    for folder in (project.folder, inner):
        folder.mkdir(exist_ok=True)
        git(folder, "init")
    project.write("show.py", "from vendor import part")
    for name in ("old", "new"):
        project.write("vendor/part.py", f"print({name!r})")
        for folder in (inner, project.folder):
            git(folder, "add", ".")
            git(folder, "commit", "-m", name)
    result = project.run("compare", *BOTH, "--base", "HEAD~1", "--", "show.py")
    assert summaries(result) == [["printed 'old'", "printed 'new'"]]


def test_wrong_uses_are_named(ported):
    for words, why in {
        (*BOTH, "--base", "mian"): "has no revision 'mian'",
        (f"golden@{NEW}", *BOTH[1:], "--base", "main"): "a first target that runs",
        ("old", "new"): "there is no folder",
    }.items():
        result = ported.run("compare", *words, "--", "show.py")
        assert (result.code, why in result.err) == (2, True), result.err
