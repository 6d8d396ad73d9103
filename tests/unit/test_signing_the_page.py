"""What someone who signs the page must be told, and what an engineer must find there. In real browsers."""

import base64
import json
import re
import shlex
import tomllib

import pytest
from playwright.sync_api import expect

import stored_results as made
from browser import firefox, text_of_pdf
from harness import CHECKOUT, NEW, OLD, Project
from mscompat.changes.releases import RECORDED
from mscompat.features.output import report_of
from mscompat.records.results import Difference, Verdict
from mscompat.report import page as rendering
from stored_results import case

pytestmark = pytest.mark.slow
ENTRIES, ROWS = ".group > details:visible", "#matrix tbody tr:visible"
FROZEN = "import mindspore as ms\n\nms.Parameter(ms.Tensor([1.0])).data.requires_grad = False  # stay put\n"


def page_of(project, *results, name="page.html"):
    return project.write(name, rendering.page(report_of(results), 1))


@pytest.fixture(scope="module")
def upgrade(tmp_path_factory):
    """Real differences over four releases, and a scan."""
    project = Project(tmp_path_factory.mktemp("upgrade"))
    project.write("train.py", FROZEN)
    releases = [f"golden@{each}" for each in RECORDED[RECORDED.index(OLD) :]]
    assert project.run("compare", *releases, "--suite", "quick", "--out", "cases").code == 1
    assert project.run("scan", "train.py", "--from", OLD, "--to", NEW, "--out", "scan").code == 0
    assert project.run("report", "cases", "scan", "--out", "out").code == 1
    return project.folder


def test_a_selection_is_stated_with_what_it_leaves_out(project, visit):
    cases = len(json.loads((CHECKOUT / f"golden/{NEW}/cpu-pynative.json").read_text())["cases"])
    for words in (["-k", "remainder and kept"], ["--only", "dataset/batching.py::remainder[kept]"]):
        result = project.run("compare", f"golden@{OLD}", f"golden@{NEW}", *words, "--out", "out")
        stamp, left_out = result.json["stamp"], cases - len(result.cases)
        assert (result.code, result.json["left_out"], shlex.split(stamp["selection"])) == (0, left_out, words)
        assert project.run("report", "out", "--out", "later").code == 0
        page = visit(project.folder / "later/report.html")
        expect(page.locator("h1")).to_have_text("Safe, only in the part that was selected")
        expect(page.locator("#decision")).to_contain_text(
            f"{stamp['selection']} leaves out {left_out:,} cases"
        )
        expect(page.locator(".stamp")).to_contain_text(
            f"mscompat compare golden@{OLD} golden@{NEW} {words[0]}"
        )
        expect(page.locator(".stamp time")).to_contain_text(stamp["date"][:10])


def test_each_range_of_releases_has_its_own_decision(project, visit):
    def run(verdict, before, after):
        result = made.run(case("a.py::one", verdict))
        result.targets[0].release, result.targets[1].release = before, after
        return result

    results = [run("same", OLD, NEW), made.scan(), run("same", "2.0.0", OLD)]
    page = visit(page_of(project, *results))
    expect(page.locator("h1")).to_have_text("Safe, in each of 2 separate ranges")
    page = visit(page_of(project, *results, run("changed", "2.8.0", "2.9.0"), run("not-run", "2.0.0", OLD)))
    assert [each.split() for each in page.locator("#ranges tbody tr").all_inner_texts()] == [
        [OLD, "→", NEW, "✓", "safe", "Behaviour,", "Code", "scan"],
        ["2.0.0", "→", OLD, "?", "incomplete", "Behaviour"],
        ["2.8.0", "→", "2.9.0", "✕", "unsafe", "Behaviour"],
    ]


def test_a_range_is_not_safe_by_a_scan_when_a_step_in_it_differs(upgrade):
    ranges = json.loads((upgrade / "out/result.json").read_text())["ranges"]
    assert ranges[f"{OLD} → {NEW}"] == "unsafe"


def many_findings():
    def differing(at):
        differences = [Difference("result", "another value", f"was-{at}-then", f"is-{at}-now")]
        causes = [made.Cause(f"cause-{at % 15}", "A title", remedy=f"Remedy number {at % 15}.")]
        return case(
            f"mine.py::number[{at}]", "changed", differences=differences, causes=causes if at < 20 else []
        )

    return made.run(*map(differing, range(34)), case("mine.py::steady", "same"))


def assert_all_are_printed(pdf):
    text = text_of_pdf(pdf)
    wanted = [words for at in range(34) for words in (f"number[{at}]", f"Remedynumber{at % 15}.")]
    assert [each for each in wanted if each not in text] == []
    # Once in the line that names it, and once in its table.
    assert [at for at in range(34) if min(text.count(f"was-{at}-then"), text.count(f"is-{at}-now")) < 2] == []


