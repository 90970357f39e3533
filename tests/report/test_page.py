"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from verify import POSITIVE, REALS, check, claim, log, named
from verify.report.gallery import gallery
from verify.report.page import report_page
from verify.report.table import Math, Table

HOSTILE = '<img src="x" onerror="document.title=1"> & </math><b>bold</b>'

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")


@claim("paper:1", x=POSITIVE)
def tangent(x):
    return log(x) <= x - 1


@claim("paper:2", origin="printed", expect="refuted", witness={"x": "1/2"}, x=REALS)
def erratum(x):
    """<img src="x" onerror="document.title=1"> & </math><b>bold</b>"""
    return named("square", x * x, latex=r"\text{</math><b>bold</b>}") >= x


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    table = Table("t", "Wide", HOSTILE, ["a", "b"], [[Math("1/2", r"\frac{1}{2}"), "9" * 300], [HOSTILE, ""]])
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report_page("Title", [check(tangent), check(erratum)], [table], gallery()), encoding="utf-8")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page = browser.new_context(offline=True).new_page()
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(path.as_uri())
        yield page


def test_it_is_self_contained_and_its_plots_load(page):
    assert all(url.startswith("data:") for url in page.requested[1:])
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 6 and min(widths) > 100


def test_the_filter_shows_one_verdict(page):
    shown = page.locator("#ledger article:visible .badge")
    page.get_by_label("refuted (1)").check()
    assert shown.all_inner_texts() == ["refuted"]
    page.get_by_label("all", exact=True).check()
    assert shown.all_inner_texts() == ["proved", "refuted"]


def test_errata_have_witnesses_and_text_stays_text(page):
    errata = page.locator("#errata").inner_text()
    assert "x = 1/2" in errata and HOSTILE in errata
    assert page.title() == "Title" and page.locator("b", has_text="bold").count() == 0


def test_formulas_are_typeset(page):
    top, bottom = (part.bounding_box() for part in page.locator("#tables mfrac mn").all())
    assert top["y"] + top["height"] <= bottom["y"]


@pytest.mark.parametrize("width", [360, 1400])
def test_nothing_overflows_the_window(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
