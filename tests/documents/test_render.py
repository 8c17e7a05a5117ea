"""Real renders, in a copy of the checkout."""

import json
import re
import shutil
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas as pd
import pytest
from helpers import homes, pdf_text, printed, quarto, run, run_notebook, snapshot, visible_text
from pypdf import PdfReader

import analysis


def render(checkout):
    quarto(checkout, "render", "report.qmd", "--to", "html")
    return checkout / "_output"


def test_both_formats_are_whole(checkout, insurance):
    out = checkout / "_output"
    for text in (visible_text(out / "report.html"), " ".join(pdf_text(out / "report.pdf").split())):
        assert f"{insurance.experiments['shaped'].test.rmse:,.0f}" in text
        for expected in ("def descend", "Check yourself", "Appendix A", "doi.org/10.", "Table 7"):
            assert expected in text
        assert not re.search(r"Warning|Traceback|\?@|@(fig|tbl|eq|sec)-|:::|{{|{python}", text)
    assert not [*checkout.glob("*.html"), *checkout.glob("*.pdf"), *checkout.glob("*.typ")]
    links = re.findall(r'<li><a href="(report\.\w+)"', (out / "report.html").read_text("utf-8"))
    assert links == ["report.pdf", "report.ipynb"]


def test_the_pdf_gives_the_page_of_each_answer_and_has_no_checks(checkout):
    pages = [
        " ".join(page.extract_text().split())
        for page in PdfReader(checkout / "_output/report.pdf").pages
    ]
    text, source = " ".join(pages), (checkout / "report.qmd").read_text(encoding="utf-8")
    answers = re.findall(r"(Answer \d+), on page (\d+)", text)
    assert len(answers) == source.count("::: question")
    assert all(f"{name}, for page" in pages[int(page) - 1] for name, page in answers)
    solutions = re.findall(r"Solution on page (\d+)", text)
    assert len(solutions) == source.count("::: exercise")
    for number, page in enumerate(solutions, 1):
        assert f"Exercise {number}, from page" in pages[int(page) - 1]
    assert "analysis.check" not in text


def test_the_same_data_gives_the_same_files_and_new_data_new_ones(checkout, tmp_path):
    """Whatever kernels and matplotlib settings the user has."""
    copy = shutil.copytree(checkout, tmp_path / "copy")
    settings = "text.usetex: True\nfont.size: 30\nsavefig.bbox: tight\naxes.grid: True\n"
    (copy / "matplotlibrc").write_text(settings)
    kernels = tmp_path / "jupyter"
    for name in ("python3", "a"):
        (kernels / "kernels" / name).mkdir(parents=True)
        broken = {"argv": ["false"], "language": "python", "display_name": name}
        (kernels / "kernels" / name / "kernel.json").write_text(json.dumps(broken))
    quarto(copy, "render", "--to", "pdf", JUPYTER_PATH=str(kernels), JUPYTER_DATA_DIR=str(kernels))
    before = json.loads((copy / "_output/results.json").read_bytes())
    assert snapshot(copy / "figures") == snapshot(checkout / "figures")
    assert (copy / "_output/results.csv").read_bytes() == (
        checkout / "_output/results.csv"
    ).read_bytes()

    table = copy / "data/insurance.csv"
    pd.read_csv(table).assign(charges=lambda f: f.charges * 2).to_csv(table, index=False)
    after = json.loads((render(copy) / "results.json").read_bytes())
    old, new = (one["experiments"]["scaled"]["test"]["rmse"] for one in (before, after))
    assert new == pytest.approx(2 * old) and after["data"]["sha256"] != before["data"]["sha256"]
    assert snapshot(copy / "figures") != snapshot(checkout / "figures")
    text = visible_text(copy / "_output/report.html")
    assert f"{new:,.0f}" in text and after["data"]["sha256"] in "".join(text.split())
    assert not (copy / "_output/report.pdf").exists()


def test_users_text_stays_text(save, tmp_path):
    names = ["<b>x</b>", "a_b*c", "@fig-x", "#let", "/ x", "{{< meta title >}}", "_x", "a|b"]
    names += ["总价", "- a--b...", "1. `c` \\ // d", '"e" ~f~ [g](h)', "`{python} 6*7`"]
    random = np.random.default_rng(0)
    frame = homes().rename(columns={"price": "$price$", "area": "</script><script>"})
    frame["town"] = frame.town.replace({"Bath": "<script>alert(1)</script>", "Cork": "=$a$"})
    frame[names] = random.uniform(0, 9, (200, len(names)))
    frame["{{< meta title >}}"] *= 50  # the widest also reach the figures
    path = save(frame, "@a_*b*.csv")
    options = "--target", "$price$", "--numeric", "{{< meta title >}}", "--numeric", "<b>x</b>"
    options += "--title", "<i>A</i> *b* $c$ @d {{< meta lang >}}", "--unit", "<u>$*"
    run("render", path, *options, "--out", tmp_path / "out", check=True)

    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in page and "<script>alert" not in page
    shown = visible_text(tmp_path / "out/report.html")
    assert "--numeric '{{< meta title >}}' --numeric '<b>x</b>'" in shown
    assert shown.startswith(options[-3]) and shown.count(options[-3]) == 3  # tab, heading, command
    assert pdf_text(tmp_path / "out/report.pdf").startswith("<i>A</i> *b*")
    assert "-\u2060-target" not in page  # the command can be pasted
    printed = "".join(pdf_text(tmp_path / "out/report.pdf").replace("\u2060", "").split())
    for name in (*frame.columns, "<script>alert(1)</script>", "=$a$", path.name, *options[-3::2]):
        assert name in shown
        assert name == "总价" or name.replace(" ", "") in printed  # the PDF needs a font for that
    cells = nbformat.read(tmp_path / "out/report.ipynb", 4).cells
    unescaped = "".join(re.sub(r"\\.", "", cell.source) for cell in cells)
    assert not re.search("<script>alert|<b>x</b>(?!')|<i>A</i>(?! \\*b)", unescaped)
    assert "$price$ (<u>$*)" in list(
        ElementTree.parse(tmp_path / "out/figures/distribution-1.svg").getroot().itertext()
    )


def test_on_a_large_table_the_listings_work_on_a_sample_and_say_so(save, tmp_path):
    save(homes(16_000).assign(price=lambda f: f.price - 150_000))
    options = "--drop", "rooms", "--seed", "3", "--epochs", "50", "--to", "ipynb"
    run("render", "table.csv", *options, cwd=tmp_path, check=True)
    cells = nbformat.read(tmp_path / "report/report.ipynb", 4).cells
    assert any("a sample" in cell.source for cell in cells)
    assert len(analysis.load(tmp_path / "report/features.npz").y) == 10_000
    for shown, ran in zip(cells, run_notebook(cells, tmp_path / "report"), strict=True):
        if shown.get("outputs"):
            assert printed(ran).split() == printed(shown).split()


def test_the_main_line_of_the_pdf_is_short(checkout):
    pdf = PdfReader(checkout / "_output/report.pdf")
    (exercises,) = (one for one in pdf.outline if "Exercises" in getattr(one, "title", ""))
    assert pdf.get_destination_page_number(exercises) < 15
