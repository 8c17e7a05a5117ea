"""The row numbers that a spreadsheet shows."""

import pickle

import openpyxl
import pandas as pd
import pytest

from analysis.reading.formats.opening import open_sheet
from analysis.reading.sheet import Asked

ROWS = [f"{size},{10 * size},red" for size in range(11, 17)]
HEADER = "size,price,colour"


def shown(table):
    sheet = open_sheet(table, Asked())
    numbering = pickle.loads(pickle.dumps(sheet.numbering))
    return numbering(range(1, len(sheet) + 1)).tolist()


@pytest.mark.parametrize(
    ("lines", "numbers"),
    [
        ([HEADER, *ROWS], [2, 3, 4, 5, 6, 7]),
        (ROWS, [1, 2, 3, 4, 5, 6]),
        (["Sales", "", HEADER, *ROWS], [4, 5, 6, 7, 8, 9]),
        ([HEADER, "metres,euros,", *ROWS], [3, 4, 5, 6, 7, 8]),
        ([HEADER, "", *ROWS[:2], ",,", "", *ROWS[2:], ""], [3, 4, 7, 8, 9, 10]),
        (['size,price,"the\ncolour"', '9,90,"pale\nred"', *ROWS], [2, 3, 4, 5, 6, 7, 8]),
    ],
)
def test_text_is_numbered_as_a_spreadsheet_opens_it(tmp_path, lines, numbers):
    (tmp_path / "sales.csv").write_text("\n".join(lines) + "\n")
    assert shown(tmp_path / "sales.csv") == numbers


def test_a_sheet_need_not_start_in_its_corner(tmp_path):
    book = openpyxl.Workbook()
    book.active["C4"], book.active["D4"] = "size", "price"
    for row in (5, 6, 8, 9):
        book.active[f"C{row}"], book.active[f"D{row}"] = row, 10 * row
    book.save(tmp_path / "sales.xlsx")
    assert shown(tmp_path / "sales.xlsx") == [5, 6, 8, 9]


def test_typed_tables_are_numbered_below_one_header(tmp_path):
    frame = pd.DataFrame({"size": [1, 2, 3], "price": [5, 6, 7]})
    frame.to_parquet(tmp_path / "sales.parquet")
    assert shown(frame) == shown(tmp_path / "sales.parquet") == [2, 3, 4]
