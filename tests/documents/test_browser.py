"""The rendered HTML in a real browser: finding one's way, printing, copying and colours."""

import io
import re
import shutil
import unicodedata

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect
from pypdf import PdfReader

TEXT_AND_FIGURES = (
    "h1",
    "pre.python:visible",
    ".cell-output-stdout:visible",
    "table",
    ".callout",
    ".panels img:visible",
)


@pytest.fixture
def report(checkout, tmp_path):
    """The page alone in a folder, as when it is sent to someone."""
    return shutil.copy(checkout / "_output/report.html", tmp_path / "report.html")


@pytest.fixture
def page(browser, report):
    url, problems = report.as_uri(), []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab = context.new_page()
        tab.set_default_timeout(10_000)
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("request", lambda r: r.url.startswith((url, "data:")) or problems.append(r.url))
        tab.goto(url)
        yield tab
    assert problems == []


@pytest.mark.parametrize(
    ("link", "shown"),
    [("#eq-", "math"), ("#fig-", "img"), ("#ref-", ".csl-entry")],
)
def test_hovering_on_a_reference_previews_it(page, link, shown):
    page.locator(f'main p a[href^="{link}"]:visible').first.hover()
    expect(page.locator(f".tippy-box {shown}").first).to_be_visible()


@pytest.mark.parametrize("width", [390, 800, 1280])
def test_the_contents_are_within_one_action_from_mid_page(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    if width == 390:
        expect(page.locator("#contents-button")).to_be_in_viewport()
        page.click("#contents-button")
    link = page.locator("#TOC a").nth(1)
    expect(link).to_be_in_viewport()
    link.click()
    expect(page.locator(f"{link.get_attribute('data-scroll-target')} h1")).to_be_in_viewport()
    assert link.is_visible() == (width > 390)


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


def test_a_wide_table_fits_or_says_that_it_scrolls_and_prints_whole(page):
    box = page.locator("#tbl-results .table-box")
    box.locator("td:nth-last-child(-n+2)").evaluate_all(
        "cells => cells.forEach(cell => cell.textContent = '−123,456,789,012')"
    )
    box.locator("td").last.evaluate("cell => cell.textContent = '−987,654,321,098'")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    page.set_viewport_size({"width": 390, "height": 800})
    expect(box).to_have_class(re.compile("scrolls"))
    assert "Scroll" in box.evaluate("box => getComputedStyle(box, '::before').content")
    printed = "".join(printed_pages(page))
    assert "987,654,321,098" in printed and "Scrollsideways" not in printed


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_fits_and_its_maths_and_images_show(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert page.evaluate("document.fonts.ready.then(fonts => fonts.check('1em \"Paper Math\"'))")
    numbers = page.locator("main .equation > span:visible").all()
    assert len(numbers) >= 8
    for number in numbers:
        box = number.bounding_box()
        assert re.fullmatch(r"\(\d+\)", number.inner_text()) and box["x"] + box["width"] <= width
    assert page.locator("details:not([open])").count() >= 6
    if width == 1280:
        expect(page.locator(".scrolls")).to_have_count(0)


def test_copy_buttons_copy_the_code_as_it_was_written(page, checkout):
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.locator(".cell-output-stdout .code-copy-button").count() == 0
    copied = []
    for button in page.locator(".cell .code-copy-button").all():
        button.click()
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    source = (checkout / "report.qmd").read_text(encoding="utf-8")
    shown = re.findall(r"#\| echo: true\n(.*?)\n```", source, re.S)
    assert shown and set(shown) <= set(copied)


def brightness(page, selector):
    """That of a part's background, from 0 to 1, and how far its ink stands out from it."""
    pixels = imread(io.BytesIO(page.locator(selector).first.screenshot()))[..., :3].mean(axis=2)
    background = np.median(pixels)
    return background, np.abs(pixels - background).max()


@pytest.mark.parametrize("media", ["screen", "print"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_but_prints_light(page, scheme, media):
    page.emulate_media(color_scheme=scheme, media=media)
    page.reload()
    for part in TEXT_AND_FIGURES:
        background, contrast = brightness(page, part)
        assert (background < 0.5) == (scheme == "dark" and media == "screen"), part
        assert contrast > 0.5, part


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_is_legible_when_the_browser_forces_it_dark(page, scheme):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    page.emulate_media(color_scheme=scheme)
    page.reload()
    assert brightness(page, "h1")[0] < 0.5
    for part in TEXT_AND_FIGURES:
        assert brightness(page, part)[1] > 0.5, part


@pytest.fixture
def phone(browser, report):
    size = {"width": 390, "height": 800}
    with browser.new_context(viewport=size, has_touch=True, is_mobile=True) as context:
        tab = context.new_page()
        tab.goto(report.as_uri())
        yield tab


@pytest.mark.parametrize(("link", "shown"), [("#eq-", "math"), ("#ref-", ".csl-entry")])
def test_a_tap_on_a_reference_previews_it_and_stays_put(phone, link, shown):
    reference = phone.locator(f'main p a[href^="{link}"]:visible').last
    reference.tap()
    expect(phone.locator(f".tippy-box {shown}").first).to_be_visible()
    expect(reference).to_be_in_viewport()
    assert "#" not in phone.url


def test_no_code_scrolls_sideways_on_a_phone(phone):
    phone.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    blocks = phone.locator("main :is(pre, div.sourceCode, textarea):visible")
    hidden = "all => all.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.textContent)"
    assert blocks.count() > 50 and blocks.evaluate_all(hidden) == []
    # Each text box wraps as its coloured copy does.
    gaps = """all => all.map(box => {
        const shown = box.offsetHeight;
        box.style.height = 0;
        return Math.abs(box.scrollHeight - shown);
    })"""
    assert max(phone.locator("main textarea").evaluate_all(gaps)) <= 2


def test_print_splits_no_number_and_a_file_links_to_no_raw_notebook(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 640, "height": 900})
    lines = """all => all.filter(cell => /^[−\\d,.%]+$/.test(cell.textContent)).map(cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })"""
    assert set(page.locator("#tbl-results td").evaluate_all(lines)) == {1}
    assert page.locator('a[href$=".ipynb"]').count() == 0
