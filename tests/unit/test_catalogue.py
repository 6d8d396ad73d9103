"""The catalogue's entries, its version ranges, and the commands that read it."""

import re
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pytest
from packaging.version import Version

from harness import CHECKOUT
from mscompat.base.files import PACKAGE
from mscompat.base.settings import Settings
from mscompat.cases.discovery import choose_sources, discover
from mscompat.changes import LATEST, MODELLED, RECORDED, between, catalogue, known, lookup, release_of
from mscompat.features.vendor import NAME
from mscompat.judge.known_causes import stored_cause

CHANGES = catalogue().values()


def test_every_entry_is_whole():
    case_ids = [case.id for case in discover(choose_sources([], [], Settings()), modelled=True)]
    assert len(CHANGES) == len(list((PACKAGE / "changes/known").glob("[!_]*.py")))
    for change in CHANGES:
        assert lookup(change.id) is change, f"{change.id} is not named after its file in {known.__name__}"
        assert all([change.title, change.seen, change.remedy, change.api]), change.id
        assert bool(change.witnesses) != bool(change.no_witness), change.id
        assert change.evidence.measured or change.evidence.read, change.id
        assert set(change.evidence.measured) <= set(RECORDED), change.id
        assert change.undo or change.no_shim, change.id
        assert bool(change.until) == bool(change.title_when_gone), change.id
        ends = (change.last_without, change.since, change.last_with, change.until)
        boundaries = [release_of(each) for each in ends if each]
        assert boundaries == sorted(set(boundaries)), change.id
        for witness in change.witnesses:
            assert any(witness in (each, each.partition("[")[0]) for each in case_ids), witness
        for symptom in change.symptoms:
            assert not re.search(symptom, "TypeError: AttributeError: RuntimeError: ValueError: x"), symptom


def test_no_entry_is_still_a_draft():
    assert [
        path.name for path in (PACKAGE / "changes/known").glob("*.py") if "TODO" in path.read_text()
    ] == []


def test_the_scaffold_writes_a_draft_that_loads_and_replaces_nothing(tmp_path):
    def scaffold(change_id):
        command = [sys.executable, CHECKOUT / "tools/new_change.py", change_id, "--folder", tmp_path]
        return subprocess.run(command, capture_output=True).returncode

    assert [scaffold(each) for each in ("my-change", "my-change", "My_Change", "../up")] == [0, 2, 2, 2]
    (draft,) = tmp_path.iterdir()
    names = {"__name__": f"{known.__name__}.{draft.stem}", "__package__": known.__name__}
    exec(draft.read_text(), names)
    change = names["CHANGE"]
    assert (draft.name, change.id, change.is_in(LATEST)) == ("my_change.py", "my-change", True)
    assert (change.declared, "TODO" in change.title) == (None, True)


def test_the_table_of_releases_is_in_order():
    assert list(MODELLED) == sorted(MODELLED, key=Version)


def test_only_the_catalogue_knows_where_a_release_begins():
    comparison = re.compile(r"""[<>]=? *\(?["']?2\.\d+\.\d|Version\(["']2|__version__ *[<>=!.]""")
    paths = [PACKAGE / "shims.py", *PACKAGE.glob("reference/**/*.py"), *PACKAGE.glob("changes/*/*.py")]
    assert len(paths) > len(CHANGES)
    assert comparison.search('if ms.__version__ >= "2.5.0":')
    assert [path.name for path in paths if comparison.search(path.read_text())] == []


@pytest.mark.parametrize(
    ("version", "has_hash_check", "has_batch_sampler"),
    [
        ("2.2.14", False, False),
        ("2.2.14.post1", False, False),
        ("2.3.0rc1", True, False),
        ("2.4.2", True, False),
        ("2.4.10", True, False),
        ("2.4.10.post3+vendor.1", True, False),
        ("2.5.0.dev20250119", False, True),
        ("2.5.0rc1", False, True),
        ("2.5", False, True),
        ("v2.5.0+cpu", False, True),
        ("2.10.0", False, True),
    ],
)
def test_builds_fall_on_their_releases_side(version, has_hash_check, has_batch_sampler):
    assert lookup("mindrecord-hash-check").is_in(version) is has_hash_check
    assert lookup("batch-sampler").is_in(version) is has_batch_sampler


def test_a_boundary_that_is_not_known_is_never_taken_for_one_that_is():
    change = lookup("numpy-rows-share-source")
    assert [change.is_in(each) for each in ("2.0.0", "2.2.14", "2.5.0")] == [False, None, True]
    certain = {pair: change.crossing(*pair).is_certain for pair in pairwise(("2.0.0", "2.1", "2.2", "2.5.0"))}
    assert set(certain.values()) == {False}
    assert change.crossing("2.0.0", "2.5.0").is_certain
    ending = lookup("flops-collector-variable")
    assert [ending.is_in(each) for each in ("2.4.1", "2.4.10", "2.5.0")] == [True, None, False]
    assert ending.crossing("2.4.10", "2.5.0")[1:] == (False, False)
    assert between("2.2.14", "2.2.14.post1") == []


