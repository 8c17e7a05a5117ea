"""Python in the page: how long a reader waits after Run, and what the page carries for it."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Locator, sync_playwright
from timing import under

OPENINGS = 3  # of the page, each in a new browser


def wait_after_run(listing: Locator) -> float:
    """In seconds, by the page's own clock."""
    until_done = """button => new Promise(done => {
        const start = performance.now();
        button.click();
        const watcher = new MutationObserver(() => done(performance.now() - start));
        watcher.observe(button, {childList: true});
    })"""
    return listing.locator(".listing-bar button").first.evaluate(until_done) / 1000


def run() -> None:
    with tempfile.TemporaryDirectory() as out, sync_playwright() as playwright:
        command = "price-report", "render", "--only", "report", "--to", "html", "--out", out
        subprocess.run(command, check=True, capture_output=True)
        file, first, later = Path(out, "report.html"), [], []
        for _ in range(OPENINGS):
            with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                page = browser.new_page()
                page.goto(file.as_uri())
                opening, *others = page.locator("main .listing").all()
                first.append(wait_after_run(opening))
                later.append(max(map(wait_after_run, others)))
        added = re.search(r'const setup = {"bundle".*?</script>', file.read_text("utf-8"), re.S)[0]
    under("The first **Run** in the page", median(first), 6, "s")
    under("The slowest later **Run** or **Check**", median(later), 0.5, "s")
    under("The page's scripts, with the package", len(added.encode()) / 1000, 300, "kB")
