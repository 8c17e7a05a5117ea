import shutil

import pytest
from helpers import copy_checkout, quarto
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy of the project, rendered once for every test that only reads it."""
    folder = copy_checkout(tmp_path_factory.mktemp("paper") / "checkout")
    quarto(folder, "render")
    return folder


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("no Chromium on the PATH, so the page is not tested in a browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
