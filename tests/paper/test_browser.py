"""The rendered HTML in a real browser: the slider, printing, tables, copying and colours."""

import io
import json
import re
import shutil
import unicodedata

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from analysis import Settings, descend, standardise
from analysis.features.dataset import prepare

RATE, SCALED, STATUS = "#explorer-rate", "#explorer-scaled", "#explorer-status"
TEXT_AND_FIGURES = ("h1", "pre:visible", "table", ".panels img", "#explorer-loss > text")


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on the PATH, so the page is not tested in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def report(checkout, tmp_path):
    """The page alone in a folder, as when it is sent to someone."""
    return shutil.copy(checkout / "_output/report.html", tmp_path / "report.html")


@pytest.fixture
def page(browser, report):
    url, problems = report.as_uri(), []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab = context.new_page()
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("request", lambda r: r.url.startswith((url, "data:")) or problems.append(r.url))
        tab.goto(url)
        yield tab
    assert problems == []


def shown_run(page):
    return json.loads(page.get_attribute(STATUS, "data-run"))


def verdict(page):
    return page.inner_text(STATUS).split(".")[0]


def drag_to_mark(page, pixels_past=0):
    page.locator(RATE).hover()
    page.mouse.down()
    slider, mark = (page.locator(one).bounding_box() for one in (RATE, "#explorer-mark"))
    page.mouse.move(mark["x"] + 1 + pixels_past, slider["y"] + slider["height"] / 2)
    page.mouse.up()


def set_unscaled_limit(page, report, times_scaled_limit):
    """Reload the page with the bowl that features in other units would give."""
    text = page.text_content("#explorer-data")
    data = json.loads(text)
    bowl, unit = data["scaled"], times_scaled_limit**-0.5
    factors = {"H": unit**2, "g": unit, "bottom": 1 / unit, "axes": 1 / unit, "limit": unit**-2}
    data["unscaled"] = bowl | {k: np.multiply(bowl[k], by).tolist() for k, by in factors.items()}
    source = report.read_text(encoding="utf-8")
    assert text in source
    report.write_text(source.replace(text, json.dumps(data)), encoding="utf-8")
    page.reload()
    return data


@pytest.mark.parametrize("scaled", [False, True])
def test_the_slider_matches_descend_and_tips_at_the_limit(page, scaled):
    train = prepare(Settings()).train
    X = np.column_stack([train.inputs["age"], train.inputs["bmi"]])
    X = standardise(X).apply(X) if scaled else X - X.mean(axis=0)
    page.set_checked(SCALED, scaled)
    drag_to_mark(page)
    pictures = set()
    for key, word in (("ArrowLeft", "Stable"), ("PageUp", "Diverging"), ("Home", "Stable")):
        page.press(RATE, key)
        shown = shown_run(page)
        run = descend(X, train.y - train.y.mean(), shown["rate"], 41)
        assert shown["theta"] == pytest.approx(run.path[40, :2], rel=1e-9)
        assert shown["loss"] == pytest.approx(run.losses[40], rel=1e-9)
        assert verdict(page) == word
        assert (run.outcome == "diverged") == (word == "Diverging")
        pictures.add(page.inner_html("#explorer-path"))
    assert len(pictures) == 3


def test_standardising_keeps_the_rate_and_moves_the_limit(page):
    def limit():
        return page.inner_text("#explorer-limit"), page.locator("#explorer-mark").bounding_box()

    drag_to_mark(page)
    page.press(RATE, "ArrowRight")
    rate, (old_limit, old_mark) = shown_run(page)["rate"], limit()
    assert verdict(page) == "Diverging"
    page.press(SCALED, "Space")
    new_limit, new_mark = limit()
    assert (shown_run(page)["rate"], verdict(page)) == (rate, "Stable")
    assert float(old_limit) < float(new_limit) and old_mark["x"] < new_mark["x"]


@pytest.mark.parametrize("ratio", [1e-10, 0.999, 1, 1e10])
def test_both_sides_of_each_limit_can_be_reached_on_a_phone(page, report, ratio):
    page.set_viewport_size({"width": 390, "height": 800})
    data = set_unscaled_limit(page, report, ratio)
    for bowl in ("unscaled", "scaled"):
        page.set_checked(SCALED, bowl == "scaled")
        limit = data[bowl]["limit"]
        for side, key, word in ((-1, "ArrowLeft", "Stable"), (1, "ArrowRight", "Diverging")):
            drag_to_mark(page, 8 * side)
            assert verdict(page) == word
            assert shown_run(page)["rate"] == pytest.approx(limit, rel=0.035, abs=0)
            drag_to_mark(page)
            page.press(RATE, key)
            assert verdict(page) == word
            assert shown_run(page)["rate"] == pytest.approx(limit, rel=0.011, abs=0)
        for key, word in (("Home", "Stable"), ("End", "Diverging")):
            page.press(RATE, key)
            assert verdict(page) == word
            assert not re.search("NaN|Infinity|∞", page.inner_html("#explorer"))


