"""Python in the page: from a file, with no network, in a real browser."""

import base64
import io
import re
import shutil
import zipfile

import pytest
from helpers import homes, press, run
from playwright.sync_api import expect


@pytest.fixture
def open_page(browser):
    problems = []
    with browser.new_context(offline=True) as context:

        def opened(file):
            tab = context.new_page()
            tab.on("pageerror", lambda error: problems.append(error))
            tab.goto(file.as_uri())
            return tab

        yield opened
    assert problems == []


@pytest.fixture
def page(open_page, checkout):
    return open_page(checkout / "_output/report.html")


def assert_every_listing_prints_what_the_render_did(page):
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    listings = page.locator(".listing:not([data-check])").all()
    outputs = page.locator(".listing:not([data-check]) .cell-output-stdout code")
    rendered = [text.strip() for text in outputs.all_text_contents()]
    assert len(listings) > 20 and sum(map(bool, rendered)) > 14
    outputs.evaluate_all("all => all.forEach(output => output.textContent = 'not run')")
    assert list(map(press, listings)) == rendered
    expect(page.locator(".listing-error")).to_have_count(0)


def test_every_listing_prints_what_the_render_did(page):
    assert page.evaluate("globalThis.priceReportRuntime") is None  # until the first Run
    assert_every_listing_prints_what_the_render_did(page)


def test_a_users_rows_run_from_beside_the_page_and_are_not_in_it(open_page, save, tmp_path):
    frame = homes(400).assign(price=lambda f: f.price * 1.004**f.area)
    run("render", save(frame), "--only", "report", "--to", "html", cwd=tmp_path, check=True)
    out = tmp_path / "report"
    assert_every_listing_prints_what_the_render_did(open_page(out / "report.html"))
    bundle = re.search(r'"bundle":"(.*?)"', (out / "report.html").read_text("utf-8"))[1]
    names = zipfile.ZipFile(io.BytesIO(base64.b64decode(bundle))).namelist()
    assert [name for name in names if not name.endswith(".py")] == [
        "analysis/tutorial/insurance.npz"
    ]
    (out / "report-rows.js").unlink()
    assert "run on the bundled" in press(open_page(out / "report.html").locator(".listing").first)


def test_an_edit_runs_those_above_explodes_survives_a_reload_and_resets(page):
    listing = page.locator(".listing", has_text="warmup.PLANTED").first
    box = listing.get_by_role("textbox")
    original, printed = box.input_value(), listing.locator(".cell-output-stdout").inner_text()
    assert "nan" in press(listing, original.replace("rate=0.01", "rate=0.1"))
    expect(listing.locator(".listing-losses")).to_contain_text("The loss rose")
    page.reload()
    assert "rate=0.1," in box.input_value()
    listing.get_by_role("button", name="Reset").click()
    listing.get_by_role("button", name="Undo").click()
    assert "rate=0.1," in box.input_value()
    listing.get_by_role("button", name="Reset").click()
    assert box.input_value() == original and press(listing) == printed.strip()


def test_an_error_shows_the_readers_line_and_stop_ends_an_endless_loop(page):
    listing = page.locator(".listing").nth(1)
    press(listing, "x = 1\nnp.ones(2) @ np.ones(3)")
    expect(listing.locator(".listing-error")).to_have_text(re.compile(r"^Line 2: np.*\nValueError"))
    listing.get_by_role("textbox").fill("while True:\n    pass")
    listing.get_by_role("button", name="Run").click()
    listing.get_by_role("button", name="Stop").click()
    expect(listing.get_by_role("status")).to_contain_text("Stopped")
    assert listing.get_by_role("textbox").input_value() == "while True:\n    pass"
    page.reload()  # the loop is still there, and must hold up no listing below
    assert press(page.locator(".listing").nth(2))
    assert press(listing, "print(data.X.shape)") == "(936, 8)"


def test_an_exercise_is_worked_by_keyboard_and_stays_done(page):
    exercise = page.locator('.listing[data-check*="rmse"]')
    box, verdict = (
        exercise.get_by_label(re.compile("exercise 6")),
        exercise.locator(".listing-verdict"),
    )
    box.fill("if 1:\n    if 2:")
    box.press_sequentially("\n")
    box.press("Backspace")
    assert box.input_value() == "if 1:\n    if 2:\n    "
    box.fill("")
    box.press_sequentially("def my_rmse(a, p):\nreturn np.mean((a - p) ** 2)")
    box.press("Control+Enter")
    expect(verdict).to_contain_text("if you leave out the root", timeout=90_000)
    box.press_sequentially(" ** 0.5")
    box.press("Tab")
    page.keyboard.press("Enter")
    expect(verdict).to_have_text("Right.")
    page.reload()
    expect(page.locator(".listing-score")).to_have_text(re.compile(r"^1 of \d+ exercises done"))
    assert box.input_value().endswith("\n    return np.mean((a - p) ** 2) ** 0.5")


def test_the_page_alone_says_where_its_code_can_be_run(open_page, checkout, tmp_path):
    page = open_page(shutil.copy(checkout / "_output/report.html", tmp_path / "alone.html"))
    listing = page.locator(".listing").nth(1)
    printed = listing.locator(".cell-output-stdout").inner_text()
    assert press(listing) == printed.strip()
    expect(listing).to_contain_text("open this page in the folder that it came in")
    expect(page.locator(".listing-bar:visible, main textarea:visible")).to_have_count(0)
