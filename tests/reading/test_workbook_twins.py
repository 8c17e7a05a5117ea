"""Each kind of workbook gives the result of the same sheet saved as CSV."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from helpers import left_out

from analysis import InputError, Settings
from analysis.reading.table import read_table

TOP, LEFT = 3, 2  # empty rows and columns before the table
SHEET = "R&D"
PRICES = [1000 * (100 + 7 * row) for row in range(40)]
# Beside its value, a cell has an Excel format, the text that this shows, and its type in an .ods.
EUROS = [(price, "[$€-407]#,##0", f"€{price:,}", "currency") for price in PRICES]
FORINTS = [(price, "#,##0 [$Ft-40E]", f"{price:,} Ft", "currency") for price in PRICES]
THOUSANDS = [(price, '#,##0,"k"', f"{price // 1000}k", "float") for price in PRICES]
AREAS = [(area, '0" m²"', f"{area} m²", "float") for area in range(50, 90)]
SHARES = [(share / 100, "0%", f"{share}%", "percentage") for share in range(40)]
POSTCODES = 20 * [(code, "00000", f"{code:05}", "float") for code in (2134, 90210)]
BALANCES = 20 * [
    (amount, '"$"0;[Red]("$"0)', text, "currency") for amount, text in ((5, "$5"), (-7, "($7)"))
]


def write_xlsx(path, columns):
    book = openpyxl.Workbook()
    for j, (name, cells) in enumerate(columns.items(), LEFT + 1):
        book.active.cell(TOP + 1, j, name)
        for i, (value, code, _, _) in enumerate(cells, TOP + 2):
            book.active.cell(i, j, value).number_format = code
    book.save(path)


def write_xls(path, columns):
    book = xlwt.Workbook()
    sheet = book.add_sheet(SHEET)
    for j, (name, cells) in enumerate(columns.items(), LEFT):
        sheet.write(TOP, j, name)
        for i, (value, code, _, _) in enumerate(cells, TOP + 1):
            sheet.write(i, j, value, xlwt.easyxf(num_format_str=code))
    book.save(path)


def write_ods(path, columns):
    def cell(value, code, text, kind):
        if value is None:
            return "<table:table-cell/>"
        attributes = f'office:value-type="{kind}" office:value="{value}"'
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [map(name.format, columns)]
    lines += [[cell(*parts) for parts in row] for row in zip(*columns.values(), strict=True)]
    margin = f'<table:table-cell table:number-columns-repeated="{LEFT}"/>'
    rows = "".join(f"<table:table-row>{margin}{''.join(line)}</table:table-row>" for line in lines)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            '<office:document-content><number:number-style><number:number number:display-factor="'
            '1000"/><number:text>k</number:text></number:number-style><office:body>'
            '<table:table table:name="R&amp;D">'
            f'<table:table-row table:number-rows-repeated="{TOP}">{margin}</table:table-row>'
            f"{rows}</table:table></office:body></office:document-content>",
        )


@pytest.fixture(params=["xlsx", "xls", "ods"])
def twins(request, tmp_path):
    def write(**columns):
        book, text = tmp_path / f"table.{request.param}", tmp_path / "table.csv"
        {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}[request.param](book, columns)
        texts = {name: [cell[2] for cell in cells] for name, cells in columns.items()}
        pd.DataFrame(texts).to_csv(text, index=False)
        return book, text

    return write


def test_units_shares_codes_and_negatives_are_read_as_shown(twins):
    columns = {"area": AREAS, "share": SHARES, "place": POSTCODES, "balance": BALANCES}
    for path in twins(**columns, price=THOUSANDS):
        table = read_table(Settings(path))
        units = [column.number.unit for column in (*table.columns, table.target)]
        assert units == ["m2", "%", "", "$", "k"]
        assert table.values["area"].tolist() == list(range(50, 90))
        assert table.values["share"].tolist() == list(range(40))
        assert table.values["place"].labels == ["02134", "90210"]
        assert table.values["balance"].tolist() == 20 * [5, -7]
        assert (1000 * table.y).tolist() == PRICES


def test_a_rare_currency_leaves_out_its_own_rows_wherever_the_table_starts(twins):
    rare = (0, 7, 8, 39)  # a tenth of them
    prices = [(FORINTS if row in rare else EUROS)[row] for row in range(40)]
    book, text = (read_table(Settings(path)) for path in twins(area=AREAS, price=prices))
    assert book.y.tolist() == text.y.tolist() == np.delete(PRICES, rare).tolist()
    assert left_out(book) == left_out(text)
    assert (book.target.number.unit, book.columns[0].number.unit) == ("€", "m2")


def test_two_common_currencies_are_refused(twins):
    for path in twins(area=AREAS, price=FORINTS[:5] + EUROS[5:]):
        with pytest.raises(InputError, match="mixes the units '€' and 'Ft'"):
            read_table(Settings(path))


def test_formats_stay_with_their_cells_past_a_blank_row(twins):
    blank = [(None, "General", "", "")]
    book, _ = twins(area=AREAS[:9] + blank + AREAS[9:], price=EUROS[:9] + blank + EUROS[9:])
    assert read_table(Settings(book)).y.tolist() == PRICES


def test_a_merged_cell_takes_its_format_down_with_it(tmp_path):
    write_xlsx(path := tmp_path / "table.xlsx", {"share": SHARES, "price": EUROS})
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("C10:C12")
    book.save(path)
    assert read_table(Settings(path)).values["share"][4:9].tolist() == [4, 5, 5, 5, 8]


def test_no_format_is_lost_between_two_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.reading.formats.workbook_size.CHUNK_BYTES", 50)
    write_xlsx(path := tmp_path / "table.xlsx", {"share": SHARES, "price": EUROS})
    assert read_table(Settings(path)).values["share"].tolist() == list(range(40))
