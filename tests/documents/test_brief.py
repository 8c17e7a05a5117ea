"""The brief's prose and figures, and the rendered document."""

import re

import numpy as np
import pandas as pd
from helpers import assert_legible, homes, pdf_text, run, visible_text
from pypdf import PdfReader
from reader import Reader, prose

from analysis.typeset import canvas


def test_page_one_has_the_answer_and_no_page_has_mathematics(checkout, insurance):
    pages = PdfReader(checkout / "_output/brief.pdf").pages
    assert len(pages) <= 5
    first = " ".join(pages[0].extract_text().split())
    test = insurance.predictions.query("split == 'test'")
    for prices in (test.best, test.baseline):
        assert f"${(prices - test.actual).abs().mean():,.0f}" in first
    for phrase in ("What matters most: smoker", "bmi matters only where smoker is “yes”"):
        assert phrase in first
    html = checkout / "_output/brief.html"
    for text in (visible_text(html), pdf_text(checkout / "_output/brief.pdf")):
        assert "These are not causes" in text
        assert not re.search(r"(?i)descent|gradient|condition number|RMSE|\?@|{{", text)
    assert "<math" not in html.read_text(encoding="utf-8")


def test_the_documents_link_to_each_other_in_their_own_format(checkout):
    for own, other in (("brief", "report"), ("report", "brief")):
        html = (checkout / f"_output/{own}.html").read_text(encoding="utf-8")
        assert f'href="{other}.html"' in html
        pages = PdfReader(checkout / f"_output/{own}.pdf").pages
        links = [
            link.get("/A", {}).get("/URI") for page in pages for link in page.annotations or []
        ]
        assert f"{other}.pdf" in links


def test_only_makes_one_document_with_no_dead_link_and_no_dropped_cell(save, tmp_path):
    frame = homes(300).assign(owner=[f"Private{n}x" for n in range(300)])
    out = tmp_path / "out"
    done = run("render", save(frame), "--target=price", "--only=brief", "--to=html", "--out", out)
    assert done.returncode == 0, done.stderr
    assert [file.name for file in out.glob("*.html")] == ["brief.html"]
    assert "report.html" not in (out / "brief.html").read_text(encoding="utf-8")
    text = visible_text(out / "brief.html")
    assert "owner" in text
    assert "Private" not in text
    opening = [line for line in done.stdout.splitlines() if line.endswith(".")]
    assert any(line.startswith("What matters most: area") for line in opening)
    assert [line for line in opening if line not in text.replace("’", "'")] == []


def test_no_label_is_cut_short(study_of):
    name = "The distance from the front door to the nearest railway station, in metres"
    level = "A town on the coast with a very long name indeed"
    frame = homes(900).assign(price=lambda f: f.price + 900 * f.area * (f.town == "Bath"))
    study = study_of(frame.rename(columns={"area": name}).replace({"Bath": level}))
    texts, reader = [], Reader(study, with_plots=True)
    for document in ("brief.qmd", "report.qmd"):
        reader.read(document)
    with canvas.styled():
        for axes in reader.panels:
            assert_legible(axes)
            texts += [
                one.get_text() for one in axes.figure.findobj(lambda a: hasattr(a, "get_text"))
            ]
    shown = " ".join(" ".join(texts).split())
    assert "…" not in shown
    assert shown.count(name) >= 3  # ranked, mapped and drawn
    assert level in shown


def test_with_no_signal_it_names_no_driver(study_of):
    noise = np.random.default_rng(0).normal(100, 10, size=(400, 3))
    text = prose(study_of(pd.DataFrame(noise, columns=["a", "b", "price"])), "brief.qmd")
    assert "No model predicts price better than its mean" in text
    assert "No column has a clear effect" in text
    assert "{#tbl-worth}" not in text


def test_the_opening_names_the_rows_left_out_and_the_last_table_the_columns(study_of):
    frame = homes().assign(per_m2=lambda f: f.price / f.area)
    frame.loc[:2, "price"] = None
    study = study_of(frame, target="price", drop="per_m2")
    opening, rest = prose(study, "brief.qmd").split("# What each thing is worth")
    assert "We left out some rows: 3 (target missing)." in opening
    assert "| Left out | per_m2 (as asked) |" in rest


def test_a_cap_and_an_overall_bias_are_named_only_where_they_are(study_of):
    frame = homes(600)
    capped = prose(study_of(frame.assign(price=frame.price.clip(upper=350_000))), "brief.qmd")
    assert "are exactly 350,000, the highest" in capped
    rising = frame.assign(price=frame.price * np.where(frame.index >= 420, 1.1, 1))
    assert "those rows 9% too low" in prose(study_of(rising, split="ordered"), "brief.qmd")
    assert not re.search("the highest\\.|too low", prose(study_of(frame), "brief.qmd"))
