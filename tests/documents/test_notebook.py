"""report.ipynb, as a student meets it."""

import re

import nbformat
import pytest
from helpers import printed, run_notebook


@pytest.fixture(scope="module")
def notebook(checkout):
    return nbformat.read(checkout / "_output/report.ipynb", nbformat.NO_CONVERT)


def tag(cell):
    return "".join(cell.metadata.get("tags", []))


def test_it_is_valid_and_holds_the_whole_paper_in_plain_markdown(notebook, checkout):
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert {cell.cell_type for cell in notebook.cells} == {"markdown", "code"}
    assert all(cell.source.strip() for cell in notebook.cells)
    text = "\n".join(cell.source for cell in notebook.cells)
    quarto_syntax = r"\?@|@(fig|tbl|eq|sec)-|\[@|:::|{python}|{#|#\||paper\.(figure|table)|<script"
    assert not re.search(quarto_syntax, text)
    assert set(re.findall(r"\]\(#([\w-]+)\)", text)) <= set(re.findall(r'id="([\w-]+)"', text))
    page = (checkout / "_output/report.html").read_text(encoding="utf-8")
    assert text.count('<img src="data:image/svg+xml') == page.count("<img ") > 0
    assert len(re.findall(r"(?m)^\|[-:|]+\|$", text)) == page.count("<table") > 0
    assert not (checkout / "_output/brief.ipynb").exists()


def test_it_runs_and_each_check_refuses_the_blank_and_passes_the_solution(notebook, checkout):
    blanks, checks, solutions = (
        [cell for cell in notebook.cells if tag(cell) == name]
        for name in ("exercise", "check", "solution")
    )
    assert len(blanks) == len(checks) == len(solutions) > 0
    again = [
        nbformat.v4.new_code_cell(cell.source)
        for pair in zip(solutions, checks, strict=True)
        for cell in pair
    ]
    cells = run_notebook([*notebook.cells, *again], checkout / "_output")
    for shown, ran in zip(notebook.cells, cells[: -len(again)], strict=True):
        if tag(shown) == "check":
            assert printed(ran).startswith("Not yet"), shown.source
        elif shown.cell_type == "code":
            assert printed(ran).split() == printed(shown).split(), shown.source
    for check in cells[-len(again) + 1 :: 2]:
        assert printed(check).startswith("Right"), check.source
