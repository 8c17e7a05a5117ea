"""The text that a workbook's format gives a number."""

import pyarrow as pa
import pytest

from analysis.reading.formats.format_text import cell_format
from analysis.reading.formats.shown_columns import shown_column

ACCOUNTING = r'_-* #,##0\ "zł"_-;\-* #,##0\ "zł"_-;_-* "-"\ "zł"_-;_-@_-'
MAGNITUDES = '[>=1000000]0.0,,"M";[>=1000]0,"k";0'


@pytest.mark.parametrize(
    ("code", "number", "text"),
    [
        ("0%", 0.07, "7%"),
        ("0%", 0.12345678, "12.345678%"),
        ("0.0%;[Red]-0.0%", -0.07, "-7.0 %"),
        ('0.0"%"', 7, "7.0%"),
        ('[=0]"-";0%', 0.2, "20%"),
        ('[=0]"-";0%', 0, "0%"),
        ('[=0]"on request";0 "€"', 0, "on request"),
        ('"Yes";;"No"', 0, "No"),
        ('"$"0"/mo"', 12, "$12/mo"),
        ('0" a;b"', 12, "12 a;b"),
        (r"#,##0.00\ [$€-407]", 1200.5, "1200.50 €"),
        ("[$CHF] #,##0", 5, "CHF 5"),
        ("[$₴-422]#,##0", 5, "₴5"),
        ("[$Ft-40E]#,##0", 5, "5 Ft"),
        ("[$kr.-406]#,##0", 5, "5 kr."),
        ("[$Q-100A]0", 5, "5 Q"),
        ('"Q"0', 4, "Q4"),
        ('0" ★"', 4, "4"),
        (r'General\ "€"', 1e-7, "0.0000001 €"),
        ('0E+00 "€"', 1e20, "100000000000000000000 €"),
        (r'#\ ?/?" in"', 1.5, "1.5 in"),
        (r'#\ ##0 "€"', 1200, "1200 €"),
        ('0 "€"', 1.125, "1.1250 €"),
        ('0 "€"', 1000.125, "1000.125 €"),
        ('"$"0;[Red]"$"0', -5, "-$5"),
        (r'_("$"* #,##0_);_("$"* \(#,##0\)', -5, "-$5"),
        ('[Red][<0](0 "€");0 "€"', -5, "-5 €"),
        (ACCOUNTING, 0, "0 zł"),
        ('#,##0,"k"', 250_400, "250.4k"),
        (r'0\.0,"万"', 1_250_000, "125万"),
        (MAGNITUDES, 1_000_000, "1.0M"),
        (MAGNITUDES, 999_900, "999.9k"),
        (MAGNITUDES, 999, "999"),
        ("00000", 2134, "02134"),
        ("00000", 123456, "123456"),
        ("00000-0000", 21341234, "02134-1234"),
        ('"SKU-"0000', 12, "SKU-0012"),
        (r"[<=9999999]###\-####;\(###\)\ ###\-####", 6175550199, "(617) 555-0199"),
    ],
)
def test_the_text_of_a_number(code, number, text):
    assert cell_format(code).adds_meaning
    assert cell_format(code).writer_for(number).text(number).strip() == text


@pytest.mark.parametrize(
    "code",
    [
        *("", "General", "@", ";;;", "0.00E+00", "# ?/?", "[$-409]#,##0", r"#,##0\ _€"),
        *("#,##0_);[Red](#,##0)", '0;-0;"-"', r"[>=100000]##\,##\,##0;##,##0"),
    ],
)
def test_a_format_that_only_rounds_groups_or_signs_adds_nothing(code):
    assert not cell_format(code).adds_meaning


@pytest.mark.parametrize(
    ("number", "shown"),
    [
        (1e10 - 1, None),
        (1e10, 10**10),
        (1e10 + 0.5, None),
        (1e15 - 1, 10**15 - 1),
        (1e15, "1000000000000000"),
    ],
)
def test_a_long_whole_number_keeps_its_digits(number, shown):
    column = shown_column([number], pa.chunked_array([[number]]), {})
    assert (column and column.cells[0].as_py()) == shown
