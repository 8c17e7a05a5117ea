"""The documents get passed around, so they print no text that only a few rows have."""

import json

import pytest
from documents import Reader
from helpers import homes
from matplotlib.text import Text

from analysis.paper import play
from analysis.paper.play.page import describe
from analysis.paper.wording import summary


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