def test_controls_and_picture_agree_after_going_back(page):
    page.check(SCALED)
    page.press(RATE, "End")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(200)  # a browser restores controls after the page has loaded
    picture = page.inner_html("#explorer")
    page.dispatch_event(RATE, "input")  # redraws from the controls
    assert page.inner_html("#explorer") == picture


def printed_pages(page):
    """The text of each A4 page, without its spaces."""
    margin = dict.fromkeys(("top", "right", "bottom", "left"), "2cm")
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4", margin=margin))).pages
    return [squeezed(sheet.extract_text()) for sheet in sheets]


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_solutions_print_and_fold_again(page):
    solutions = page.locator("details").all()
    for number, solution in enumerate(solutions):
        solution.evaluate("(details, text) => details.append(text)", f"End of answer {number}.")
    solutions[0].locator("summary").click()
    printed = "".join(printed_pages(page))
    assert len(solutions) >= 6
    assert all(f"Endofanswer{number}." in printed for number in range(len(solutions)))
    assert page.locator("details[open]").count() == 1


def test_the_explorer_prints_with_its_controls(page):
    # Leave room on the page for the controls, but not for the picture.
    page.locator("figure:has(#explorer)").evaluate(
        """figure => figure.insertAdjacentHTML(
            "beforebegin", '<div style="break-before: page; height: 21cm"></div>')"""
    )
    (sheet,) = (text for text in printed_pages(page) if "Standardisethefeatures" in text)
    assert "lossJ" in sheet and "Atthebottomtheyare" in sheet


def test_a_wide_table_fits_or_says_that_it_scrolls_and_prints_whole(page):
    box = page.locator("#tbl-results .table-box")
    box.locator("td:nth-last-child(-n+2)").evaluate_all(
        "cells => cells.forEach(cell => cell.textContent = '−123,456,789,012')"
    )
    box.locator("td").last.evaluate("cell => cell.textContent = '−987,654,321,098'")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert box.locator("table").bounding_box()["width"] <= box.bounding_box()["width"] + 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    page.set_viewport_size({"width": 700, "height": 800})
    expect(box).to_have_class(re.compile("scrolls"))
    assert "Scroll" in box.evaluate("box => getComputedStyle(box, '::before').content")
    printed = "".join(printed_pages(page))
    assert "987,654,321,098" in printed and "Scrollsideways" not in printed


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_fits_and_its_maths_and_images_show(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert page.evaluate("document.fonts.ready.then(f => [...f].map(x => x.status))") == ["loaded"]
    assert page.locator("math[display=block]").count() >= 12
    assert page.locator("details:not([open])").count() >= 6
    expect(page.locator("#tbl-results .scrolls")).to_have_count(1 if width == 390 else 0)
    expect(page.locator("#tbl-provenance .scrolls")).to_have_count(0)


def test_copy_buttons_copy_the_code_as_it_was_written(page, checkout):
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.locator(".cell-output-stdout .copy").count() == 0
    copied = []
    for button in page.locator(".cell-code .copy").all():
        button.click()
        expect(button).to_have_text("Copied")
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    source = (checkout / "report.qmd").read_text(encoding="utf-8")
    assert len(copied) == page.locator(".cell-code").count() > 0
    assert all(f"\n{code}\n```" in source for code in copied)


def test_without_a_clipboard_the_button_selects_the_code(page):
    page.evaluate("delete Navigator.prototype.clipboard")
    page.click(".copy:has(+ pre.command)")
    assert page.evaluate("String(getSelection())").strip() == page.inner_text("pre.command")


def brightness(page, selector):
    """That of a part's background, from 0 to 1, and how far its ink stands out from it."""
    pixels = imread(io.BytesIO(page.locator(selector).first.screenshot()))[..., :3].mean(axis=2)
    background = np.median(pixels)
    return background, np.abs(pixels - background).max()


@pytest.mark.parametrize("media", ["screen", "print"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_but_prints_light(page, scheme, media):
    page.emulate_media(color_scheme=scheme, media=media)
    for part in TEXT_AND_FIGURES:
        background, contrast = brightness(page, part)
        assert (background < 0.5) == (scheme == "dark" and media == "screen"), part
        assert contrast > 0.5, part


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_is_legible_when_the_browser_forces_it_dark(page, scheme):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    page.emulate_media(color_scheme=scheme)
    assert brightness(page, "h1")[0] < 0.5
    for part in TEXT_AND_FIGURES:
        assert brightness(page, part)[1] > 0.5, part
