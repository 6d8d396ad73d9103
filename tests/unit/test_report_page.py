"""The page, in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

import stored_results as made
from harness import NEW, Project
from mscompat.features.output import report_of
from mscompat.report import page as rendering
from mscompat.report.terminal import visible
from stored_results import case, save

pytestmark = pytest.mark.slow

MARKUP = "\"'></script></pre><img src=x onerror=alert(1)><style>*{display:none}</style>{{7*7}}\u202e\x00"
ROTATION = "surface/vision/seeded.py::called_directly[RandomRotation]"
ROWS, ENTRIES = "#matrix tbody tr:visible", ".group > details:visible"
# The least contrast between any text and what lies behind it, as WCAG defines it.
CONTRAST = """() => {
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((level) => level / 255)
        .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, at) => sum + c * [0.2126, 0.7152, 0.0722][at], 0.05);
    const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
    };
    const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim());
    return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((element) => {
        const ratio = light(getComputedStyle(element).color) / light(behind(element));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Real differences on the CPU, with made-up results of a GPU and of the other commands."""
    project = Project(tmp_path_factory.mktemp("mixed"))
    chosen = [ROTATION, "model/layers.py::ms_function_and_ms_class", "dataset/batching.py::remainder[kept]"]
    only = [word for each in chosen for word in ("--only", each)]
    assert project.run("compare", "golden@2.0.0", f"golden@{NEW}", *only, "--out", "real").code == 1
    gpu = made.run(case(ROTATION, "same"), case("mine.py::lost", "not-run"), device="GPU")
    others = [made.trace("diverges"), made.files("broke"), made.speed(), made.scan("breaks"), made.api_diff()]
    names = save(project, gpu, made.night(), made.night("changed", day=21), *others)
    assert project.run("report", "real", *names, "--out", "out").code == 1
    return project.folder / "out/report.html"


def test_it_opens_with_the_decision_what_did_not_run_and_the_evidence(visit, mixed):
    page = visit(mixed)
    headings = page.locator("h1, main > section > h2, .pair h2").all_inner_texts()
    assert headings[:4] == ["Unsafe", "What was observed", "What was not observed", "What to do, by cause"]
    others = [re.match(r"\w+", each)[0] for each in headings[4:]]
    assert others == ["Training", "Stored", "Speed", "Code", "API", "Nightly", "Cases"]
    expect(page.locator("#not-run")).to_contain_text(
        re.compile(r"no golden\s+mine.py::lost.*for Ascend", re.S)
    )
    for words in ("golden@2.0.0 recorded", "2.10.0 measured Python 3.11.7, GPU", "numpy 1.26.4 → 2.1.0"):
        expect(page.locator("#evidence")).to_contain_text(words)
    tiers = [each.split()[0] for each in page.locator("#causes h3").all_inner_texts()]
    assert tiers == ["Silent", "Failures", "Not"]
    assert page.locator(ROWS, has_text=ROTATION).locator("td").all_inner_texts() == [
        "changed",
        "",
        "",
        "same",
    ]


def test_the_keyboard_leads_from_a_search_to_a_difference_and_its_remedy(visit, mixed):
    page = visit(mixed)
    page.keyboard.press("/")
    page.keyboard.type("ROTATION seeded")
    expect(page.locator(ROWS)).to_have_count(1)
    page.get_by_role("region", name="Table of cases").focus()
    page.keyboard.press("Tab")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    entry = page.locator(".group > details[open]")
    expect(entry.locator("> summary")).to_be_focused()
    for words in ("Before (golden@2.0.0, recorded)", "def called_directly(make):", f"--only '{ROTATION}'"):
        expect(entry).to_contain_text(words, use_inner_text=True)
    expect(entry.locator("..").locator(".cause")).to_contain_text("Pass the transform itself to map")
    assert entry.locator(".images img").evaluate_all("(all) => all.map((each) => each.naturalWidth)") == [
        5,
        5,
        5,
    ]
    expect(entry.get_by_role("img", name="Numbers by the size of their gap")).to_be_visible()
    page.keyboard.press("Enter")
    expect(entry).to_have_count(0)
    page.keyboard.press("/")
    page.keyboard.press("Escape")
    expect(page.locator(ROWS)).to_have_count(7)


def test_filters_narrow_the_matrix_and_the_findings_alike(visit, mixed):
    page = visit(mixed)
    page.get_by_label("Device").first.select_option("GPU, pynative")
    assert page.locator(f"{ROWS} :is(th, td):visible").all_inner_texts() == [
        *("mine.py::lost", "not-run", ROTATION, "same"),
    ]
    page.get_by_label("Verdict").select_option("needs attention")
    expect(page.locator("#found")).to_have_text("1 case, 2 findings")  # a scan holds for any device
    page.get_by_label("Verdict").select_option("broke")
    expect(page.get_by_text("No case matches.")).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Releases").select_option(f"2.0.0 → {NEW}")
    expect(page.locator("#found")).to_have_text("3 cases, 3 findings")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Search").fill("ms_function")
    expect(page.locator(ENTRIES)).to_have_text(
        [re.compile("ms_function_and_ms_class"), re.compile("train.py:7")]
    )
    expect(page.get_by_text("No file matches.")).to_be_visible()


def test_losses_and_nights_are_drawn(visit, mixed):
    page = visit(mixed)
    losses = page.locator(".trace .chart", has_text="NaN or infinite at step 10").locator("> svg")
    first, second, band, marker = (
        losses.locator(f"> .{style}").evaluate(
            "(path) => { const b = path.getBBox(); return [b.x, b.width] }"
        )
        for style in ("first", "second", "band", "grave")
    )
    assert band == first and second[1] == pytest.approx(first[1] * 8 / 9, abs=0.2)  # it ends before its NaN
    assert marker[0] == pytest.approx(first[0] + first[1] * 4 / 9, abs=0.2)
    expect(losses).to_contain_text("first divergence, step 5")
    nights = page.locator("#trends").get_by_role("img")
    assert [each.get_attribute("aria-label") for each in nights.all()] == [
        "Cases that differ or were not compared, by night. 12-20: 0, 12-21: 1",
        "By night: same, same.",
    ]


def test_light_and_dark_are_legible_and_no_verdict_rests_on_colour(visit, mixed):
    page = visit(mixed, color_scheme="dark", viewport={"width": 400, "height": 800})
    papers = []
    for is_dark in ("true", "false"):
        expect(page.locator("#theme")).to_have_attribute("aria-pressed", is_dark)
        assert page.evaluate(CONTRAST) >= 4.5
        papers.append(
            int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        )
        page.locator("#theme").press("Space")
    assert papers[0] < 50 < 200 < papers[1]
    signs = page.locator(".v, .ok").evaluate_all(
        "(all) => all.map((each) => getComputedStyle(each, '::before')).map((s) => [s.color, s.content])"
    )
    assert len(dict(signs)) == len(set(dict(signs).values())) == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_it_reads_without_scripts(visit, mixed):
    page = visit(mixed, java_script_enabled=False)
    page.get_by_text("Under a seed, a random transform").click()
    page.locator("summary", has_text=ROTATION).click()
    expect(page.get_by_text("def called_directly(make):")).to_be_visible()
    expect(page.get_by_label("Search")).to_be_hidden()


@pytest.mark.parametrize(
    "plain_bytes", [10**6, pytest.param(0, marks=pytest.mark.matrix)], ids=["plain", "compressed"]
)
def test_markup_stays_text(project, visit, monkeypatch, plain_bytes):
    monkeypatch.setattr(rendering, "_PLAIN_BYTES", plain_bytes)

    def elements(text):
        page = visit(project.write("page.html", rendering.page(report_of(made.everything(text)), 1)))
        page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        expect(page.locator(".group > details > :not(summary) h4").first).to_be_attached()
        expect(page.locator(".group > details > div:empty")).to_have_count(0)
        return page, page.locator("body :not(mark, wbr)").evaluate_all(
            "(all) => all.map((each) => each.tagName)"
        )

    page, tags = elements(MARKUP)
    assert tags == elements("'".ljust(len(MARKUP), "x"))[1]
    for words in ("mine.py::row[", "old", "remedy", "return 1", "because", "it is gone", "best"):
        assert words + visible(MARKUP) in page.locator("body").text_content()
    for words in ("block", "return ops.clamp(x, 0, 6)", "[1, 7, 8, 2]", "clamp-range"):
        assert words + visible(MARKUP) in page.locator("body").text_content()


@pytest.mark.matrix
def test_details_that_do_not_fit_are_said_to_be_left_out(project, visit, monkeypatch):
    monkeypatch.setattr(rendering, "MAX_BYTES", 300_000)
    path = project.write("page.html", rendering.page(report_of([made.wide_run(500)]), 1))
    assert path.stat().st_size < 300_500
    page = visit(path)
    expect(page.locator("#decision")).to_contain_text("no room for the details")
    page.get_by_label("Search").fill("variant-499]")
    page.locator(ENTRIES).click()
    expect(page.locator(ENTRIES)).to_contain_text("They are in result.json")


@pytest.mark.parametrize("number", [1500, pytest.param(10_000, marks=pytest.mark.matrix)])
def test_many_differences_stay_usable_and_small(project, visit, number):
    run = made.wide_run(number)
    path = project.write("page.html", rendering.page(report_of([run]), 1))
    assert path.stat().st_size < 10_000_000 and 'class="bundle"' in path.read_text()
    page = visit(path)
    expect(page.locator("#found")).to_have_text(f"{number:,} cases, {number:,} findings")
    page.locator("#matrix .more").press("Enter")
    expect(page.locator("#matrix tbody tr:not([hidden])")).to_have_count(115)
    page.locator("#search").fill(f"variant-{number - 1}]")
    page.locator("#matrix tr:not([hidden]) a").click()
    expect(page.locator(".group > details[open]")).to_contain_text(
        run.cases[-1].details[0].differences[0].after
    )


def test_long_names_are_shortened_before_the_page_outgrows_its_limit(monkeypatch):
    monkeypatch.setattr(rendering, "MAX_BYTES", 950_000)  # a tenth, for a tenth of 10,000
    cases = [case(f"{'界' * 300}[{at}]", "changed", "界" * 200) for at in range(1000)]
    html = rendering.page(report_of([made.run(*cases)]), 1)
    assert len(html.encode()) < 1_000_000 and "界[999]" in html


# Origins

LAYERS = ".tree code:visible"


def page_of(project, *results):
    return project.write("page.html", rendering.page(report_of(results), 1))


def located(origins, layers, name="train.py"):
    return case(name, "changed", origins=origins, layers=layers)


def two_findings():
    """The second starts closed. Its last origin is in a closed part of a large group."""
    many = [made.origin(f"body.{at}.act", operator="ops.gelu") for at in range(14)]
    many[-1].text = "return last(x)"
    return made.run(located([made.origin()], made.layers()), located(many, made.layers(20), "other.py"))


def test_the_tree_is_open_down_to_the_origin_and_works_without_scripts(project, visit):
    origins = [made.origin(), made.origin(None, type="loss_of", file="loss.py")]
    page = visit(page_of(project, made.run(located(origins, made.layers()))), java_script_enabled=False)
    assert page.locator(LAYERS).all_inner_texts() == [
        "Net",
        "stem",
        "body",
        "0",
        "1",
        "conv",
        "act",
        "2",
        "head",
    ]
    expect(page.locator(".faulty")).to_have_text("act Act origin")
    page.locator(".tree summary", has_text="2 Block").click()
    expect(page.locator(LAYERS)).to_have_count(11)
    page.locator(".faulty a").click()
    for words in (
        *("layer body.1.act (Act), operator ops.clamp, forward pass", "model.py:31", "build.py:12"),
        *("return ops.clamp(x, 0, 6)", "ops.clamp(x0, 0, 6)", "x0: float32 (4,)", "clamp-range"),
        *("Before (2.7.0) float32 (4,) [1, 6, 6, 2]", "After (2.10.0) float32 (4,) [1, 7, 8, 2]"),
    ):
        expect(page.locator(":target")).to_contain_text(words, use_inner_text=True)
    page.locator(".origins").get_by_role("link", name="loss.py:31").click()
    expect(page.locator(":target")).to_contain_text("outside any layer, in loss_of")


def test_5000_layers_take_few_lines_and_the_search_opens_any(project, visit):
    run = made.run(located([made.origin("body.900.act")], made.layers(1666)[:5000]), case("b.py", "changed"))
    page = visit(page_of(project, run))
    folded = ["Net", "stem", "body", "900", "conv", "act"]
    expect(page.locator(LAYERS)).to_have_text(folded)
    expect(page.locator(".origins")).to_contain_text("the first 5,000 layers")
    page.locator("#search").fill("train.py body.1500.conv")
    expect(page.locator("#found")).to_have_text("1 case, 1 finding")
    expect(page.locator(".match")).to_have_attribute("title", "body.1500.conv")
    expect(page.locator(".match")).to_be_visible()
    page.locator("#search").fill("")
    expect(page.locator(LAYERS)).to_have_text(folded)


@pytest.mark.parametrize("plain_bytes", [10**6, 0], ids=["plain", "compressed"])
def test_a_search_or_an_address_leads_to_an_origin(project, visit, monkeypatch, plain_bytes):
    monkeypatch.setattr(rendering, "_PLAIN_BYTES", plain_bytes)
    page = visit(page_of(project, two_findings()))
    for words in ("ops.gelu", "body.13.act", "LAST(x)"):
        page.locator("#search").fill(words)
        expect(page.locator(ENTRIES)).to_have_text([re.compile(r"other\.py.*origin: 14 layers \(Act\)")])
    origin = f"#{page.locator(ENTRIES).get_attribute('id')}-13"
    page.locator("#search").fill("")
    page.evaluate(f"location.hash = '{origin}'")
    expect(page.locator(origin)).to_be_focused()
    expect(page.locator(f"{origin} pre")).to_be_in_viewport()
    expect(page.locator(f"{origin} pre")).to_have_text("return last(x)")


def test_origins_are_printed_open(project, visit):
    page = visit(page_of(project, two_findings()))
    last = "document.querySelector('.rest > details:last-child > summary').checkVisibility()"
    page.evaluate(f"addEventListener('beforeprint', () => window.wasPrinted = {last})")
    page.pdf()
    assert page.evaluate(f"[wasPrinted, {last}]") == [True, False]


def test_origins_are_legible_on_a_phone_in_both_themes(project, visit):
    deep = made.origin(".".join(["a_long_name_of_a_layer"] * 40), text="x" * 300, network="Other")
    trace = made.trace("diverges")
    trace.first_divergence.origins, trace.first_divergence.layers = [made.origin(), deep], made.layers()
    page = visit(page_of(project, trace), viewport={"width": 400, "height": 800})
    page.locator("#search").fill("conv")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(CONTRAST) >= 4.5
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    expect(page.locator(".trace pre").first).to_have_text("return ops.clamp(x, 0, 6)")
    page.locator(".trace").get_by_role("link", name="origin").last.click()
    expect(page.locator(".origins [id$='-1']")).to_be_focused()
