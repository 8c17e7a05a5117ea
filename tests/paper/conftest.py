import pytest
from helpers import copy_checkout, quarto


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy of the project, rendered once for every test that only reads it."""
    folder = copy_checkout(tmp_path_factory.mktemp("paper") / "checkout")
    quarto(folder, "render")
    return folder
