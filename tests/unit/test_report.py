"""`report` on any mix of stored results, and the Markdown and JUnit XML that `--out` writes."""

import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import stored_results as made
from mscompat.base.errors import UsageError
from mscompat.cli import app
from mscompat.records.results import HostInfo, conclude
from mscompat.report.markdown import code, prose
from mscompat.report.terminal import visible
from stored_results import case, save

GITHUB = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
DECISIONS = {0: "safe", 1: "unsafe", 3: "incomplete", 130: "incomplete"}
SAME = case("a.py::steady", "same")


@pytest.fixture
def here(project, monkeypatch):
    """Runs a command line in this process, as starting Python would take most of the time."""
    monkeypatch.chdir(project.folder)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def written(project, name):
    return (project.folder / "out" / name).read_text()


def junit(project):
    """Each test's class and name, with its failure, error or skip."""
    suites = JUnitXml.fromfile(str(project.folder / "out/junit.xml"))
    return {(test.classname, test.name): test.result for suite in suites for test in suite}


def decisions(project):
    """What the page, the Markdown and a CI server say."""
    kinds = {type(each).__name__ for results in junit(project).values() for each in results}
    return [
        re.search(r'data-decision="(\w+)"', written(project, "report.html"))[1],
        re.search(r"mscompat: (\w+)", written(project, "summary.md"))[1].lower(),
        "unsafe" if "Failure" in kinds else "incomplete" if "Error" in kinds else "safe",
    ]


def edited(result, **fields):
    for name, value in fields.items():
        setattr(result, name, value)
    return result


def stale():
    return made.run(edited(case("a.py::steady", "same"), stale=["the entry is stale"]))


def with_a_lost_host():
    return conclude(made.targets(), [SAME], False, [HostInfo("gpu1", "ssh", error="no route")])


CLEAN = [made.run(SAME), made.night(), made.trace(), made.files(), made.speed(), made.scan(), made.api_diff()]
MIXES = {
    "all clean": (CLEAN, 0),
    "accepted": ([made.run(case("a", "changed", accepted="fine"), case("b", "fixed", accepted="new"))], 0),
    "fixed": ([made.run(SAME, case("b", "fixed"))], 3),
    "a scan's silent change": ([made.scan("changes")], 0),
    "only an added name": ([edited(made.api_diff(), compared=0)], 0),
    "a partial scan": ([edited(made.scan(), partial=True)], 0),
    "changed": ([*CLEAN, made.run(case("a", "changed"), device="GPU")], 1),
    "flaky": ([made.run(SAME, case("a", "flaky"))], 1),
    "stale": ([stale()], 1),
    "a bad night": ([made.night("broke"), made.night(day=21)], 1),
    "diverges": ([made.run(SAME), made.trace("diverges")], 1),
    "a file": ([made.files("changed")], 1),
    "slower": ([made.speed("regressed")], 1),
    "a line breaks": ([made.scan("breaks"), made.trace("unseeded")], 1),
    "a name is gone": ([made.api_diff("removed")], 1),
    "not run": ([*CLEAN, made.run(case("a", "not-run"), device="GPU")], 3),
    "untested": ([made.run(SAME, case("a", "untested"))], 3),
    "no case": ([made.run()], 3),
    "no file scanned": ([made.scan(files=0)], 3),
    "no target in the night": ([edited(made.night(), targets=[])], 3),
    "a lost host": ([with_a_lost_host()], 3),
    "unseeded": ([made.trace("unseeded")], 3),
    "noisy timing": ([made.speed("inconclusive")], 3),
    "interrupted": ([made.run(SAME, interrupted=True), made.trace()], 130),
    "interrupted, and a difference": ([made.run(SAME, interrupted=True), made.files("broke")], 1),
    "an exit code made better": ([edited(made.trace("diverges"), exit_code=0)], 1),
    "findings taken out": ([edited(made.api_diff("removed"), findings=[])], 1),
}


@pytest.mark.parametrize(("results", "exit_code"), MIXES.values(), ids=MIXES)
def test_every_format_gives_the_decision_of_the_exit_code(project, here, results, exit_code):
    assert here("report", *save(project, *results), "--out", "out").exit_code == exit_code
    assert decisions(project) == [DECISIONS[exit_code]] * 3


