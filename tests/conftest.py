import gc
import os

# The tests run side by side, and BLAS threads would fight them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from analysis import Settings, run_study

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED_RENDERS = {"checkout", "rendered", "word_files"}
SLOW_FILES = {"test_install.py", "test_render.py", "test_study.py", "test_cli.py"}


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
