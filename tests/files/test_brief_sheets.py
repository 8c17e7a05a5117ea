import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings
from analysis.files.pipeline import render


@pytest.mark.parametrize(("limit", "value"), [("LISTED_ROWS", 20), ("LISTED_CELLS", 80)])
def test_a_large_table_keeps_the_widest_gaps_each_way(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(f"analysis.brief.oddities.{limit}", value)
    priced = render(Settings(homes()), tmp_path, "none", None, lambda stage: None)[0].predictions
    gaps = np.sort(100 * (priced.actual / priced.best - 1))
    rows = pd.read_excel(tmp_path / "brief.xlsx", "Rows", engine="openpyxl")
    assert sorted(rows["gap (%)"]) == pytest.approx([*gaps[:10], *gaps[-10:]])


def test_a_written_price_is_a_number_and_the_other_cells_are_as_typed(tmp_path):
    frame = homes()
    written = frame.assign(
        price=frame.price.map("${:,.2f}".format), area=frame.area.map("{} m2".format)
    )
    render(Settings(written), tmp_path, "none", None, lambda stage: None)
    rows = pd.read_excel(tmp_path / "brief.xlsx", "Rows", engine="openpyxl")
    assert (list(rows.price), list(rows.area)) == (list(frame.price), list(written.area))


def test_a_long_text_of_emoji_is_cut_to_fit_its_cell(tmp_path):
    frame = homes().assign(remark=["🏠" * 20_000] + 199 * ["fine"])
    render(Settings(frame, drop=["remark"]), tmp_path, "none", None, lambda stage: None)
    rows = pd.read_excel(tmp_path / "brief.xlsx", "Rows", engine="openpyxl")
    assert rows.remark[0] == "🏠" * 16_383
