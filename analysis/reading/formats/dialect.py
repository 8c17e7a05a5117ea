"""Work out how a text file is written: its encoding, and what sets its cells apart."""

import codecs
import io
import re
from itertools import islice
from statistics import median_high

from analysis.errors import InputError
from analysis.reading.formats.code_pages import UNICODE, possible_code_pages
from analysis.reading.names import expected_among
from analysis.reading.sheet import Asked

NOT_A_TABLE = "this is not a table; give a CSV, Excel or Parquet file"
SAMPLE_LINES, SAMPLE_CHARACTERS = 60, 50_000  # enough to show a delimiter, and quick to search
LONGEST_CELL, LONGEST_LINE = 200, 2000  # longer ones are cut, so that the sample has enough rows
REGULAR_LINES = 0.8  # this share of a spaced table's lines are equally wide; titles are not
SPACED_CELL = re.compile(r'"[^"]*"|\S+')


def detect_encoding(content: bytes, asked: Asked) -> str:
    import chardet

    is_ascii = content.isascii()
    found = chardet.detect(
        content,
        max_bytes=SAMPLE_CHARACTERS if is_ascii else len(content),  # one late accent can decide
        prefer_superset=True,
        include_encodings=(*UNICODE, *possible_code_pages(content, asked)),
        no_match_encoding="utf-8",
    )["encoding"]
    if found is None:
        raise InputError(NOT_A_TABLE)
    # ASCII goes by the name of UTF-8, which pyarrow reads fastest, byte-order mark or not.
    name = codecs.lookup(found).name.removesuffix("-sig")
    return "utf-8" if name in ("ascii", "cp1252") and is_ascii else name


def detect_delimiter(text: str, asked: Asked) -> str:
    """A space stands for runs of spaces."""
    import clevercsv  # slow to load, and a workbook or a DataFrame does not need it

    if "\0" in text or text.lstrip().lower().startswith(('{"', "[{", "{\n", "[\n", "<!d", "%pdf")):
        raise InputError(NOT_A_TABLE)
    text = re.sub(
        r'"[^"]*"', lambda cell: cell[0] if len(cell[0]) < LONGEST_CELL else '"x"', text[: 2**20]
    )
    lines = [line[:LONGEST_LINE].rstrip("\n") for line in islice(io.StringIO(text), SAMPLE_LINES)]
    # In a line with tabs, commas are only text.
    sample = "\n".join(line.replace(",", "") if "\t" in line.strip() else line for line in lines)
    dialect = clevercsv.Detector().detect(sample[:SAMPLE_CHARACTERS], [",", ";", "\t", "|"])
    found: str = dialect.delimiter if dialect else ""
    only_in_numbers = found == "," and "," not in lines[0] and not re.search(r"\D,|,\D", sample)
    if (not found or only_in_numbers) and _is_spaced(lines, asked):
        return " "
    return found or ","


def _is_spaced(lines: list[str], asked: Asked) -> bool:
    if not re.search(r"\d", "".join(lines)):
        return False  # prose
    if asked.expected and expected_among(lines[:1], asked.expected):
        return False  # one column
    widths = [len(SPACED_CELL.findall(line)) for line in lines if line.strip()]
    usual = median_high(widths)
    return usual > 1 and widths.count(usual) >= min(REGULAR_LINES * len(widths), len(widths) - 1)