@pytest.mark.slow
def test_a_report_of_reports_is_the_same_report(project):
    names = save(project, *made.everything("é"))
    first = project.run("report", *names, "--out", "out", "--json", project.json_file)
    assert (first.code, first.json["decision"], len(first.json["traces"])) == (1, "unsafe", 1)
    assert first.out.splitlines()[-1].startswith("Unsafe. ") and "out/report.html" in first.err
    before = {path.name: path.read_bytes() for path in (project.folder / "out").iterdir()}
    assert before.keys() == {"result.json", "summary.txt", "report.html", "summary.md", "junit.xml"}
    (project.folder / "windows").write_text(written(project, "result.json"), "utf-8-sig", newline="\r\n")
    assert project.run("report", "windows", names[0], "--out", "again").code == 1
    assert {path.name: path.read_bytes() for path in (project.folder / "again").iterdir()} == before


@pytest.mark.slow
def test_shards_of_several_runs_are_merged_and_no_shard_is_called_safe(project, here):
    suite = [
        "--only",
        "dataset/batching.py::remainder[kept]",
        "--only",
        "dataset/batching.py::remainder[dropped]",
    ]
    names = []
    for old in ("2.7.0", "2.9.0"):
        for shard in "123":
            names.append(f"{old}-{shard}")
            run = ("compare", f"golden@{old}", "golden@2.10.0", *suite, "--shard", f"{shard}/3")
            assert here(*run, "--json", names[-1], "--out", "out").exit_code == 0
            assert decisions(project) == ["incomplete", "incomplete", "safe"]  # its CI job stays green
    page_of_a_shard, others = written(project, "report.html"), save(project, made.trace())
    assert here("report", *reversed(names), *others, "--out", "out").exit_code == 0
    assert [len(run["cases"]) for run in json.loads(written(project, "result.json"))["runs"]] == [2, 2]
    assert "for this shard alone" in page_of_a_shard
    subset = here("report", *names[:4], names[5], *others, "--json", "subset")
    ranges = json.loads((project.folder / "subset").read_text())["ranges"]
    assert (subset.exit_code, ranges) == (3, {"2.7.0 → 2.10.0": "safe", "2.9.0 → 2.10.0": "incomplete"})


def test_modelled_or_recorded_evidence_is_never_called_measured(project, here):
    for evidence, headline in {
        "modelled": "Safe, on modelled evidence",
        "recorded": "Nothing was run",
    }.items():
        here("report", *save(project, made.run(SAME, evidence=evidence)), "--out", "out")
        page = written(project, "report.html").partition("<body>")[2]
        assert headline in written(project, "summary.md") and headline in re.sub("<.*?>", "", page)
        for text in (page, written(project, "summary.md"), written(project, "junit.xml")):
            assert evidence in text and not re.search(r"\bmeasured", text, re.IGNORECASE)


def test_causes_come_from_the_result_or_else_from_the_catalogue(project, here):
    described = case(
        "a", "changed", changes=["gone"], causes=[made.Cause("gone", "It went", remedy="Stay put")]
    )
    old = [case("b", "changed", changes=[made.CHANGE]), case("c", "changed", changes=["since-dropped"])]
    trace, files = made.trace("diverges"), made.files("broke")
    trace.first_divergence.changes = files.files[0].readers[1].changes = ["since-dropped"]
    assert (
        here("report", *save(project, made.run(described, *old), trace, files), "--out", "out").exit_code == 1
    )
    for name in ("report.html", "summary.md", "junit.xml"):
        assert all(
            words in written(project, name) for words in ("Stay put", "Iterators give", "since-dropped")
        )


