"""The workbooks that we write, read back by another library."""

import openpyxl
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from analysis.errors import InputError
from analysis.files.workbook_out import cut_to_fit, save_workbook


def saved(tmp_path, columns):
    save_workbook({"Rows": pa.table(columns)}, tmp_path / "book.xlsx")
    return openpyxl.load_workbook(tmp_path / "book.xlsx")["Rows"]


def values(sheet):
    return [cell.value for cell in sheet["A"][1:]]


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.com", "<r>a & b</r>", " 東京 ", "12"]
    sheet = saved(tmp_path, {"=name": texts})
    assert [cell.value for cell in sheet["A"]] == ["=name", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["12", "", "-3"], [12, None, -3]),
        (["0.50", "7"], [0.5, 7]),
        (["-37.79960000000001"], [-37.79960000000001]),
        (["02134", "90210"], ["02134", "90210"]),
        (["1234567890123456", "1"], ["1234567890123456", "1"]),
        (["0.12345678901234567891"], ["0.12345678901234567891"]),
        (["1,200", "5"], ["1,200", "5"]),
    ],
)
def test_typed_numbers_become_numbers_unless_something_is_lost(tmp_path, typed, read):
    assert values(saved(tmp_path, {"cells": typed})) == read


def test_a_sheet_is_ready_to_read(tmp_path):
    sheet = saved(tmp_path, {"price": [123456.789, float("nan"), 2000.0], "sold": [True] * 3})
    assert values(sheet) == [123456.789, None, 2000]
    assert sheet["A2"].number_format == "#,##0"
    assert sheet["B2"].value is True
    assert sheet["A1"].font.bold
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:B4")


def test_every_row_and_character_arrives_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.files.workbook_out.BATCH_ROWS", 2)
    texts = ["bell\a", "two\r\nlines", "_x0041_", "</t>&amp;", ""]
    saved(tmp_path, {"text": texts, "size": [1, 2, None, 4, 5], "rooms": range(5)})
    book = CalamineWorkbook.from_path(tmp_path / "book.xlsx")
    rows = book.get_sheet_by_name("Rows", load_merged_cells=False).to_python()
    assert list(zip(*rows[1:], strict=True)) == [tuple(texts), (1, 2, "", 4, 5), (0, 1, 2, 3, 4)]


def test_the_same_data_gives_the_same_bytes(tmp_path):
    sheets = {"Rows": pa.table({"price": [1.5]}), "Empty": pa.table({"level": pa.array([], "f8")})}
    for name in ("one.xlsx", "two.xlsx"):
        save_workbook(sheets, tmp_path / name)
    assert (tmp_path / "one.xlsx").read_bytes() == (tmp_path / "two.xlsx").read_bytes()
    assert openpyxl.load_workbook(tmp_path / "one.xlsx").properties.modified.year == 2000


@pytest.mark.parametrize(
    ("cells", "limit"),
    [
        (pa.nulls(2**20), "1,048,575 rows"),
        (["a" * 2**15], "32,767 characters"),
        (["🏠" * 2**14], "32,767 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused(tmp_path, cells, limit):
    with pytest.raises(InputError, match=limit):
        saved(tmp_path, {"cells": cells})
    assert not (tmp_path / "book.xlsx").exists()


def test_a_text_is_cut_to_what_a_cell_holds_in_utf16_units(tmp_path):
    full = "a" + "🏠" * (2**14 - 1)
    cut = cut_to_fit(pa.array(["short", full, full + "b", "🏠" * 2**14]))
    assert values(saved(tmp_path, {"cells": cut})) == ["short", full, full, full[1:]]
