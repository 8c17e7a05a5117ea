"""Real renders, in a copy of the checkout."""

import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from helpers import homes, pdf_text, quarto, run, snapshot, visible_text


def render(checkout):
    quarto(checkout, "render")
    return checkout / "_output"


def test_both_formats_are_whole(checkout, insurance):
    out = checkout / "_output"
    for text in (visible_text(out / "report.html"), " ".join(pdf_text(out / "report.pdf").split())):
        assert f"{insurance.experiments['shaped'].test.rmse:,.0f}" in text
        for expected in (
            "def iterate",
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
    options += "--title", "<i>A</i> *b* $c$ {{< meta lang >}}", "--unit", "<u>$*"
    run("render", path, *options, "--out", tmp_path / "out", check=True)

    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in page and "<script>alert" not in page
    shown = visible_text(tmp_path / "out/report.html")
    assert "--numeric '{{< meta title >}}' --numeric '<b>x</b>'" in shown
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