@pytest.mark.parametrize(
    ("result", "why"),
    [
        (edited(made.trace(), targets=[]), "two targets"),
        (edited(made.speed(), pairs=[]), "each pair of targets"),
        (edited(made.files(), targets=[]), "not one of its targets"),
        (edited(made.night(), exit_code=7), "not an exit code"),
        (edited(made.api_diff(), format=2), "has format 2"),
        ({"format": 1, "decision": "safe", "exit_code": 0, "runs": []}, "it is empty"),
        ({"format": 1, "target": {}, "checks": []}, "nor of `nightly`"),
        ([], "Expected `object`"),
    ],
    ids=range(8),
)
def test_other_files_are_refused_and_nothing_is_written(project, here, result, why):
    with pytest.raises(UsageError, match=why):
        here("report", *save(project, made.run(SAME), result), "--out", "out")
    assert not (project.folder / "out").exists()


def test_only_a_verdict_gets_a_report(project, here):
    here("changes", "2.7.0", "2.8.0", "--out", "out")
    assert {path.name for path in (project.folder / "out").iterdir()} == {"result.json", "summary.txt"}
    with pytest.raises(UsageError, match="would overwrite"):
        here("report", *save(project, made.trace()), "--out", "out", "--json", "out/report.html")


def test_junit_keeps_text_as_text_and_tests_apart(project, here):
    text = '<b a="1">]]>&\x00\x1b[2J\ufffe\n'
    results = [*made.everything(text), made.night("broke", day=21), made.night("broke", day=22)]
    here("report", *save(project, *results), "--out", "out")
    tests, suites = junit(project), JUnitXml.fromfile(str(project.folder / "out/junit.xml"))
    assert len(tests) == suites.tests == sum(suite.tests for suite in suites)
    for suite in suites:
        kinds = [type(each).__name__ for test in suite for each in test.result]
        assert [suite.failures, suite.errors, suite.skipped] == list(
            map(kinds.count, ["Failure", "Error", "Skipped"])
        )
    (failure,) = next(found for (_, name), found in tests.items() if name.startswith(f"row[{visible(text)}]"))
    assert failure.type == "changed"
    assert all(
        f"{label}{visible(text)}" in failure.text for label in (": old", ": new", "What to do: remedy")
    )


def rendered(markdown):
    """The kinds of token in it, and its text outside code and in all."""
    blocks = GITHUB.parse(markdown)
    inline = [token for block in blocks for token in block.children or ()]
    html = {each.content.strip() for each in blocks if each.type == "html_block"}
    plain = "".join(each.content for each in inline if each.type == "text")
    return {each.type for each in (*blocks, *inline)} | html, plain, "".join(each.content for each in inline)


def test_markdown_keeps_text_as_text(project, here):
    text = " <img src=x> ``[a](b) *c* | @all #12 https://x.invalid :tada:\n\n# h </details>"
    here("report", *save(project, *made.everything("")), "--out", "out")
    usual = rendered(written(project, "summary.md"))[0]
    here("report", *save(project, *made.everything(text)), "--out", "out")
    kinds, plain, whole = rendered(written(project, "summary.md"))
    assert kinds == usual and f"mine.py::row[{visible(text)}]" in whole
    assert not re.search("@all|#12|https:|:tada:", plain)


@given(st.lists(st.sampled_from([*"`\\*_<>[]()!&#|~-+=1. \n\ta@é", "://", "&lt;"]), min_size=1).map("".join))
@example("`a`@b")
@example("1. _a_")
def test_any_text_comes_through_markdown(text):
    assert rendered(code(text))[2] == visible(text)
    kinds, _, whole = rendered(prose(text))
    assert kinds <= {"paragraph_open", "paragraph_close", "inline", "text", "code_inline"}
    assert re.sub("[` ]", "", whole) == re.sub("[` ]", "", visible(text))


def test_markdown_fits_a_comment_and_says_when_it_is_cut(project, here):
    text = "界" * 3000
    cases = [
        case(f"{verdict}{at}{text}", verdict, text, causes=[made.Cause(f"c{at % 9}", text, remedy=text)])
        for verdict in ("changed", "broke", "flaky")
        for at in range(20)
    ]
    here("report", *save(project, made.run(*cases)), "--out", "out")
    summary = written(project, "summary.md")
    assert len(summary.encode()) <= 60_000 and "cut short" in summary
    assert summary.count("<details>") == summary.count("</details>") > 0
