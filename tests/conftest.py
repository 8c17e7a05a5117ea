import gc
import os
import shutil

# The tests run side by side, and BLAS threads would fight them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pathlib import Path

import pandas as pd
import pytest
from helpers import copy_checkout, quarto
from hypothesis import settings
from playwright.sync_api import sync_playwright

from analysis import Settings, run_study

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_RENDERS = {"checkout", "rendered", "word_files"}
SLOW_FILES = {
    "test_install.py",
    "test_render.py",
    "test_study.py",
    "test_cli.py",
    "test_upgrade.py",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, the tests that share a render go to one worker, which makes it.

    Slow tests go first, so that no worker is left waiting for one at the end.
    """
    items.sort(key=lambda item: item.path.name not in SLOW_FILES)
    for item in items:
        for fixture in SHARED_RENDERS.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(fixture))


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage walks every library that any test imports


@pytest.fixture(scope="session")
def reference():
    if "REFERENCE_DATA" not in os.environ:
        pytest.skip("REFERENCE_DATA is not set, so the outside data is not available")
    return Path(os.environ["REFERENCE_DATA"]).resolve()


@pytest.fixture(scope="session")
def insurance():
    return run_study()


@pytest.fixture
def save(tmp_path):
    """Write a DataFrame, text or bytes to a file, and return its path."""

    def write(content, name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def study_of(save):
    return lambda frame, **options: run_study(Settings(save(frame), **options))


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


@pytest.fixture
def phone(browser):
    problems = []
    size = {"width": 390, "height": 800}
    with browser.new_context(viewport=size, has_touch=True, offline=True) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(error))
        yield tab
    assert problems == []
