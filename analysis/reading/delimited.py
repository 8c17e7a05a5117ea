"""Read text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import codecs
import csv
import io
import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis import limits
from analysis.errors import InputError
from analysis.reading.header import HEAD_ROWS, Asked, Grid, find_layout
from analysis.reading.names import is_expected
from analysis.reading.spills import refuse_spill

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1254", "cp932", "cp949", "gb18030", "big5hkscs"),
)
HEAD_CHARACTERS = 2**22
OPEN_QUOTE = 'line {} opens a quote (") that it does not close'
NOT_A_TABLE = "this is not a table; give a CSV, Excel or Parquet file"
_SPACED_CELL = re.compile(r'"[^"]*"|\S+')


def read_delimited(content: bytes, asked: Asked) -> Grid:
    encoding = asked.encoding or _detect_encoding(content)
    try:
        return replace(_read_text(content, encoding, asked), encoding=encoding)
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "UTF8" not in str(error):
            raise
        raise InputError(
            f"this is not {encoding} text; name its encoding with --encoding"
        ) from None


def _detect_encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) or 1, prefer_superset=True, include_encodings=ENCODINGS
    )["encoding"]
    if found is None:
        raise InputError(NOT_A_TABLE)
    # ASCII goes by the name of UTF-8, which pyarrow reads fastest, byte-order mark or not.
    name = codecs.lookup(found).name.removesuffix("-sig")
    return "utf-8" if name == "cp1252" and content.isascii() else name


def _read_text(content: bytes, encoding: str, asked: Asked, delimiter: str | None = None) -> Grid:
    text = (
        io.TextIOWrapper(io.BytesIO(content), encoding).read(HEAD_CHARACTERS).removeprefix("\ufeff")
    )
    if "\0" in text or text.lstrip().lower().startswith(('{"', "[{", "{\n", "[\n", "<!d", "%pdf")):
        raise InputError(NOT_A_TABLE)
    # Long cells are cut short, so that the sample holds enough rows.
    sample = re.sub(
        r'"[^"]*"', lambda cell: cell[0] if len(cell[0]) < 200 else '"x"', text[: 2**20]
    )
    lines = [line[:2000].rstrip("\n") for line in islice(io.StringIO(sample), 60)]
    delimiter = delimiter or _delimiter(lines)
    if _is_spaced(lines, delimiter, asked):
        rows = map(_SPACED_CELL.findall, io.TextIOWrapper(io.BytesIO(content), encoding))
        return _read_text("\n".join(map("\t".join, rows)).encode(), "utf-8", asked, "\t")
    delimiter = delimiter or ","

    csv.field_size_limit(max(csv.field_size_limit(), HEAD_CHARACTERS))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        records = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error as error:
        raise InputError(f"{NOT_A_TABLE} ({error})") from None
    head = [row for row, _ in records]
    # With commas, only R's quotes tell its row names from a cell that has lost its quotes.
    if (delimiter != "," or '\n"' in sample) and _has_row_names(head):
        head[0] = ["", *head[0]]
    layout = find_layout(head, asked.expected)
    width = len(layout.header) if layout.header else max(map(len, head[layout.first_row :]))
    limits.check_shape(content.count(b"\n"), width)
    if not any(map(any, head[layout.first_row :])) and len(head) < HEAD_ROWS:
        raise InputError("there is one line, and no data rows below it")

    skip = records[layout.first_row - 1][1] if layout.first_row else 0
    cells, padded = _parse(content, encoding, delimiter, width, skip)
    _refuse_open_quote(cells, delimiter, skip)
    if delimiter == "," and layout.header:
        refuse_spill(cells, layout.header, skip)
    if f'{delimiter} "' in sample:  # pyarrow keeps a quote that follows a space
        unquoted = (pc.replace_substring_regex(c, r'^ +"(.*)"$', r"\1") for c in cells.columns)
        cells = pa.table(list(unquoted), cells.column_names)
    notes = (f"short rows, padded with blanks: {padded:,}",) if padded else ()
    return Grid(layout.header, cells, delimiter, layout.notes + notes)


def _delimiter(lines: list[str]) -> str | None:
    import clevercsv  # slow to load, and a workbook or a DataFrame does not need it

    # In a line with tabs, commas are only text.
    sample = "\n".join(line.replace(",", "") if "\t" in line.strip() else line for line in lines)
    dialect = clevercsv.Detector().detect(sample[:50_000], [",", ";", "\t", "|"])
    return dialect.delimiter if dialect else None


def _is_spaced(lines: list[str], delimiter: str | None, asked: Asked) -> bool:
    """Whether runs of spaces set the columns apart. Numbers there may still hold commas."""
    text = "\n".join(lines)
    if delimiter and (delimiter != "," or "," in lines[0] or re.search(r"\D,|,\D", text)):
        return False
    if not re.search(r"\d", text) or (asked.expected and is_expected(lines[0], asked.expected)):
        return False  # prose, or one column
    widths = sorted(len(_SPACED_CELL.findall(line)) for line in lines if line.strip())
    usual = widths[len(widths) // 2]
    return usual > 1 and widths.count(usual) >= min(0.8 * len(widths), len(widths) - 1)


def _has_row_names(head: list[list[str]]) -> bool:
    """R's write.table starts each row with a name of its own, and gives those no header."""
    body = [row for row in head[1:] if row]
    if not body or len(head[0]) < 2 or any(len(row) != len(head[0]) + 1 for row in body):
        return False
    return len({row[0] for row in body}) == len(body) and any(row[-1] for row in body)


