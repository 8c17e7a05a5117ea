import gzip
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import homes, left_out

from analysis import InputError, Settings, limits
from analysis.notes import worded
from analysis.reading.table import read_new_rows, read_table, read_test_table

CLEAN = homes(30)
TEXT = CLEAN.to_csv(index=False)
EUROPEAN = CLEAN.to_csv(index=False, sep=";", decimal=",")
FIGURES = (
    f",,Ayr Total,{CLEAN.price.sum()}\n,,Median,{CLEAN.price.median()}\n,,Max,{CLEAN.price.max()}\n"
)


def assert_clean(table):
    assert list(table.values) == ["area", "rooms", "town"]
    np.testing.assert_array_equal(table.y, CLEAN.price)
    np.testing.assert_array_equal(table.values["area"], CLEAN.area)
    towns = table.values["town"]
    assert [towns.labels[code] for code in towns.codes] == list(CLEAN.town)
    assert list(table.rows) == list(range(1, 31))


SAVED = {
    "semicolon": EUROPEAN,
    "tab": TEXT.replace(",", "\t"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": "\ufeff" + TEXT,
    "blank rows": "\n" + TEXT.replace("\n", "\n\n,,,\n  \n"),
    "title": "House prices\nExported, 2024\n\n" + TEXT,
    "padded title": "House prices;;;\n;;;\n" + EUROPEAN,
    "spaces": TEXT.replace(",", " , "),
    "trailing delimiter": TEXT.replace("\n", ",\n").replace(",\n", "\n", 1),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "labelled total": TEXT + f",,Total,{CLEAN.price.sum():.0f}\n",
    "Japanese figures": TEXT + f",,合計,{CLEAN.price.sum()}\n,,平均,{CLEAN.price.mean()}\n",
    "German figures": TEXT + f",,Summe,{CLEAN.price.sum()}\n,,Mittelwert,{CLEAN.price.mean()}\n",
    "spread": TEXT + f",,Min,{CLEAN.price.min()}\n,,Std dev,{CLEAN.price.std()}\n",
    "bare total": TEXT + f",,,{CLEAN.price.sum():.2f}\n",
    "footer": TEXT + "\nSource: Land Registry, ONS, Zoopla, Rightmove, 2024\n",
    "statistics and notes": TEXT + FIGURES + "A note\n" * 9,
    "spaces and decimal commas": "Prices\n\n" + CLEAN.to_csv(index=False, sep=" ", decimal=","),
    "runs of spaces": CLEAN.to_string(index=False),
    "R's write.table": CLEAN.set_axis(range(1, 31)).to_csv(sep=" ", index_label=False, quoting=2),
    "R's write.table with tabs": CLEAN.to_csv(sep="\t", index_label=False),
    "a long cell": CLEAN.assign(
        about=["Big, airy; nice. " * 12_000, *(f"a{c}" * (n + 1) for n, c in enumerate("x" * 29))]
    ),
    "wide title": "Exported by,Ann,on,Monday\n" + TEXT,
    "quotes after spaces": CLEAN.to_csv(index=False, quoting=1).replace(",", ", "),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(save, kind):
    assert_clean(read_table(Settings(save(SAVED[kind]))))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-8", "总价 £"), ("utf-16", "总价"), ("cp1252", "Price in £"), ("gbk", "总价")],
)
def test_encodings(save, encoding, name):
    path = save(TEXT.replace("price", name).encode(encoding))
    assert_clean(read_table(Settings(path, name)))


def test_excel_and_parquet(tmp_path):
    CLEAN.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    CLEAN.to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.parquet"):
        assert_clean(read_table(Settings(tmp_path / name)))


def test_no_header_makes_every_row_data(save):
    table = read_table(Settings(save("".join(f"5.9{i % 7}E+00,{i}.5E+01\n" for i in range(12)))))
    assert (table.target.name, len(table.y), table.y[0]) == ("column 2", 12, 5)
    assert table.values["column 1"][1] == 5.91


def test_short_rows_keep_their_place(save):
    lines = CLEAN[["price", "area", "rooms"]].to_csv(index=False).splitlines()
    lines[4] = lines[4].rsplit(",", 1)[0]
    table = read_table(Settings(save("Title\n\n" + "\n".join(lines))))
    np.testing.assert_array_equal(table.y, CLEAN.price)
    assert list(np.flatnonzero(np.isnan(table.values["rooms"]))) == [3]
    assert "short rows, padded with blanks: 1" in worded(table.source.notes).split("; ")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("short", [0, 1])
def test_a_file_of_many_blocks_keeps_every_row_in_its_place(tmp_path, monkeypatch, encoding, short):
    monkeypatch.setattr("analysis.reading.formats.delimited.BLOCK_BYTES", 1024)
    frame = homes(600).assign(street='Rue "Été",\nsecond floor')[["price", "street", "area"]]
    text = frame.to_csv(index=False)
    text = text.rsplit(",", 1)[0] + "\n" if short else text
    (tmp_path / "a.csv").write_text(f"Title\n\n{text}", encoding)
    table = read_table(Settings(tmp_path / "a.csv", encoding=encoding))
    np.testing.assert_array_equal(table.y, frame.price)
    np.testing.assert_array_equal(
        table.values["area"], [*frame.area[: 600 - short], *[np.nan] * short]
    )
    assert table.cells("street").texts.to_pylist() == ['Rue "Été",\nsecond floor']


def test_target_is_matched_loosely_and_near_names_are_listed(save):
    assert read_table(Settings(save(TEXT), " Price")).target.name == "price"
    with pytest.raises(InputError, match="nearest: 'price'"):
        read_table(Settings(save(TEXT), "prise"))
    with pytest.raises(InputError, match=r"--target.*'cost', 'price'"):
        read_table(Settings(save(TEXT.replace("area", "cost"))))


REFUSED = {
    "empty": (b"", "empty"),
    "header only": ("area,price\n", "no data rows"),
    "binary": (bytes(range(256)) * 9, "not a table"),
    "json": ('[{"price": 1, "area": 2}]', "not a table"),
    "prose": ("Dear Sir\nThank you for\nyour letter\n", "not a table"),
    "broken zip": (b"PK\x03\x04 nothing", "not a workbook"),
    "broken gzip": (gzip.compress(TEXT.encode())[:90], "cannot read"),
    "few rows": (CLEAN.head(9), "at least 10"),
    "constant target": (CLEAN.assign(price=5), "same in every row"),
    "text target": (CLEAN.assign(price="dear"), "holds text"),
    "long row": (TEXT + "1,2,Ayr,1,250\n", "line 32 has 5 cells"),
    "open quote": (TEXT.replace("Cork", '"Cork', 1), "quote"),
    "ditto marks": (TEXT + '60,",Ayr,200\n70,",Ayr,300\n', "quote"),
    "two stray quotes": (TEXT.replace("Cork", '"Cork', 2), "quote"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_refusals_name_the_cause_in_one_line(save, kind):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=cause) as refusal:
        read_table(Settings(save(content)))
    assert "\n" not in str(refusal.value)


def test_size_limit_applies_to_the_unpacked_file(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", TEXT * 20)
    packed = save(gzip.compress(TEXT.encode() * 20), "a.csv.gz")
    for path in (save(TEXT * 20), packed, tmp_path / "a.xlsx"):
        with pytest.raises(InputError, match="over the limit"):
            read_table(Settings(path))


def test_a_far_off_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ900000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="over the limit"):
        read_table(Settings(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("sign", "€₹")
def test_valid_utf8_is_never_read_as_another_encoding(save, sign):
    table = read_table(Settings(save(CLEAN.assign(price=[f"{sign}{p}" for p in CLEAN.price]))))
    assert_clean(table)
    assert table.target.number.unit == sign


def test_commas_inside_a_tab_separated_file_are_text(save):
    text = "address\tprice\n" + "".join(
        f"{'NS'[n % 2]}, Leeds, UK\t1{n},362.00\n" for n in range(30)
    )
    assert read_table(Settings(save(text))).y[0] == 10_362


@pytest.mark.parametrize("names", ["2021,2022,2023", "2021 price,2022 price,2023 price"])
def test_a_header_may_start_with_digits(save, names):
    text = f"city,{names}\n" + "".join(
        f"{'AB'[n % 2]},{n * 7},{n * n},{n + 50}\n" for n in range(30)
    )
    table = read_table(Settings(save(text), names.split(",")[-1]))
    assert (len(table.y), table.y[0]) == (30, 50)


def test_a_stray_word_does_not_make_a_header(save):
    text = "40,studio,900\n" + "".join(f"{50 + 3 * n},{n % 4},{1000 + n}\n" for n in range(60))
    assert len(read_table(Settings(save(text))).y) == 61


def test_labels_that_look_like_totals_are_kept_on_real_items(save):
    frame = CLEAN.assign(town=["Total", "Shell"] * 14 + ["Total", "Average"])
    assert len(read_table(Settings(save(frame))).y) == 30


def test_a_quoted_cell_may_hold_lines_and_commas(save):
    frame = CLEAN[["area", "town", "price"]].assign(town=["1 High St\nLeeds, UK, LS1", "b"] * 15)
    np.testing.assert_array_equal(read_table(Settings(save(frame))).y, CLEAN.price)


def test_the_sheet_with_the_target_is_read_and_merged_cells_fill_down(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"field": ["area", "price"] * 7, "means": "x"}).to_excel(
            book, sheet_name="Key"
        )
        CLEAN.sort_values("town").set_index(["town", "area"]).to_excel(book, sheet_name="Data")
    table = read_table(Settings(tmp_path / "a.xlsx"))
    assert len(table.y) == 30 and table.values["town"].labels == ["Ayr", "Bath", "Cork"]


def test_the_target_is_guessed_from_whole_words(save):
    assert read_table(Settings(save(TEXT.replace("area", "dist_costa")))).target.name == "price"


@pytest.mark.parametrize("label", ["Average", "Total"])
@pytest.mark.parametrize("gaps", [slice(None, None, 4), slice(None)])
def test_an_item_with_a_blank_cell_is_not_a_total(save, label, gaps):
    frame = CLEAN.assign(town=["Good", label, "Poor"] * 10)
    frame.loc[gaps, "area"] = np.nan
    text = frame.to_csv(index=False) + f",,Grand total,{CLEAN.price.sum()}\n"
    table = read_table(Settings(save(text)))
    np.testing.assert_array_equal(table.y, CLEAN.price)
    assert left_out(table) == {"a total, not an item": 1}


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("utf-8", ["Ayr", "Bath", "Cork"]),
        ("gb18030", ["丰台区", "朝阳区", "海淀区"]),
        ("cp949", ["남부", "동부", "서부"]),
        ("cp1251", ["Запад", "Север", "Центр"]),
        ("cp932", ["さいたま市", "千葉市", "横浜市"]),
    ],
)
def test_the_encoding_is_found_and_reported(save, encoding, towns):
    text = CLEAN.assign(town=towns * 10).to_csv(index=False)
    table = read_table(Settings(save(text.encode(encoding))))
    assert (table.values["town"].labels, table.source.encoding) == (towns, encoding)


def test_the_encoding_can_be_named(save):
    path = save(TEXT.replace("price", "цена").encode("koi8-r"))
    table = read_table(Settings(path, "цена", encoding="koi8-r"))
    assert_clean(read_test_table(path, table, Settings(encoding="koi8-r")))
    for encoding, cause in [
        ("cp1252", "no column.*read as cp1252"),
        ("utf-8", "not utf-8 text"),
        ("klingon", "not known"),
        ("hex", "not known"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_table(Settings(path, "цена", encoding=encoding))


def test_a_zip_gives_its_one_table_or_the_one_asked_for(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("data/homes.csv", "README.txt", "__MACOSX/._homes.csv"):
            archive.writestr(name, TEXT)
    assert_clean(read_table(Settings(path)))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", "a,b\n1,2\n")
    assert_clean(read_table(Settings(path, sheet="homes.csv")))
    with pytest.raises(InputError, match=r"--sheet.*other\.csv"):
        read_table(Settings(path))


def test_a_sheet_can_be_named(tmp_path, save):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        homes(50).to_excel(book, sheet_name="Old", index=False)
        CLEAN.to_excel(book, sheet_name="New", index=False)
    settings = Settings(path, sheet="new", test=save(TEXT))
    table = read_table(settings)
    assert_clean(table)
    assert_clean(read_test_table(settings.test, table, settings))
    assert len(read_new_rows(table.columns, Settings(path, sheet="New")).y) == 30
    for file, has in ((path, "'Old', 'New'"), (save(TEXT), "no sheets")):
        with pytest.raises(InputError, match=has):
            read_table(Settings(file, sheet="Newer"))


def test_open_document(tmp_path):
    def row(cells):
        kinds = (
            'string" office:string-value' if isinstance(cell, str) else 'float" office:value'
            for cell in cells
        )
        tags = map(
            '<table:table-cell office:value-type="{}="{}"/>'.format, kinds, cells, strict=True
        )
        return f"<table:table-row>{''.join(tags)}</table:table-row>"

    rows = "".join(map(row, [list(CLEAN), *CLEAN.to_numpy()]))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert_clean(read_table(Settings(tmp_path / "a.ods")))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Size,,Sale\nlot,area,rooms,price\n", ["lot", "Size area", "Size rooms", "price"]),
        ("lot,Size,,price\n,area,rooms,\n", ["lot", "Size area", "Size rooms", "price"]),
        ("lot,area,rooms,price\n,m2,count,EUR\n", ["lot", "area m2", "rooms count", "price"]),
    ],
)
def test_a_header_on_two_rows(save, header, names):
    path = save(header + CLEAN.iloc[:, [2, 0, 1, 3]].to_csv(index=False, header=False))
    table = read_table(Settings(path, "price"))
    assert (list(table.sheet.names), table.source.rows_read) == (names, 30)
    new = read_new_rows(table.columns, Settings(path))
    np.testing.assert_array_equal(new.values[names[1]], CLEAN.area)


@pytest.mark.parametrize("following", ["comment", "extras"])
def test_a_number_split_at_its_comma_is_refused(save, following):
    rows = "".join(f"{50 + n},{800 + 21 * n:,}\n" for n in range(30))
    with pytest.raises(InputError, match=r"line 12: 1,010 in column 'price'.*quotes"):
        read_table(Settings(save(f"area,price,{following}\n{rows}")))


def test_parquet_durations_periods_and_binary(tmp_path):
    CLEAN.assign(
        takes=pd.to_timedelta(np.arange(30) * 50, unit="min"),
        month=pd.period_range("2020-01", periods=30, freq="M"),
        blob=[b"\xff", b"ok"] * 15,
    ).to_parquet(tmp_path / "a.parquet")
    values = read_table(Settings(tmp_path / "a.parquet")).values
    np.testing.assert_array_equal(values["takes"], np.arange(30) * 50)
    assert values["month"][12] == pytest.approx(2021, abs=0.01)
    assert len(values["blob"].labels) == 2


def test_a_workbooks_durations_hidden_rows_and_unsaved_formulas(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["takes", "price", "gross"])
    for n in range(12):
        book.active.append([timedelta(minutes=170 * n), 10 + n, f"=B{n + 2}*1.2"])
    book.active.row_dimensions[3].hidden = True
    book.save(path)
    table = read_table(Settings(path))
    np.testing.assert_allclose(table.values["takes"], 170 * np.arange(12))
    assert "hidden rows, read like the others: 1" in worded(table.source.notes).split("; ")
    with pytest.raises(InputError, match=r"formulas with no saved value.*: 12"):
        read_table(Settings(path, "gross"))


@pytest.mark.parametrize("items", [["Max Pro", "Total Gym", "Tax software"], ["Max"] * 3, ["Max"]])
def test_items_named_like_totals_are_kept(save, items):
    text = TEXT + "".join(f",,{item},400000\n" for item in items)
    assert len(read_table(Settings(save(text))).y) == 30 + len(items)


def test_subtotals_are_left_out(save):
    groups = (
        rows.to_csv(index=False, header=False) + f",,{town} total,{rows.price.sum()}\n"
        for town, rows in CLEAN.groupby("town")
    )
    text = f"area,rooms,town,price\n{''.join(groups)},,Total,{CLEAN.price.sum()}\n"
    assert left_out(read_table(Settings(save(text)))) == {"a total, not an item": 4}


def test_one_column_of_words_is_not_split_at_its_spaces(save):
    table = read_table(
        Settings(save(CLEAN[["town", "price"]].rename(columns={"town": "home town"})))
    )
    new = read_new_rows(table.columns, Settings(save("home town\nZone 1\nNew York\n")))
    assert new.values["home town"].labels == ["New York", "Zone 1"]
