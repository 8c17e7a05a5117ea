"""The last run on other data: find it in an output folder, to compare with."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.items import keys_of_numbers, row_keys
from analysis.files.archive import run_files, table_of
from analysis.files.ownership import OVERTAKEN, PREVIOUS, ROWS, at_rest, our_files
from analysis.files.saved_model import load_pricer
from analysis.models.pricer import Pricer
from analysis.reading.table import Table
from analysis.results.brief.changes import Earlier

_ROW = np.dtype([("key", "<u8"), ("price", "<f8"), ("keyed_by_price", "?")])
_UNREADABLE = (InputError, OSError, EOFError, ValueError, LookupError, TypeError, pa.ArrowException)


def _rows(keys: Any, prices: Any, keyed_by_price: bool) -> NDArray[np.void]:
    rows = np.empty(len(keys), _ROW)
    rows["key"], rows["price"], rows["keyed_by_price"] = keys, prices, keyed_by_price
    return rows


def save_rows(table: Table, pricer: Pricer, folder: Path) -> None:
    """A hash of each row's features, with its price, for the next run to compare with."""
    names = [column.name for column in pricer.columns if column.name in table.values]
    np.save(folder / ROWS, _rows(row_keys(table, names), table.y, keyed_by_price=False))


def earlier_run(out: Path, data: Dataset, warn: Callable[[str], None]) -> Earlier | None:
    """The last run on other data, if it had this target."""
    table = data.schema.source.sha256
    with at_rest(out):
        holds_another = (out / "model.json").is_file() and table_of(out) not in (None, table)
        folder = out if holds_another and not (out / OVERTAKEN).exists() else out / PREVIOUS
        if not run_files(folder) or table_of(folder) == table:
            return None
        try:
            earlier = _open_run(folder, {out / name for name in our_files(out)})
        except _UNREADABLE as error:
            cause = error if isinstance(error, InputError) else f"the run in {folder} is damaged"
            warn(f"{cause}, so this run is not compared with the last")
            return None
    return earlier if earlier.results["data"]["target"] == data.schema.target.name else None


def _open_run(folder: Path, intact: set[Path]) -> Earlier:
    for file in (folder / "model.json", folder / "results.json", *run_files(folder)):
        if file not in intact:
            raise InputError(f"{file} is {'damaged or changed' if file.exists() else 'missing'}")
    results = json.loads((folder / "results.json").read_bytes())
    wrote_hashes = "drivers" in results  # both came with version 0.2.0
    if wrote_hashes and folder / ROWS not in intact:
        raise InputError(f"{folder / ROWS} is missing")
    rows = np.load(folder / ROWS) if folder / ROWS in intact else _rows_of_format_1(folder, results)
    by_price = bool(rows["keyed_by_price"].any())
    pricer = load_pricer(folder / "model.json")
    return Earlier(results, pricer, rows["key"], rows["price"], by_price)


def _rows_of_format_1(folder: Path, results: Mapping[str, Any]) -> NDArray[np.void]:
    """Version 0.1.0 kept no hashes, but rows that its model prices alike are likely the same."""
    if not (folder / "predictions.csv").is_file():
        return _rows([], [], keyed_by_price=True)
    table = pyarrow.csv.read_csv(folder / "predictions.csv")[: results["data"]["rows_used"]]
    best, actual = (table[name].to_numpy().astype(float) for name in ("best", "actual"))
    return _rows(keys_of_numbers(best), actual, keyed_by_price=True)