@pytest.mark.parametrize("plain_bytes", [10**6, 0], ids=["plain", "compressed"])
def test_the_pdf_has_every_finding_whatever_the_filters(project, visit, monkeypatch, plain_bytes):
    monkeypatch.setattr(rendering, "_PLAIN_BYTES", plain_bytes)
    page = visit(page_of(project, many_findings()))
    expect(page.locator("#filters")).to_have_attribute("aria-busy", "false")
    page.locator("#search").fill("number[33]")
    assert_all_are_printed(page.pdf())
    expect(page.locator(ENTRIES)).to_have_count(1)


def test_a_case_that_now_raises_is_no_silent_change(project, visit):
    sides = {
        "silent": ("result", "None", "7"),
        "asks": ("result['adding']", "None", "{'raises': 'RuntimeError'}"),
        "catches": ("stdout line 1", "done", "skipped: ValueError"),
        "mentions": ("stdout line 1", "MeanError 0.5", "MeanError 0.7"),
    }
    differences = {name: [Difference(place, "other", *texts)] for name, (place, *texts) in sides.items()}
    page = visit(
        page_of(project, made.run(*(case(n, "changed", differences=d) for n, d in differences.items())))
    )
    tiers = [
        each.locator("details > summary > code").all_text_contents()
        for each in page.locator("[data-box]").all()
    ]
    assert tiers == [["silent", "mentions"], ["asks", "catches"]]
    expect(page.locator(".why")).to_contain_text("4 of 4 cases differ, 2 of them with no error")


def test_a_text_has_a_diff_and_an_array_has_a_map(project, visit):
    new = 'os.environ["MSCOMPAT_REFERENCE"] == "2.10.0"'
    project.write(
        "s/rows.py", f"import os\nfor n in range(30): print('row', 'b' if n % 10 == 4 and {new} else 'a')"
    )
    project.cases(
        f"""
        import os
        import numpy as np

        @case
        def weights():
            values = np.ones((200, 300), np.float32)
            values[[7, 150], [290, 10]] += np.float32([0.5, 4]) * ({new})
            return values
        """
    )
    both = f"reference@{OLD}", f"reference@{NEW}"
    project.run("compare", *both, "--cases", "cases", "--scripts", "s", "--no-trials", "-n1", "--out", "out")
    page = visit(project.folder / "out/report.html")
    assert page.locator(".diff del").all_text_contents() == ["-row a"] * 3
    assert page.locator(".diff ins mark").all_text_contents() == ["b"] * 3
    assert page.locator(".diff i").first.text_content() == "@@ -3,5 +3,5 @@"
    page.locator("summary", has_text="weights").click()
    worst = page.locator(".gaps-of-array tr:has(td)").all_inner_texts()
    assert [each.split() for each in worst] == [["[150,", "10]", "1.0", "5.0"], ["[7,", "290]", "1.0", "1.5"]]
    expect(page.locator(".scale")).to_have_text("0.5 4")
    assert page.get_by_alt_text("Where the values differ").evaluate("(image) => image.naturalWidth") == 64


@pytest.mark.parametrize("plain_bytes", [10**6, 0], ids=["plain", "compressed"])
def test_the_search_covers_all_that_a_finding_shows(project, visit, monkeypatch, plain_bytes):
    monkeypatch.setattr(rendering, "_PLAIN_BYTES", plain_bytes)
    differences = [Difference("result", "far", "[1.25, <a&b>]", "[1.75, <a&b>]")] * 2
    differences.append(Difference("other", "far", "'needle'", "0.125"))
    cause = made.Cause("my-change-id", "A title", remedy="Call `rescale` first.")
    scan = made.scan("changes")
    scan.findings[0].code = "net = wrap(model)"
    run = made.run(case("one", "changed", differences=differences, causes=[cause]), case("two", "changed"))
    page = visit(page_of(project, run, scan))
    for words, subject in {
        **dict.fromkeys(["my-change-id", "RESCALE first", "[1.75, <a&b>]", "'needle'", "0.125"], "one"),
        **dict.fromkeys(["use jit", "it is gone", "wrap(model)"], "train.py:7 mindspore.ms_function"),
    }.items():
        page.locator("#search").fill(words)
        expect(page.locator(f"{ENTRIES} > summary > code")).to_have_text([subject])
        expect(page.locator(ROWS)).to_have_count(int(subject == "one"))
    expect(page.get_by_text("net = wrap(model)").last).to_be_visible()


