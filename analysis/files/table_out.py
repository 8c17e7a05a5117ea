"""Save a table in the format that its file's name asks for."""

import os
import secrets
import shutil
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet

from analysis.errors import InputError
from analysis.files.csv_out import write_csv
from analysis.files.workbook_out import save_workbook, typed_numbers
from analysis.models.new_rows import PricedTable
from analysis.reading.cells import as_text, is_text

# Under these names, CSV text would open as a damaged workbook.
_OTHER_SPREADSHEETS = {".xls", ".xlsb", ".xlsm", ".xlt", ".xltm", ".xltx"}
_OTHER_SPREADSHEETS |= {".ods", ".ots", ".fods", ".numbers"}


def check_ending(path: Path) -> None:
    if path.suffix.lower() in _OTHER_SPREADSHEETS:
        raise InputError(
            f"cannot write {path.suffix} files; end the name with .xlsx, .csv or .parquet"
        )


def suited_to(path: Path, priced: PricedTable) -> pa.Table:
    """The priced table, with its own cells in the types that this kind of file should get."""
    given_columns = priced.given.columns
    match path.suffix.lower():
        case ".parquet" if priced.is_text:
            given_columns = list(map(typed_numbers, given_columns))
        case ".xlsx":
            # A workbook turns text into numbers, which it shows unrounded, but leaves labels alone.
            are_labels = [is_text(column) and not priced.is_text for column in given_columns]
            given_columns = [
                column.dictionary_encode() if is_label else as_text(column)
                for column, is_label in zip(given_columns, are_labels, strict=True)
            ]
    return replace(priced, given=pa.table(given_columns, priced.given.column_names)).table


def save_table(table: pa.Table, path: Path) -> None:
    """A file is replaced only once the new one is whole. A link or a pipe is written through."""
    if path.exists() and (not path.is_file() or os.path.samestat(path.stat(), os.fstat(1))):
        with path.open("ab") as stream:
            _write(table, path.suffix, stream)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not from `tempfile`, whose files and folders only their owner can read.
    draft = target.with_name(f".price-report-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            _write(table, path.suffix, file)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write(table: pa.Table, ending: str, file: IO[bytes]) -> None:
    match ending.lower():
        case ".xlsx":
            save_workbook({"Prices": table}, file)
        case ".parquet":
            pyarrow.parquet.write_table(table, file)
        case _:
            write_csv([table], file)
