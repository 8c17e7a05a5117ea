"""Real renders, in a copy of the checkout."""

import html
import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from helpers import homes, pdf_text, quarto, run, snapshot, visible_text
from pypdf import PdfReader


def render(checkout):
    quarto(checkout, "render")
    return checkout / "_output"


def test_both_formats_are_whole(checkout, insurance):
    out = checkout / "_output"
    for text in (visible_text(out / "report.html"), " ".join(pdf_text(out / "report.pdf").split())):
        assert f"{insurance.experiments['shaped'].test.rmse:,.0f}" in text
        for expected in (
            "def descend",
            "They agree: True",
            "determined: False",
            "Naihua",
            "Table 7",
        ):
            assert expected in " ".join(text.split())
        assert not re.search(r"Warning|Traceback|\?@|@(fig|tbl|eq|sec)-|:::|{{|{python}", text)
    assert not [*checkout.glob("*.html"), *checkout.glob("*.pdf"), *checkout.glob("*.typ")]
    assert "Appendix: solutions" in pdf_text(out / "report.pdf")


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
    quarto(copy, "render", JUPYTER_PATH=str(kernels), JUPYTER_DATA_DIR=str(kernels))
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
    for text in (visible_text(copy / "_output/report.html"), pdf_text(copy / "_output/report.pdf")):
        assert f"{new:,.0f}" in text and after["data"]["sha256"] in "".join(text.split())


def test_users_text_stays_text(save, tmp_path):
    names = ["<b>x</b>", "a_b*c", "@fig-x", "#let", "/ x", "{{< meta title >}}", "_x", "a|b"]
    names += ["总价", "- a--b...", "1. `c` \\ // d", '"e" ~f~ [g](h)', "`{python} 6*7`"]
    random = np.random.default_rng(0)
    frame = homes().rename(columns={"price": "$price$", "area": "</script><script>"})
    frame["town"] = frame.town.replace({"Bath": "<script>alert(1)</script>", "Cork": "=$a$"})
    frame[names] = random.uniform(0, 9, (200, len(names)))
    frame["{{< meta title >}}"] *= 50  # the two widest also reach the interactive figure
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
    labels = json.loads(re.search(r'id="explorer-data"[^>]*>(.*?)</script>', page)[1])["labels"]
    assert labels == ["weight of {{< meta title >}}", "weight of </script><script>"]
    assert "$price$ (<u>$*)" in list(
        ElementTree.parse(tmp_path / "out/figures/distribution-1.svg").getroot().itertext()
    )


def listings(page):
    """Each listing of Python that a page shows, with what the page says it prints."""
    blocks = re.findall(r"<pre([^>]*)>(.*?)</pre>", page.read_text(encoding="utf-8"), re.S)
    found = []
    for attributes, body in blocks:
        text = html.unescape(re.sub("<[^>]*>", "", body))
        if "python" in attributes:
            found.append([text, ""])
        elif "command" not in attributes:
            found[-1][1] += text + "\n"
    return found


def printed(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def assert_listings_print_what_the_page_shows(page, folder):
    code, shown = zip(*listings(page), strict=True)
    assert len(code) > 20 and printed("\n".join(code), folder) == " ".join(shown).split()


def test_the_shown_code_runs_as_pasted(checkout):
    assert_listings_print_what_the_page_shows(checkout / "_output/report.html", checkout)


def test_on_a_large_table_it_works_on_a_sample_and_says_so(save, tmp_path):
    save(homes(16_000).assign(price=lambda f: f.price - 150_000))
    options = "--drop", "rooms", "--seed", "3", "--epochs", "50", "--to", "html"
    run("render", "table.csv", *options, cwd=tmp_path, check=True)
    assert "works on a sample" in visible_text(tmp_path / "report/report.html")
    assert_listings_print_what_the_page_shows(tmp_path / "report/report.html", tmp_path)


def test_each_solution_runs_after_the_set_up_alone(checkout):
    found = listings(checkout / "_output/report.html")
    at = next(at for at, (code, _) in enumerate(found) if "made-up log prices" in code)
    assert len(found[at + 1 :]) >= 9
    for code, shown in found[at + 1 :]:
        assert printed(f"{found[at][0]}\n{code}", checkout) == shown.split()


def test_the_pdf_is_short_and_keeps_each_figure_in_its_section(checkout):
    assert len(PdfReader(checkout / "_output/report.pdf").pages) <= 20
    marks = r"(?m)^(\d+) +(?:The|A|Why|Scaling|Did|What)[^.\n]*$|^Figure\s(\d+):"
    in_pdf = re.findall(marks, pdf_text(checkout / "_output/report.pdf"))
    source = (checkout / "report.qmd").read_text(encoding="utf-8").split("# Exercises")[0]
    in_source = re.findall(r"(?m)^# .*{#sec|^::: {#fig", source)
    assert [bool(figure) for _, figure in in_pdf] == ["fig" in mark for mark in in_source]
