import html
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from nbclient import NotebookClient
from playwright.sync_api import expect
from pypdf import PdfReader

from analysis import InputError, Settings, run_study
from analysis.notes import worded

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-c", "from analysis.cli import main; main()"]


def homes(rows=200, seed=0):
    """A clean table whose price is linear in its columns."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": random.uniform(40, 200, rows).round(1),
            "rooms": random.integers(1, 6, rows),
            "town": random.choice(["Ayr", "Bath", "Cork"], rows),
        }
    )
    price = 50_000 + 1500 * frame.area + 4000 * frame.rooms + 20_000 * (frame.town == "Bath")
    return frame.assign(price=(price + random.normal(0, 8000, rows)).round(2))


def answering(table, target, **options):
    """A study by a user who calls zeros real, keeps each give-away, and drops each doubtful id."""
    answers = {"keep": [], "drop": []}
    for _ in range(5):
        try:
            return run_study(Settings(table, target, **{"zeros": "real", **options, **answers}))
        except InputError as question:
            asked = re.findall(
                r"(?:is, |not, )add ((?:--\w+ (?:'[^']*'|[^\s']*[^\s'.]) ?)+)", str(question)
            )
            if not asked:
                raise
            words = shlex.split(" ".join(asked))
            for option, column in zip(words[::2], words[1::2], strict=True):
                answers[option[2:]].append(column)
    raise AssertionError("the questions never end")


def left_out(table):
    return {worded([why]): why.values["count"] for why in table.source.left_out}


def run(*arguments, **options):
    words = [*COMMAND, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", **options)


def snapshot(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def pdf_text(path):
    return "\n".join(page.extract_text() for page in PdfReader(path).pages)


def quarto(folder, *arguments, check=True, **environment):
    done = subprocess.run(
        ["quarto", *arguments],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def run_notebook(cells, folder):
    """Copies of the cells, run in order in a fresh kernel."""
    notebook = nbformat.v4.new_notebook(cells=nbformat.from_dict(cells))
    NotebookClient(notebook, kernel_name="python3").execute(cwd=folder)
    return notebook.cells


def printed(cell):
    return "".join(output.text for output in cell.outputs).strip()


def visible_text(path):
    page = re.sub(r"<(script|style)\b.*?</\1>", "", path.read_text(encoding="utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).replace("\u2060", "").split())


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def copy_checkout(target):
    """The project's own files, with no environment and no output."""
    ignore = shutil.ignore_patterns(".*", "_output", "__pycache__", "report", "*.pdf", "dist")
    return shutil.copytree(ROOT, target, ignore=ignore)


def assert_legible(axes):
    """Every label lies inside the picture, and no two tick labels touch."""
    figure = axes.figure
    figure.draw_without_rendering()  # which lays it out
    box = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    assert min(box.x0, box.y0, width - box.x1, height - box.y1) > -0.02, axes.get_title("left")
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        boxes = [label.get_window_extent() for at, label in ticks if low <= at <= high]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes), axes.get_title("left")


def press(listing, text=None):
    """Run or check a listing in a page, with another text if one is given. Returns its output."""
    if text is not None:
        listing.get_by_role("textbox").fill(text)
    button = listing.locator(".listing-bar button").first
    button.click()
    expect(button).not_to_have_text("Stop", timeout=90_000)
    return listing.locator(".cell-output-stdout code").text_content().strip()
