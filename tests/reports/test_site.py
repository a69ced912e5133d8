"""The site, in headless Chromium. Any request or script error fails the test that caused it."""

import os
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from gradspec.casefile.files import rules
from gradspec.results.records import BackendRecord, Difference, ToleranceOverride
from gradspec_cli.main import main
from gradspec_reports.history import add_record
from made_runs import entries, made_run, result, timed
from plugin_runs import case, run, write_cases

MARKUP = '</script><!-- <img src=x onerror="document.title=1"><b id="injected">$_^$ &amp;</b>'
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WRONG = result(
    "swap",
    "wrong",
    about="Swaps two carries.",
    area="loops",
    rules=["loop.carries"],
    features=["grad_through_while"],
    level="strict",
    program="a, b = b, a",
    phase="step 1",
    mismatches=[
        Difference(phase="step 1", subject="fetch a", summary="off", expected="[1]", actual="[2]")
    ],
    known="Carries share a buffer.",
    rerun="pytest --backend=left 'my cases.yaml::swap[f32]'",
)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the site's browser tests did not run: there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    many = [result(f"filler_{i}") for i in range(300)]
    loosened = result("loose", tolerance=ToleranceOverride(rtol=0.1, atol=0, reason="TF32."))
    texts = dict.fromkeys(("about", "program", "message", "output", "rerun", "area"), MARKUP)
    hostile = {**texts, "rules": [MARKUP], "origin": "javascript:alert(1)"}
    for night, (status, ratio) in enumerate([("passed", 2.0), ("error", 3.0)]):
        left = [WRONG, result("odd", status, **hostile), loosened, result("both", "error"), *many]
        right = [
            WRONG.model_copy(update={"status": "passed", "mismatches": (), "known": None}),
            result("odd", "unsupported", **hostile),
            result("loose", emulations={"while": MARKUP}),
            result("both", "error"),
            result("filler_0", emulations={"autodiff": "lowered"}),
            *many[1:],
        ]
        runs = [
            made_run(*left, name="left", night=night),
            made_run(*right, name=MARKUP, version=MARKUP, night=night),
            made_run(timed(ratio, about=MARKUP), name="left", night=night),
            made_run(timed(0.5), name="<b>$_^$</b>", night=night),
            made_run(name="absent", complete=False, error=MARKUP, night=night),
        ]
        add_record(folder, entries(*runs))
    assert main(["report", str(folder), "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def three_engines(tmp_path_factory):
    """Two nights, of which `idle` ran only the first. The reference is timed against `eager`."""
    folder = tmp_path_factory.mktemp("three")
    large = WRONG.model_copy(update={"id": "large", "name": "large", "program": "a = b\n" * 9})
    reference, eager = (BackendRecord(name=name, version="1") for name in ("reference", "eager"))

    def suite(name, night, *results):
        others = {"swap", "large", "own", "fine"} - {each.name for each in results}
        return made_run(*results, *map(result, sorted(others)), name=name, night=night)

    for night in range(2):
        runs = [
            suite("one", night, large, WRONG, result("own", "crashed", known="A null pointer.")),
            suite("two", night, WRONG.model_copy(update={"rerun": "pytest --backend=two"})),
            made_run(timed(0.25), name="reference", baseline=eager, night=night),
            made_run(timed(0.5), name="one", baseline=reference, night=night),
            made_run(timed(3.0), name="two", baseline=reference, night=night),
            made_run(timed(2.0), name="by-eager", baseline=eager, night=night),
        ]
        add_record(folder, entries(*runs, *([] if night else [suite("idle", night)])))
    assert main(["report", str(folder), "--out", str(folder)]) == 0
    return (folder / "index.html").as_uri()


@pytest.fixture
def page(browser, site):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
    page.goto((site / "index.html").as_uri())
    yield page
    page.close()
    assert not faults


def expect_items(page, *names):
    expect(page.locator("#matrix tbody code")).to_have_text([f"{name}[f32]" for name in names])


def test_the_first_screen_says_what_changed_and_then_the_scores(page):
    expect(page.locator("h1")).to_have_text("1 broken run, 1 new failure, 1 slow-down")
    expect(page.locator(".verdict p")).to_contain_text("Since 2026-01-01 00:00 UTC. Unchanged: <")
    backends = page.locator(".standings tbody tr")
    expect(backends.nth(0)).to_be_in_viewport()
    expect(backends.nth(0)).to_contain_text("99%")
    expect(backends.nth(0)).to_contain_text("1 loosened")
    expect(backends.nth(1)).to_contain_text("1 emulated")
    expect(backends.nth(2)).to_contain_text("broken")
    page.locator(".changes summary", has_text="1 new failure").click()
    page.get_by_role("link", name="odd[f32]").click()
    expect(page.locator("dialog details[open] summary")).to_contain_text("new failure")


def test_the_scores_start_with_silently_wrong_values_and_keep_levels_apart(page):
    expect(page.locator(".standings thead th").nth(1)).to_have_text("Silently wrong")
    expect(page.locator(".standings td:nth-child(2)")).to_have_text(
        ["≠ 1 1 strict", "none", "not run"]
    )
    expect(page.locator(".standings")).to_contain_text("1 on our autodiff")
    page.locator(".standings td:nth-child(6) a").first.click()
    expect(page.locator("[name=level]")).to_have_value("strict")
    expect_items(page, "swap")


def test_filters(page):
    page.get_by_role("link", name="Cases", exact=True).click()
    expect(page.locator("#matrix tbody tr")).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#matrix tbody tr")).to_have_count(200)
    for show, names in {
        "differs": ("swap", "odd"),
        "changed": ("odd", "loop"),
        "emulated": ("loose",),
        "autodiff": ("filler_0",),
        "silent": ("swap",),
        "failing": ("swap", "odd", "both"),
    }.items():
        page.select_option("[name=show]", show)
        expect_items(page, *names)
    page.select_option("[name=backend]", MARKUP)
    expect_items(page, "both")
    page.reload()
    expect_items(page, "both")
    page.get_by_role("link", name="Clear filters").click()
    expect(page.locator("#count")).to_have_text("305 of 305 items")
    page.select_option("[name=rule]", "loop.carries")
    expect_items(page, "swap")
    page.select_option("[name=rule]", "")
    page.locator("[name=text]").press_sequentially("BUFFER sw")
    expect_items(page, "swap")
    page.locator("[name=text]").fill("no such thing")
    expect(page.locator("#count")).to_have_text("0 of 305 items")


def test_a_score_leads_to_its_failures_and_on_to_the_case(page):
    page.locator(".scores tr", has_text="loops").get_by_role("link").first.click()
    expect_items(page, "swap")
    expect(page.locator("#matrix tbody td")).to_have_text(["≠", "✓", "", ""])
    page.get_by_role("link", name="left: wrong").click()
    shown = page.locator("dialog pre:visible")
    expect(shown).to_have_text([WRONG.program, "[1]", "[2]", WRONG.rerun])
    expect(page.get_by_text("Known: Carries share a buffer.")).to_be_visible()
    page.keyboard.press("Escape")
    page.wait_for_url(lambda url: "item=" not in url)
    page.locator("#matrix tbody th a").click()
    expect(shown.first).to_have_text(WRONG.program)
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()


def test_markup_stays_text(page, site):
    page.goto(f"{page.url}#cases?item=odd[f32]")
    expect(page.locator("dialog pre:visible")).to_have_text([MARKUP] * 4)
    expect(page.locator(".backends pre")).to_have_text(MARKUP)
    expect(page.locator(".chart text", has_text="<b>$_^$</b>")).to_have_count(1)
    assert page.locator("#injected, img, [href^=javascript]").count() == 0
    assert page.title().startswith("gradspec")


def test_benchmarks_show_ratios_figures_and_trends(page):
    page.get_by_role("link", name="Benchmarks").click()
    row = page.locator(".workload tr", has_text="left")
    for text in ("▲", "3.00×", "2.94\N{EN DASH}3.06", "3.00 ms", "20.0 ms", "500 ms", "3.0 MiB"):
        expect(row).to_contain_text(text)
    expect(row.get_by_role("img", name="2 runs, 2.00× to 3.00×")).to_be_visible()


def test_it_fits_a_phone_and_follows_the_colour_scheme(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in ("Causes", "Cases", "Benchmarks", "Backends", "About", "Overview"):
        page.locator("nav").get_by_text(view).click()
        expect(page.locator(f"[data-view={view.lower()}]")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    brightness = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(brightness) > 200
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) < 50


def test_a_phone_shows_every_backends_failures_with_no_sideways_scroll(page, three_engines):
    page.set_viewport_size({"width": 360, "height": 900})
    page.goto(three_engines)
    failed = page.locator(".standings td:nth-child(3) > :first-child")
    expect(failed).to_have_text(["✗ 3", "✗ 1", "none"])
    for count in failed.all():
        expect(count).to_be_in_viewport(ratio=1)


def test_a_backends_causes_have_counts_and_smallest_examples(page, three_engines):
    page.goto(three_engines)
    page.get_by_role("link", name="2 causes").click()
    causes = page.locator(".causes li:visible")
    expect(causes.locator(".tally")).to_have_text(["2 items", "1 item"])
    expect(causes.first).to_contain_text("Carries share a buffer.")
    expect(causes.first.locator("pre")).to_have_text(WRONG.program)
    causes.get_by_role("link", name="swap[f32]").click()
    expect(page.locator("dialog details[open] summary")).to_contain_text("one")
    page.keyboard.press("Escape")
    causes.get_by_role("link", name="2 items").click()
    expect_items(page, "large", "swap")


def test_two_chosen_backends_are_compared_alone(page, three_engines):
    page.goto(f"{three_engines}#cases?show=differs&backend=one")
    expect_items(page, "large", "swap", "own")
    page.select_option("[name=against]", "two")
    expect_items(page, "large", "own")
    expect(page.locator("#matrix thead th")).to_have_text(["Item", "one", "two"])


@pytest.mark.parametrize("backend", ["one", "two", "idle"])
def test_an_items_name_opens_the_chosen_backends_result(page, three_engines, backend):
    page.goto(f"{three_engines}#cases?backend={backend}")
    page.get_by_role("link", name="swap[f32]").click()
    expect(page.locator("dialog details[open] summary b").nth(1)).to_have_text(backend)


def test_the_site_explains_itself_its_terms_and_each_rule(page):
    expect(page.locator("[data-view=overview] > p")).to_contain_text("gradspec runs")
    page.locator(".standings").get_by_role("link", name="Silently wrong").click()
    expect(page.locator("dt[aria-current]")).to_have_text("Silently wrong")
    for term in ("Emulated", "Loosened", "Known"):
        expect(page.locator(".about dt", has_text=term)).to_be_visible()
    page.locator(".about").get_by_role("link", name="loop.carries", exact=True).click()
    expect(page.locator("#meaning")).to_contain_text(rules()["loop.carries"])
    page.get_by_role("link", name="swap[f32]").click()
    expect(page.locator("dialog")).to_contain_text(rules()["loop.carries"])


def test_a_backend_that_was_left_out_of_the_night_is_not_shown_as_run(page, three_engines):
    page.goto(three_engines)
    verdict = page.locator(".verdict.warn p")
    expect(verdict).to_contain_text("Not run this time: idle (last run 2026-01-01 00:00 UTC).")
    old = page.locator(".standings tr", has_text="not run since 2026-01-01")
    expect(old.locator("th b")).to_have_text(["idle"])
    page.goto(f"{three_engines}#cases?item=own[f32]&on=idle")
    expect(page.locator("dialog details[open]")).to_contain_text("its result of 2026-01-01")
    expect(page.locator("#matrix thead")).to_contain_text("idle (old)")


def test_ratios_over_different_baselines_share_one_scale(page, three_engines):
    page.goto(three_engines)
    # The reference takes a quarter of eager's time, so twice eager's is eight times its own.
    expect(page.locator(".speed tbody td b")).to_have_text(["1.00×", "0.500×", "3.00×", "8.00×"])
    expect(page.locator(".speed .fastest")).to_have_text("one")
    page.get_by_role("link", name="Benchmarks").click()
    expect(page.locator(".workload .fastest")).to_have_text("Fastest: one")
    expect(page.locator(".workload tr", has_text="0.250× over eager")).to_contain_text("1.00×")


def test_back_undoes_a_filter_and_closing_an_item_leaves_no_entry(page):
    page.get_by_role("link", name="Cases", exact=True).click()
    page.select_option("[name=show]", "failing")
    page.locator("[name=text]").press_sequentially("swap")
    for close in ("Escape", "Enter"):
        page.get_by_role("link", name="swap[f32]").click()
        page.get_by_role("button", name="Close").press(close)
        page.wait_for_url(lambda url: "item=" not in url)
    page.go_back()
    expect_items(page, "swap", "odd", "both")
    expect(page.locator("[name=text]")).to_have_value("")
    page.go_back()
    expect(page.locator("#count")).to_have_text("305 of 305 items")


def test_search_finds_features_and_the_chosen_backends_statuses(page):
    page.goto(f"{page.url}#cases?text=grad_through_while")
    expect_items(page, "swap")
    page.locator("[name=text]").fill("unsupported")
    expect_items(page, "odd")
    page.select_option("[name=backend]", "left")
    expect(page.locator("#empty")).to_be_visible()


def test_a_stale_link_says_what_is_gone(page):
    page.goto(f"{page.url}#cases?backend=retired&show=failing&item=renamed[f32]")
    expect(page.locator("#notice")).to_contain_text("no backend “retired”")
    expect(page.locator("#notice")).to_contain_text("no item “renamed[f32]”")
    expect_items(page, "swap", "odd", "both")
    page.select_option("[name=show]", "silent")
    expect(page.locator("#notice")).to_be_hidden()


def test_focus_moves_to_the_new_rows_and_never_under_the_header(page):
    page.get_by_role("link", name="Cases", exact=True).click()
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("#matrix tbody th a").nth(100)).to_be_focused()
    header = page.locator("#matrix thead th").first
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        box = header.bounding_box()
        assert page.locator(":focus").bounding_box()["y"] >= box["y"] + box["height"]


def test_each_backend_has_a_badge(site):
    titles = {ElementTree.parse(file).findtext("{*}title") for file in (site / "badges").iterdir()}
    assert titles == {
        "gradspec left: 301/304",
        f"gradspec {MARKUP}: 302/304",
        "gradspec absent: broken",
    }


def test_a_page_for_one_run(pytester):
    write_cases(pytester, case("good"), case("bad", "raise at run"))
    outcome = run(pytester, "mine.yaml", "--gradspec-html=out/report.html", subprocess=True)
    assert outcome.ret == 1
    assert [path.name for path in (pytester.path / "out").iterdir()] == ["report.html"]
    text = (pytester.path / "out/report.html").read_text()
    assert "kernel missing" in text and "50%" in text and "<h1>1 unexpected result</h1>" in text
