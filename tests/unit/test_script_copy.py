import os
import shutil

import pytest

from harness import snapshot
from mscompat.errors import UsageError
from mscompat.targets.script_copy import MAX_BYTES, ScriptCopy, survey


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


DAMAGE = {
    "rewritten at the same size": lambda copy: (copy / "data/a.txt").write_text("new"),
    "written through a link": lambda copy: (copy / "linked.txt").write_text("new"),
    "deleted": lambda copy: shutil.rmtree(copy),
    "added": lambda copy: (copy / "data/rank_0").mkdir(),
    "added above": lambda copy: (copy / "../out.txt").write_text("new"),
    "locked": lambda copy: (copy / "data").chmod(0),
    "turned into a link": lambda copy: (shutil.rmtree(copy / "data"), (copy / "data").symlink_to("/")),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_copy_is_restored_and_the_original_untouched(project, damage):
    (project.folder / "linked.txt").symlink_to(project.write("data/a.txt", "old"))
    original = snapshot(project.folder)
    copy = ScriptCopy(project.folder, [], project.tmp)
    copy.restore()
    first = contents(project.tmp)
    damage(copy.folder)
    copy.restore()
    assert contents(project.tmp) == first
    assert (copy.folder / "data/a.txt").read_text() == "old"
    assert snapshot(project.folder) == original


def test_untouched_files_are_not_copied_again(project):
    project.write("a.txt", "old")
    copy = ScriptCopy(project.folder, [], project.tmp)
    copy.restore()
    before = (copy.folder / "a.txt").stat()
    copy.restore()
    assert (copy.folder / "a.txt").stat().st_ctime_ns == before.st_ctime_ns


def test_a_large_folder_is_refused_until_it_is_linked(project):
    os.truncate(project.write("data/big.bin", ""), MAX_BYTES + 1)
    with pytest.raises(UsageError, match=r"link = \['.*/data'\]"):
        survey(project.folder, [])
    assert survey(project.folder, [str(project.folder / "data")]) == {"data": "link"}
