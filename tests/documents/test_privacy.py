"""The documents get passed around, so they print no text that only a few rows have."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import homes
from matplotlib.text import Text
from reader import Reader

from analysis import Settings, predict
from analysis.documents.wording import summary
from analysis.files.outputs import results
from analysis.files.pipeline import render
from analysis.reading.privacy import shown
from analysis.tutorial import play
from analysis.tutorial.play.page import describe


@pytest.fixture
def study(study_of):
    frame = homes(300).astype({"area": object, "price": object})
    frame["notes"] = [f"needs work, call 555-0{1000 + row} after six" for row in range(300)]
    frame["agent"] = [f"Secret{row}" if row % 3 == 0 else f"Firm{row % 2}" for row in range(300)]
    frame.loc[:3, "town"] = "Secretville"
    frame.loc[:3, "price"] *= 1.5
    frame.loc[1, "area"] = "ask Secret"
    frame.loc[2, "price"] = "Secret knows"
    return study_of(frame)


@pytest.mark.parametrize("document", ["report.qmd", "brief.qmd"])
def test_no_note_and_no_rare_level_is_printed(study, document):
    reader = Reader(study, with_plots=True)
    texts = [reader.read(document), *map(" ".join, summary(study))]
    texts += [text.get_text() for axes in reader.panels for text in axes.figure.findobj(Text)]
    figures = play.Line(study), play.Limit(study), play.Effects()
    texts += [json.dumps(describe(figure.scene)) for figure in figures]
    for private in ("secret", "555-", "needs work"):
        assert not [text for text in texts if private in text.lower()]


def test_the_first_rows_keep_what_many_rows_share(study):
    first = study.schema.first_rows
    assert first["agent"] == ["(rare)", "Firm1", "(rare)", "Firm0", "Firm1"]
    assert first["area"][:2] == [str(homes(300).area[0]), "(rare)"]


def planted(rows=300, seed=0):
    """A token in every kind of text cell. Those that many rows share are addresses or prose."""
    frame = homes(rows, seed).astype({"area": object})
    names = [f"qzx{chr(97 + row % 26)}{chr(97 + row // 26)}" for row in range(rows)]
    frame["Customer ID"] = [f"{name}@example.com" for name in names]
    frame["agent"] = [f"qzx.agent{row % 3}@example.com" for row in range(rows)]
    frame["body"] = [f"<p>qzx{'abcd'[row % 4]}, sewn by hand.</p>" for row in range(rows)]
    frame["street"] = [name if row % 5 == 0 else "High St" for row, name in enumerate(names)]
    frame["price"] *= (1 + frame.index % 3 / 5) * (1 + frame.index % 4 / 5)
    frame["price"] *= np.where(frame.index % 5 == 0, np.linspace(0.6, 1.4, rows), 1)
    frame.loc[26, "price"] *= 2  # so that the brief lists an odd row
    frame.loc[1:2, "area"] = ["ask qzxann", "12 qzxbob"]
    frame.loc[10:17, "area"] = "mail qzx@example.com"
    return frame


def test_no_planted_token_reaches_a_document_the_model_or_the_results(save, tmp_path):
    frame, out = planted(), tmp_path / "out"
    render(Settings(save(frame)), out, "none", None, lambda stage: None)
    frame["price"] *= np.where(frame.agent.str.contains("agent1"), 1.3, 1)
    study, _ = render(Settings(save(frame)), out, "none", None, lambda stage: None)
    assert study.changes.groups[0].column == "agent" and study.brief.dear_rows
    reader = Reader(study, with_plots=True)
    texts = [reader.read("report.qmd"), reader.read("brief.qmd"), *study.arrays().names]
    texts += [text.get_text() for axes in reader.panels for text in axes.figure.findobj(Text)]
    texts += [(out / name).read_text() for name in ("model.json", "results.json", "results.csv")]
    assert not [text[text.index("qzx") - 99 :][:120] for text in texts if "qzx" in text]
    # The model still knows each of them, and the workbook names them.
    priced = predict(out / "model.json", frame)
    assert not priced.note.str.contains("unseen").any()
    assert "priced like the training rows" in priced.note[10]
    worth = pd.read_excel(out / "brief.xlsx", "Worth", engine="openpyxl")
    assert "qzx.agent1@example.com" in set(worth["to"])


@pytest.mark.parametrize(
    ("pattern", "is_shown"),
    [
        ("{}", True),
        ("INV-{}", True),
        ("5f3ab2c4-9d1e-4c7a-b0ff-beefcafe{}", True),
        ("{name}{}", False),
        ("buyer{}@example.com", False),
        ("{} Mill Lane", False),
    ],
)
def test_an_id_is_printed_only_if_it_is_a_plain_code(study_of, pattern, is_shown):
    names = ["".join(chr(103 + row // 10**at % 10) for at in range(3)) for row in range(200)]
    ids = [pattern.format(1000 + row * 7 % 200, name=name) for row, name in enumerate(names)]
    study = study_of(homes().assign(ref=ids, price=lambda f: f.price * (1 + (f.index == 9) / 2)))
    rows = study.brief.bargains + study.brief.dear_rows
    assert rows and [odd.id for odd in rows] == [
        ids[odd.row - 2] if is_shown else None for odd in rows
    ]


def test_a_level_is_shown_if_five_rows_share_it_and_it_is_short():
    assert [shown("Ash", rows) for rows in (4, 5)] == ["(rare)", "Ash"]
    assert shown("a" * 80, 5) == "a" * 80 and shown("a" * 81, 5).startswith("(text ")
    assert shown("<b>2 @ 5</b>", 5) == "<b>2 @ 5</b>"


def test_private_words_after_a_number_are_no_unit(study_of):
    frame = homes().assign(arrears="", price=homes().price.map("${} mail qzx@example.com".format))
    frame.loc[:2, "arrears"] = [f"{amount} owed by Qzx" for amount in (500, 700, 900)]
    study = study_of(frame.assign(size=frame.rooms.map("{} qzx@example.com".format)))
    assert study.unit == "$" and study.train_rows + study.test_rows == 200
    assert "qzx" not in json.dumps([results(study), study.pricer.to_json()]).lower()
