"""The release notes under reports/, and what writes them. `real/test_note_examples.py` runs the examples."""

import ast
import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from harness import CHECKOUT
from mscompat.base.errors import SetupError
from mscompat.cases.case_file import read_cases
from mscompat.cases.hashing import Neighbours
from mscompat.changes import catalogue, lookup
from mscompat.features.publish.contrast import contrasts
from mscompat.features.publish.excerpt import Trim, excerpt
from mscompat.features.publish.notes import Notes, fenced, prose, table
from mscompat.features.publish.steps import ChangeEvent, Step, steps
from mscompat.judge.arrays import Tolerance
from mscompat.records.observation import Returned
from mscompat.records.results import Verdict

REPORTS = CHECKOUT / "reports"
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def entries():
    """Of each entry: its document, its anchor and its text."""
    for page in REPORTS.glob("*-to-*.md"):
        _, *parts = re.split(r'<a id="(.*?)"></a>', page.read_text())
        yield from ((page.name, anchor, text) for anchor, text in zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.slow
def test_the_notes_are_up_to_date(project):
    project.write("pyproject.toml", "[tool.mscompat]\nrtol = 1e9\n")  # the user's settings have no say
    result = project.run("notes", REPORTS, "--check")
    assert result.code == 0, f"run `mscompat notes reports`\n{result.out}{result.err}"


def test_each_change_is_told_once_and_in_its_step():
    told = Counter(anchor for _, anchor, _ in entries())
    gone = [f"{change.id}-gone" for change in catalogue().values() if change.until]
    assert told == Counter([*(change.id for change in catalogue().values() if not change.is_standing), *gone])
    pages = {anchor: page for page, anchor, _ in entries()}
    expected = {
        "dense-default-init": "2.0.0-to-2.2.14.md",
        "predict-input-check": "2.2.14-to-2.4.10.md",
        "mindrecord-hash-check": "2.2.14-to-2.4.10.md",
        "mindrecord-hash-check-gone": "2.4.10-to-2.5.0.md",
        "batchnorm-unbiased-variance": "2.0.0-to-2.5.0-undated.md",
        "flops-collector-variable-gone": "2.0.0-to-2.5.0-undated.md",
        "map-column-order": "2.7.0-to-2.7.1.md",
    }
    assert {anchor: pages[anchor] for anchor in expected} == expected


def test_a_modelled_result_is_never_shown_as_measured():
    for _, anchor, text in entries():
        change = lookup(anchor.removesuffix("-gone"))
        has_results, is_measured = "```diff" in text, bool(change.evidence.measured)
        assert has_results == (change.kind != "docs" and not change.no_witness), anchor
        assert ("There is no example: " in text) == bool(change.no_witness), anchor
        assert ("**Evidence:** Measured on" in text) == is_measured, anchor
        assert ("(modelled)" in text) == (has_results and not is_measured), anchor


def test_silent_changes_come_first_and_links_lead_somewhere():
    assert "\n## Silent changes\n" in (REPORTS / "2.7.0-to-2.7.1.md").read_text()
    anchors = {f"{page}#{anchor}" for page, anchor, _ in entries()}
    for page in [REPORTS / "README.md", *REPORTS.glob("*-to-*.md")]:
        text = page.read_text()
        sections = re.findall(r"^## (.*)", text, re.MULTILINE)
        assert "Silent changes" not in sections[2:], page.name
        for file, anchor in re.findall(r'<a href="([^"#]*)(#[^"]*)?"', MARKDOWN.render(text)):
            assert (file or page.name) + anchor in anchors if anchor else (REPORTS / file).is_file()


def test_examples_need_nothing_of_mscompat():
    programs = [
        code for *_, text in entries() for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    ]
    nodes = (node for code in programs for node in ast.walk(ast.parse(code)))
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert ("mindspore" in modules, [each for each in modules if each.startswith("mscompat")]) == (True, [])


@pytest.mark.parametrize(
    ("last_without", "since", "places"),
    [
        (None, "2.3.0", ["2.2.14"]),
        ("2.0.0", "2.2.14", ["2.0.0"]),
        ("2.2.14", "2.4.0", ["2.2.14"]),
        ("2.1.1", "2.3.0", []),
        ("2.4.0", "2.5.0", []),
        (None, "2.7.1", ["2.7.0"]),
    ],
)
def test_a_change_is_put_in_a_step_only_if_all_of_its_range_is(last_without, since, places):
    event = ChangeEvent(replace(lookup("map-column-order"), last_without=last_without, since=since), True)
    assert [s.start for s in steps() if not s.is_undated and event.falls_in(s.start, s.end)] == places


def test_a_difference_that_no_entry_accounts_for_stops_the_notes():
    witnesses = SimpleNamespace(verdicts=lambda before, after: {"new.py::case": Verdict.CHANGED})
    with pytest.raises(SetupError, match=r"new\.py::case differs from 2\.9\.0 to 2\.10\.0"):
        Notes(steps(), witnesses).document(Step("2.9.0", "2.10.0", ()))


def test_a_row_of_a_table_becomes_a_program_of_its_own(project):
    project.write("cases/helping.py", "def unused():\n    pass\n\ndef tally(n):\n    return {'n': n}\n")
    path = project.cases("""
        import os
        import itertools
        from helping import tally, unused

        ROWS = {"from one": lambda: itertools.count(1), "other": lambda: unused()}

        @case(each=ROWS, env={"LEVEL": "a b"})
        def counting(make):
            numbers = make()
            skipped = next(numbers)
            spare = [os.sep]
            return {"spare": spare, "first": next(numbers), "second": next(numbers), "last": tally(skipped)}
    """)
    case, _ = read_cases(path, Neighbours(path.parent))
    keys = frozenset({"spare", "first", "second", "last"})
    program, names = excerpt(case, [Trim(keys, frozenset({"second"}))]), {}
    assert program.setup == "import itertools"
    assert program.code.splitlines() == [
        "# Run with LEVEL='a b'",
        "numbers = itertools.count(1)",
        "skipped = next(numbers)",
        'result = {"first": next(numbers), "second": next(numbers)}',
    ]
    whole = excerpt(case, [])
    exec(f"{whole.setup}\n{whole.code}", names)
    assert (names["result"]["last"], "unused" in names) == ({"n": 1}, False)


def test_a_long_result_is_cut_to_where_it_differs():
    def result(odd_one):
        numbers = [*map(float, range(57)), odd_one, 58.0, 59.0]
        array = {"type": "Tensor", "dtype": "Float32", "shape": [6, 10], "values": numbers}
        return Returned({"type": "dict", "items": {"same": "x" * 200, "weights": [array]}})

    (found,) = contrasts(result(57.0), result("nan"), Tolerance(0, 0))
    assert found.expression == 'result["weights"][0].flatten()[54:60]'
    assert (found.after, found.size) == ("[54.0, 55.0, 56.0, nan, 58.0, 59.0]", "1 of 60 values differ")


@pytest.mark.parametrize(
    "text",
    [
        "<b>x</b> &amp; *y* _z_ __w__",
        "[a](b) ![c](d) ~~e~~ \\*",
        "# not a heading",
        "1. no list",
        "- a | b",
        "a`b",
    ],
)
def test_text_stays_text(text):
    def shown(markdown):
        inline = [token for token in MARKDOWN.parse(markdown) if token.type == "inline"][-1]
        assert {child.type for child in inline.children} == {"text"}
        return "".join(child.content for child in inline.children)

    assert shown(prose(text)) == shown(table(["cell"], [[prose(text)]])) == text
    assert [token.content for token in MARKDOWN.parse(fenced("", f"```\n{text}"))] == [f"```\n{text}\n"]