def _parse(
    content: bytes, encoding: str, delimiter: str, width: int, skip: int
) -> tuple[pa.Table, int]:
    """Every row as text, and how many were short."""
    names = [str(j) for j in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    cells = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(
            column_names=names,
            skip_rows=skip,
            encoding=encoding,
            block_size=2**24,
            use_threads=False,  # threads lose the numbers of ragged rows
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    if not ragged:
        return cells, 0

    rows = [_split(text, line, delimiter, width) for line, text in ragged.items()]
    columns = zip(*((row + [""] * width)[:width] for row in rows), strict=True)
    mended = pa.table(list(map(list, columns)), names)
    places = np.array(list(ragged)) - skip - 1
    others = np.delete(np.arange(len(cells) + len(rows)), places)
    in_order = pa.concat_tables([cells, mended]).take(np.argsort(np.append(others, places)))
    return in_order, sum(len(row) < width and any(map(str.strip, row)) for row in rows)


def _split(text: str, line: int, delimiter: str, width: int) -> list[str]:
    try:
        row = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:
        raise InputError(OPEN_QUOTE.format(line)) from None
    if re.match(r"(?i)\W*(source|notes?|quelle)\s*:", text):  # a footnote's commas are prose
        return [text]
    if any(map(str.strip, row[width:])):
        raise InputError(
            f"line {line} has {len(row)} cells where the table has {width} columns; "
            f"put quotes round any cell that holds {delimiter!r}"
        )
    return row


def _refuse_open_quote(cells: pa.Table, delimiter: str, skip: int) -> None:
    """A stray quote swallows the rows below it into one cell, which would lose them silently."""
    last = cells.num_columns - 1
    for j, column in enumerate(cells.columns):
        buffers = (chunk.buffers()[2] for chunk in column.chunks)
        if not any(buffer and b"\n" in buffer.to_pybytes() for buffer in buffers):
            continue
        for cell in column.filter(pc.match_substring(column, "\n")).unique().to_pylist():
            # Swallowed rows hold the rest of this row, then the start of the next. Prose does not.
            rest, following = (line.count(delimiter) for line in cell.split("\n")[:2])
            prose = cell.count(f"{delimiter} ") == cell.count(delimiter)
            if rest == last - j and following in (j, last) and not prose and last:
                line = skip + pc.index(column, cell).as_py() + 1
                raise InputError(OPEN_QUOTE.format(line))
