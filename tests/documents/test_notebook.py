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
    assert text.count('<img src="data:image/png') == page.count("<img ") > 0
    assert len(re.findall(r"(?m)^\|[-:|]+\|$", text)) == page.count("<table") > 0
    assert not (checkout / "_output/brief.ipynb").exists()


# As in a Python that has numpy and matplotlib, and neither our package nor its other libraries.
BARE = """import sys
sys.modules.update(dict.fromkeys(["pandas", "pyarrow", "yaml", "pydantic", "seaborn"]))"""
FROM_THE_ZIP = 'assert "price-report.zip" in analysis.__file__'


def run_bare(cells, folder):
    first, last = map(nbformat.v4.new_code_cell, (BARE, FROM_THE_ZIP))
    return run_notebook([first, *cells, last], folder)[1:-1]


def test_it_runs_in_an_empty_folder_and_each_check_marks_blank_and_solution(notebook, tmp_path):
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
    cells = run_bare([*notebook.cells, *again], tmp_path)
    for shown, ran in zip(notebook.cells, cells[: -len(again)], strict=True):
        if tag(shown) == "check":
            assert printed(ran).startswith("Not yet"), shown.source
        elif shown.cell_type == "code" and tag(shown) != "exercise":
            assert printed(ran).split() == printed(shown).split(), shown.source
    for check in cells[-len(again) + 1 :: 2]:
        assert printed(check).startswith("Right"), check.source


def test_the_lab_has_no_solution_and_ends_in_a_score(notebook, checkout, tmp_path):
    lab = nbformat.read(checkout / "_output/lab.ipynb", nbformat.NO_CONVERT)
    nbformat.validate(lab)
    solutions = [cell.source for cell in notebook.cells if tag(cell) == "solution"]
    blanks = [cell for cell in lab.cells if tag(cell) == "exercise"]
    text = "\n".join(cell.source for cell in lab.cells)
    assert len(blanks) == len(solutions) and not any(source in text for source in solutions)
    assert "def descend" not in text and "](#" not in text
    assert printed(run_bare(lab.cells, tmp_path)[-1]).startswith(f"Score: 0 of {len(blanks)}.")
    for blank, solution in zip(blanks[1:], solutions[1:], strict=True):
        blank.source = solution
    ran = run_bare(lab.cells, tmp_path)
    assert printed(ran[-1]) == f"Score: {len(blanks) - 1} of {len(blanks)}. Still to do: 1."
    [plot] = (cell for cell in ran if tag(cell) == "plot")
    assert "image/png" in plot.outputs[0].data
