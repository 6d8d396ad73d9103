"""Origins in the terminal and in each file of a report, and the tree of layers."""

import html
import re
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

import stored_results as made
from harness import CHECKOUT
from mscompat.cases.hashing import digest
from mscompat.cli import app
from mscompat.features.nightly.result import NightFinding, Trend
from mscompat.features.output import report_of
from mscompat.records.results import Layer, ShardInfo
from mscompat.report import page as rendering
from mscompat.report.layer_tree import Fold, trees_of
from mscompat.report.origins import gist_of, headline_of, origin_lines
from stored_results import case, origin, save

HEADLINE = "layer body.1.act (Act), operator ops.clamp, forward pass"
FILES = ("summary.txt", "summary.md", "junit.xml", "report.html")


@pytest.fixture
def reported(project, monkeypatch):
    """Gives each file that `report` writes for these results or paths."""
    monkeypatch.chdir(project.folder)

    def report(*results, paths=()):
        arguments = ["report", *save(project, *results), *map(str, paths), "--out", "out"]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return {name: (project.folder / "out" / name).read_text() for name in FILES}

    return report


def located(*origins, name="train.py", verdict="changed"):
    return case(name, verdict, origins=[*origins] or [origin()], layers=made.layers(), grounds="unexplained")


def compared():
    return [made.run(located())]


def sharded():
    cases = [case("steady.py", "same"), located()]
    parts = [made.run(each) for each in cases]
    for index, part in enumerate(parts, 1):
        part.shard = ShardInfo(index, 2, 2, {"selection": digest(each.id for each in cases)})
    return parts


def traced():
    trace = made.trace("diverges")
    found = trace.first_divergence
    found.origins, found.layers, found.changes = [origin()], made.layers(), []
    return [trace]


def at_night(trend=Trend.NEW):
    night = made.night("changed")
    (finding,) = night.targets[0].findings
    finding.case, finding.trend = located(), trend
    return [night]


def still_failing():
    return at_night(Trend.STILL_FAILING)


def lines_of(*origins):
    return [" ".join(each.plain.split()) for each in origin_lines(origins)]


@pytest.mark.parametrize("make", [compared, sharded, traced, at_night, still_failing])
def test_every_format_names_the_layer_and_shows_the_line(reported, make):
    files = reported(*make())
    for name, text in files.items():
        for words in (HEADLINE, "model.py:31", "return ops.clamp(x, 0, 6)"):
            assert words in html.unescape(text), name
    assert 'title="body.2.conv"' in files["report.html"]


@pytest.mark.parametrize("make", [compared, traced])
def test_a_difference_with_an_origin_is_not_called_unexplained(reported, make):
    files = reported(*make())
    for name in ("summary.txt", "summary.md", "report.html"):
        assert "no catalogued change is confirmed" in files[name]
        assert not re.search("unexplained|explains these|0 of 1", files[name])


def test_a_difference_without_an_origin_is_still_unexplained(reported):
    text = reported(made.run(located(), case("other.py", "changed", grounds="unexplained")))["summary.txt"]
    assert text.count("unexplained") == 1 and "The origin was found for 1 of 2 differences." in text


def test_a_night_keeps_failures_apart_that_have_other_origins_or_says_why_it_has_none(reported):
    night = made.night("changed")
    (finding,) = night.targets[0].findings
    cases = [located(), located(origin("head")), case("c.py", "changed", notes=["goldens hold no layers"])]
    night.targets[0].findings = [
        NightFinding(f"case{at}", Trend.NEW, "changed", "alike", finding.since, case=each)
        for at, each in enumerate(cases)
    ]
    text = reported(night)["summary.txt"]
    assert HEADLINE in text and "layer head" in text and "goldens hold no layers" in text


@pytest.mark.parametrize("name", ["compare", "trace", "nightly", "report"])
def test_results_of_the_last_release_open_with_no_origin(reported, name):
    files = reported(paths=[CHECKOUT / "tests/samples/38b8b55" / f"{name}.json"])
    assert "data-decision" in files["report.html"] and 'class="origins"' not in files["report.html"]
    assert "origin:" not in files["summary.txt"] + files["junit.xml"]


@pytest.mark.parametrize(
    ("fields", "headline"),
    [
        ({"cell": "", "type": "Net", "pass_": "backward"}, "network Net, backward pass"),
        ({"cell": None, "type": "<module>"}, "outside any layer, forward pass"),
        ({"cell": None, "type": "loss_of"}, "outside any layer, in loss_of, forward pass"),
        ({"cell": None, "type": "map", "kind": "data"}, "dataset stage map"),
        ({"kind": "weights"}, "layer a (Act), its weights"),
        ({"kind": "error"}, "layer a (Act), fails in the forward pass"),
        ({"kind": "compiled"}, "layer a (Act), forward pass, only when compiled"),
        ({"kind": "outside"}, "layer a (Act), an input that MindSpore did not compute"),
        ({"kind": "cost"}, "layer a (Act), cost of the forward pass"),
    ],
)
def test_each_kind_has_its_own_words(fields, headline):
    assert headline_of(origin(**{"cell": "a", "operator": None} | fields)) == headline