def test_counts_and_order_follow_the_filters(upgrade, visit):
    page = visit(upgrade / "out/report.html")
    (run,) = json.loads((upgrade / "out/result.json").read_text())["runs"]
    since = json.loads((upgrade / "scan/result.json").read_text())["findings"][0]["first_bad"]
    releases = [each["release"] for each in run["targets"]]
    for at, release in enumerate(releases[1:]):
        differing = sum(each["verdicts"][at] != Verdict.SAME for each in run["cases"])
        page.get_by_label("Releases").select_option(f"{releases[at]} → {release}")
        totals = page.locator("#causes .total:visible").all_inner_texts()
        chips = page.locator("#causes .group:visible > summary > .v:visible").all_inner_texts()
        assert [sum(int(each.split()[0]) for each in texts) for texts in (totals, chips)] == [differing] * 2
        cells = page.locator(f"{ROWS} td:visible").all_inner_texts()
        assert [each != "same" for each in cells] == [number < differing for number in range(15)]
        expect(page.locator(".scan .group:visible")).to_have_count(int(release == since))
    page.get_by_label("Releases").select_option(f"{OLD} → {NEW}")
    expect(page.locator(".scan .group")).to_be_visible()


def test_reverts_are_marked_and_the_heads_stay_in_sight(upgrade, visit):
    summary = (upgrade / "cases/summary.txt").read_text()
    reverting = re.findall(r"(\S+::.*)  \(reverts\)", summary)
    for width in (1400, 700):
        page = visit(upgrade / "out/report.html", viewport={"width": width, "height": 600})
        marked = page.locator("#matrix tbody th:has(em)").all_text_contents()
        assert (
            sorted(each.removesuffix(" reverts") for each in map(str.strip, marked))
            == sorted(reverting)
            != []
        )
        expect(page.locator("#matrix td small").first).to_contain_text("↩ as in golden@2.")
        page.locator("#matrix .more").click()
        page.locator(ROWS).nth(90).scroll_into_view_if_needed()
        head = page.locator("#matrix thead th").first
        expect(head).to_be_in_viewport(ratio=0.9)
        head.click(trial=True)  # so nothing covers it


def test_a_link_leads_to_its_finding_in_another_run(project, visit):
    def results(line, *others):
        scan = made.scan("breaks")
        scan.findings[0].line = line
        return made.run(*others, case("mine.py::wanted", "changed")), scan

    first = visit(page_of(project, *results(7)))
    links = first.locator("a.link").evaluate_all("(all) => all.map((each) => each.hash)")
    later = visit(page_of(project, *results(90, *many_findings().cases), name="later.html"))
    for link, subject in zip(links, ["mine.py::wanted", "train.py:90"], strict=True):
        later.evaluate("(link) => location.hash = link", link)
        expect(later.locator(":focus")).to_contain_text(subject)
        expect(later.locator(":focus")).to_be_in_viewport()


def test_a_cause_has_its_lines_its_shim_and_its_accept_entries(upgrade, visit):
    page = visit(upgrade / "out/report.html", permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("location.hash = 'parameter-data-is-a-tensor'")
    group = page.locator("#parameter-data-is-a-tensor")
    expect(group.locator(".advice li")).to_have_text(re.compile("train.py:3 ms.Parameter.* # stay put"))
    expect(group.locator("> .cause")).to_contain_text("mscompat.shims.apply(")
    button = group.locator(".advice .copy")
    button.click()
    expect(button).to_have_text("Copied")
    entries = tomllib.loads(page.evaluate("navigator.clipboard.readText()"))["tool"]["mscompat"]["accept"]
    assert [each["case"] for each in entries] == group.locator(
        "> details > summary > code"
    ).all_text_contents()
    expect(button).to_have_text("Copy")


def test_it_fits_a_phone_and_remembers_the_theme(upgrade, visit):
    page = visit(upgrade / "out/report.html", viewport={"width": 400, "height": 800}, color_scheme="light")
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("#theme")).to_have_attribute("aria-pressed", "true")
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    widths = "(all) => all.filter((each) => each.offsetWidth).map((each) => each.offsetWidth)"
    assert min(page.locator("td[data-side], .title, .cause dd").evaluate_all(widths)) > 250


def test_the_main_paths_in_firefox(project, monkeypatch):
    monkeypatch.setattr(rendering, "_PLAIN_BYTES", 20_000)  # so that some are compressed
    url = page_of(project, many_findings()).as_uri()
    shown = "[...document.querySelectorAll('.group > details')].filter((each) => each.checkVisibility())"
    with firefox() as browser:
        browser.ask("Navigate", url=url)
        browser.wait_for("document.querySelector('#filters').ariaBusy === 'false'")
        assert browser.evaluate("document.querySelector('h1').innerText") == "Unsafe"
        assert_all_are_printed(base64.b64decode(browser.ask("Print")))
        browser.type("#search", "is-33-now")
        assert browser.evaluate("document.querySelector('#found').value") == "1 case, 1 finding"
        browser.click("#matrix tr:not([hidden]) a")
        browser.wait_for(f"{shown}[0].innerText.includes('def mine():')")
        browser.click("#theme")
        browser.ask("Refresh")
        assert browser.evaluate("document.querySelector('#theme').ariaPressed") == "true"
        browser.wait_for(f"{shown}.some((each) => each.open && each.innerText.includes('was-33-then'))")
