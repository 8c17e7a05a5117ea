"""Zones, Excel's drift, bare zeros, words among dates, and short files in a code page."""

import zipfile
from dataclasses import replace
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, Settings
from analysis.reading.dates import as_date, calendar
from analysis.reading.table import read_new_rows, read_table

ROWS = 24
DAYS = [f"2022-01-{day:02}" for day in range(1, ROWS + 1)]


@pytest.fixture
def read(tmp_path):
    def table(cells, form="csv", **how):
        frame = pd.DataFrame({"x": cells, "price": 100 + 7 * np.arange(len(cells))})
        path = tmp_path / f"table.{form.replace('excel', 'xlsx')}"
        if form != "frame":
            getattr(frame, f"to_{form}")(path, index=False, **how)
        return read_table(Settings(frame if form == "frame" else path))

    return table


def assert_local(table, hour):
    assert list(map(as_date, table.values["x"])) == DAYS
    assert set(calendar(table.values["x"])["hour"]) == {hour}


@pytest.mark.parametrize(
    ("endings", "hour"),
    [
        ([" 00:00:00+01:00", " 00:00:00+02:00", "T00:00:00Z"], 0),
        (["T23:30:00.000-0800", "T23:30-08"], 23),
        ([" 11:30 PM EST", " 11:30 p.m. -05:00", " 11:30 PM"], 23),
        ([" 00:15 GMT+1", " 00:15:00 +0100 (CET)", "T00:15+01:00[Europe/Paris]"], 0),
        ([" 00:15 Asia/Tokyo", "+09:00"], 0),
    ],
)
def test_a_written_zone_leaves_the_day_and_hour(read, endings, hour):
    assert_local(read([day + endings[n % len(endings)] for n, day in enumerate(DAYS)]), hour)


@pytest.mark.parametrize("form", ["frame", "parquet"])
@pytest.mark.parametrize("zone", ["Asia/Tokyo", "+05:30", "America/Denver"])
def test_a_stored_zone_leaves_the_day_and_hour(read, form, zone):
    assert_local(read(pd.to_datetime(DAYS).tz_localize(zone), form), 0)


def test_a_model_that_learnt_in_utc_is_given_utc(read):
    table = read([f"{day} 00:30+01:00" for day in DAYS])
    older = replace(table.columns[0], local_time=False)
    later = read_new_rows([older], Settings(pd.DataFrame({"x": ["2022-01-02 00:30+01:00"]})))
    assert as_date(later.values["x"][0]) == "2022-01-01"


@pytest.mark.parametrize("form", ["csv", "frame", "parquet", "excel"])
def test_a_drifted_date_is_on_the_hour(read, form):
    assert_local(read(pd.to_datetime(DAYS) - timedelta(milliseconds=2), form), 0)


@pytest.mark.parametrize("form", ["csv", "frame", "parquet"])
def test_drifted_clocks_and_durations_are_whole_and_laps_are_not(read, form):
    clocks = [time(hour, 59, 59, 998_000) for hour in range(20)]
    assert list(read(clocks, form).values["x"]) == list(range(1, 21))
    spans = [timedelta(hours=hours, milliseconds=-2) for hours in range(20, 40)]
    assert list(read(spans, form).values["x"]) == [60 * hours for hours in range(20, 40)]
    laps = [timedelta(seconds=83.456 + lap) for lap in range(20)]
    assert 60 * read(laps, form).values["x"][0] == pytest.approx(83.456)


@pytest.mark.parametrize("zero", ["0", "0.00"])
@pytest.mark.parametrize("zeros", [1, 20, 300])
@pytest.mark.parametrize(
    ("form", "first"),
    [
        ("${}.99", 10.99),
        ("{} km", 10),
        ("{}万", 10),
        ("1h {}m", 70),
        ("{}:30", 10.5),
        ("Size {}", 10),
        ("{},5 €", 10.5),
        ("{}%", 10),
    ],
)
def test_a_bare_zero_fits_any_form(read, form, first, zeros, zero):
    values = read([form.format(10 + n) for n in range(14)] + [zero] * zeros).values["x"]
    assert values[0] == pytest.approx(first) and not values[14:].any()


@pytest.mark.parametrize("words", [8, 24, 30])
@pytest.mark.parametrize("word", ["Not recorded", "in 2 weeks", "0"])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d-%b-%y"])
def test_dates_among_words_are_dates(read, form, word, words):
    table = read([*pd.to_datetime(DAYS).strftime(form), *[word] * words])
    assert list(map(as_date, table.values["x"][:ROWS])) == DAYS
    assert (table.columns[0].missing, table.columns[0].gap_labels) == (words, [word])


def test_quarters_and_halves_start_on_their_first_day(read):
    starts = read(["Q3 2021", "2021-H2", "H1 2022", "2022Q2"] * 4).values["x"][:4]
    assert list(map(as_date, starts)) == ["2021-07-01", "2021-07-01", "2022-01-01", "2022-04-01"]


def test_a_shared_999_keeps_its_name(read):
    (column,) = read([*range(80, 120), *[999] * 6]).columns
    gaps = read_new_rows([column], Settings(pd.DataFrame({"x": ["999.0", "9999"]}))).gaps["x"]
    assert [gaps.labels[code] for code in gaps.codes] == ["999", "(blank)"]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1253", ["Αθήνα", "Λάρισα", "Πάτρα"]),
        ("iso8859-7", ["Άρτα", "Βόλος", "Χανιά"]),
        ("euc_jp", ["さいたま市", "千葉市", "横浜市"]),
        ("cp1252", ["Besançon", "Orléans", "Sète", "Béziers", "Nîmes", "Saint-Étienne"]),
    ],
)
def test_one_row_is_read_in_the_training_tables_code_page(read, save, encoding, towns):
    table = read(towns * 10, encoding=encoding)
    assert set(table.values["x"].labels) == set(towns)
    for town in towns:
        for own in (encoding, "utf-8", "utf-16"):
            row = Settings(save(f"x,area\n{town},50\n".encode(own)))
            assert read_new_rows(table.columns, row).values["x"].labels == [town]
    plain = read_new_rows(table.columns, Settings(save("x,area\nAyr,50\n")))
    assert plain.source.encoding == "utf-8"


@pytest.mark.parametrize(("far", "refused"), [('office:value-type="string"', True), ("", False)])
def test_only_a_filled_far_cell_puts_an_ods_sheet_over_the_limit(tmp_path, far, refused):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = [cell.format(n) + cell.format(n * n + 5) for n in range(12)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += (
        '<table:table-row table:number-rows-repeated="90000">'
        f'<table:table-cell table:number-columns-repeated="1000"/><table:table-cell {far}/>'
        "</table:table-row>"
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<a><table:table table:name="S">{body}</table:table></a>')
    if refused:
        with pytest.raises(InputError, match="over the limit"):
            read_table(Settings(tmp_path / "a.ods"))
    else:
        assert len(read_table(Settings(tmp_path / "a.ods")).y) == 12