def test_origins_of_one_class_are_one_group_and_can_be_told_apart():
    alike = [origin("a"), origin("b"), origin("a", line=40), origin("a", network="Teacher")]
    alike.append(origin("a", stream="rank 1"))
    lines = lines_of(*alike, origin("c", pass_="backward"))
    assert sum(each.startswith("origin:") for each in lines) == 2
    assert "also in b, a at model.py:40, a in Teacher, a in rank 1" in lines
    assert gist_of([*alike, origin(None)]) == (
        "origin: 3 layers (Act), operator ops.clamp, forward pass; and 1 more origin"
    )


def test_each_cost_of_a_group_shows_its_own_times(reported):
    costs = [origin(f"body.{at}.conv", kind="cost", detail=f"1 ms became {at + 5} ms") for at in range(3)]
    assert "also in body.2.conv: 1 ms became 7 ms" in lines_of(*costs)
    summaries = re.findall("<summary>.*?</summary>", reported(made.run(located(*costs)))["report.html"])
    assert any("body.2.conv" in each and "became 7 ms" in each for each in summaries)


def test_junit_keeps_the_origin_when_all_else_is_long(reported):
    origins = [origin(f"layer{at}", type=f"Kind{at}", inputs=["1" * 300] * 6) for at in range(7)]
    failing = located(*origins)
    failing.details[0].differences[0].size = "x" * 400
    failure = ElementTree.fromstring(reported(made.run(failing))["junit.xml"]).find(".//failure")
    assert failure.get("message").endswith("(Kind0), operator ops.clamp, forward pass; and 6 more origins")
    assert "layer layer4 (Kind4)" in failure.text and "and 2 more origins" in failure.text


def test_the_outputs_at_a_flaky_origin_are_named_for_their_targets(reported):
    page = reported(made.run(located(verdict="flaky")))["report.html"]
    assert "<dt>Before (2.7.0)</dt>" in page and "<dt>One run</dt>" not in page


def test_each_link_has_one_target_even_among_equal_origins(reported):
    page = reported(made.run(located(origin(), origin()), located(name="b.py")), *traced())["report.html"]
    ids, links = re.findall(r' id="(\S+-\d)"', page), re.findall(r'href="#(\S+-\d)"', page)
    assert len(ids) == 4 and sorted(ids) == sorted(set(links))


def test_large_trees_do_not_outgrow_the_page(monkeypatch):
    monkeypatch.setattr(rendering, "MAX_BYTES", 200_000)
    origins = [origin(f"body.{at}.act") for at in range(100)]
    cases = [case(f"{at}.py", "changed", origins=origins, layers=made.layers(100)) for at in range(60)]
    page = rendering.page(report_of([made.run(*cases)]), 1)
    assert len(page.encode()) < 200_500 and page.count("origin: 100 layers (Act)") == 60


# The tree


def test_a_parent_that_never_ran_is_a_branch_with_no_class():
    (root,) = trees_of(made.layers(), [origin(), origin(pass_="backward"), origin(None)])
    body = root.children["body"]
    assert list(root.children) == ["stem", "body", "head"]
    assert (body.type, body.layers_inside, body.faulty_inside) == ("", 9, 1)
    assert body.children["1"].children["act"].origins == [0, 1]


def test_networks_are_kept_apart_and_an_unlisted_layer_is_added():
    layers = made.layers(network="Student") + made.layers(network="Teacher")
    origins = [
        origin(network="Teacher"),
        origin("", network="Loss", type="Loss"),
        origin("x.y", network="New"),
    ]
    found = [(each.name, each.origins, each.faulty_inside) for each in trees_of(layers, origins)]
    assert found == [("Student", [], 0), ("Teacher", [], 1), ("Loss", [1], 0), ("New", [], 1)]
    assert trees_of([], [origin(None)]) == []


@pytest.mark.parametrize("faulty", [[], [0], [2500], [1, 3, 4999]])
def test_folds_are_short_and_lose_no_layer_and_hide_no_origin(faulty):
    (root,) = trees_of(
        [Layer("Net", str(at), "Act") for at in range(5000)], [origin(str(at)) for at in faulty]
    )

    def names(parts):
        assert len(parts) <= 100
        return [
            name for each in parts for name in (names(each.parts) if isinstance(each, Fold) else [each.name])
        ]

    assert names(root.parts) == list(map(str, range(5000))) and len(root.parts) <= 7
    assert [each.name for each in root.parts if getattr(each, "origins", None)] == list(map(str, faulty))


def test_a_very_deep_path_is_listed_whole(reported):
    path = ".".join(map(str, range(1100)))
    assert f'title="{path}"' in reported(made.run(located(origin(path))))["report.html"]