@pytest.mark.slow
def test_every_difference_between_goldens_is_explained_and_every_measured_change_is_seen(project):
    result = project.run("compare", *(f"golden@{release}" for release in RECORDED))
    seen = set()
    for case in result.json["cases"]:
        for step, verdict, detail in zip(pairwise(RECORDED), case["verdicts"], case["details"], strict=True):
            assert (verdict == "same") == (detail.get("grounds") != "witness"), (case["id"], step)
            seen |= {(change, step) for change in detail.get("changes", [])}
    expected = {
        (change.id, step)
        for step in pairwise(RECORDED)
        for change, _, _ in between(*step)
        if change.evidence.measured and not all(each.startswith("modelled/") for each in change.witnesses)
    }
    assert expected and expected <= seen
    assert "unexplained" not in result.out


@pytest.mark.matrix
def test_a_change_that_came_and_went_leaves_nothing_unexplained_across_all_releases(project):
    result = project.run("compare", f"golden@{RECORDED[0]}", f"golden@{LATEST}")
    assert result.json["counts"]["broke"] and "unexplained" not in result.out


@pytest.mark.slow
def test_changes_lists_what_lies_between_in_either_direction(project):
    up = project.run("changes", "2.4.10", "2.5.0.dev20250119")
    met = {each["id"]: each for each in up.json["changes"]}
    assert (up.code, met["mindrecord-hash-check"]["kind"], met["batch-sampler"]["kind"]) == (
        0,
        "silent",
        "added",
    )
    assert (met["mindrecord-hash-check"]["direction"], met["text-dataset-docs"]["kind"]) == ("goes", "docs")
    assert "hash check is removed" in up.out
    assert "map-column-order" not in met
    down = {each["id"]: each for each in project.run("changes", "2.5.0", "2.4.10").json["changes"]}
    assert (down["batch-sampler"]["kind"], down["batch-sampler"]["direction"]) == ("breaking", "goes")
    whole = {each["id"]: each["direction"] for each in project.run("changes").json["changes"]}
    crossed = {change.id for change in CHANGES if not change.is_standing}
    assert (whole.keys(), whole["mindrecord-hash-check"]) == (crossed, "passes")


def test_changes_does_not_vouch_for_releases_beyond_the_catalogue(project):
    result = project.run("changes", LATEST, "3.1")
    assert (result.json["changes"], "what differs in 3.1 is not known" in result.out) == ([], True)


def test_explain_takes_an_id_as_people_type_it(project):
    result = project.run("explain", " Map_Column_Order")
    assert (result.code, result.json["change"]["since"], result.json["change"]["shims"]) == (
        0,
        "2.7.1",
        ["undo"],
    )
    assert all(part in result.out for part in ("measured on 2.7.0, 2.7.1", "project", "column_order_none"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change_id", "declared", "words"),
    [
        ("cell-dict", True, "declared; only in the Chinese notes of 2.2.0"),
        ("embedding-cache-removed", False, "not declared; the notes of 2.7.1 were read"),
        ("mish-overflows", None, "not checked; no notes of 2.4.10 were found"),
    ],
)
def test_explain_says_what_is_known_of_the_release_notes(project, change_id, declared, words):
    result = project.run("explain", change_id)
    assert (result.json["change"]["declared"], f"release notes  {words}" in result.out) == (declared, True)


def test_not_declared_needs_the_notes_that_were_read():
    with pytest.raises(ValueError, match="needs `notes_read`"):
        replace(lookup("mish-overflows"), declared=False)


def test_a_stored_result_may_name_a_change_that_was_split_since():
    cause = stored_cause("more-pipelines-saved", "2.0.0", "2.10.0")
    assert cause.title.endswith("split: save-takes-more-types, serialize-callable-objects")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("changes", "2.7.0", "latest"), "'latest' is not a release"),
        (("explain", "map-colum-order"), "map-column-order"),
        (("explain", "more-layers"), "split into several changes. Give one of these: cell-dict, "),
        (("explain", "../model"), "no change has the id"),
        (("vendor", "notes.txt"), "not a folder"),
    ],
)
def test_wrong_usage_is_named(project, arguments, message):
    project.write("notes.txt", "mine")
    result = project.run(*arguments)
    assert (result.code, message in result.err) == (2, True)


@pytest.mark.slow
def test_vendored_shims_stand_alone_and_an_edited_copy_is_kept(project):
    assert project.run("vendor", "app/third_party").code == 0
    package = project.folder / "app/third_party" / NAME
    program = (
        "import sys; sys.modules['mscompat'] = None\n"
        f"from app.third_party.{NAME} import catalogue; print(len(catalogue()))"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=project.folder, capture_output=True, text=True)
    assert done.stdout.strip() == str(len(CHANGES)), done.stderr

    entry = package / "changes/known/batch_sampler.py"
    entry.write_bytes(entry.read_bytes().replace(b"\n", b"\r\n"))
    assert project.run("vendor", "app/third_party").code == 0
    entry.write_text("mine = 1\n")
    refused = project.run("vendor", "app/third_party")
    assert (refused.code, "batch_sampler.py" in refused.err, entry.read_text()) == (2, True, "mine = 1\n")
    assert project.run("vendor", "app/third_party", "--force").code == 0
    assert ("CHANGE" in entry.read_text(), list(package.parent.iterdir())) == (True, [package])


def test_an_ignore_comment_may_name_a_change_that_was_split_since(project):
    code = "from mindspore import nn\nnn.CellDict()  # mscompat: ignore[more-layers]\nnn.Linear(1, 1)\n"
    project.write("net.py", code)
    result = project.run("scan", "net.py", "--from", "2.10.0", "--to", "2.0.0").json
    assert (result["silenced"], [each["change"] for each in result["findings"]]) == (1, ["nn-linear"])
