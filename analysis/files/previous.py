"""The last run on other data: find it in an output folder, to compare with."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from analysis.brief.changes import Earlier
from analysis.errors import InputError
from analysis.features.dataset import Dataset
from analysis.features.items import row_keys
from analysis.files.archive import run_files, table_of
from analysis.files.ownership import OVERTAKEN, PREVIOUS, ROWS, at_rest, our_files
from analysis.files.saved_model import load_pricer
from analysis.models.pricer import Pricer
from analysis.reading.table import Table

_ROW = np.dtype([("key", "<u8"), ("price", "<f8")])
_UNREADABLE = (InputError, OSError, EOFError, ValueError, LookupError, TypeError)


def save_rows(table: Table, pricer: Pricer, folder: Path) -> None:
    """A hash of each row's features, with its price, for the next run to compare with."""
    names = [column.name for column in pricer.columns if column.name in table.values]
    rows = np.empty(len(table.y), _ROW)
    rows["key"], rows["price"] = row_keys(table, names), table.y
    np.save(folder / ROWS, rows)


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
    for file in (folder / "model.json", folder / "results.json", folder / ROWS):
        if file not in intact:
            raise InputError(f"{file} is {'damaged or changed' if file.exists() else 'missing'}")
    results, rows = json.loads((folder / "results.json").read_bytes()), np.load(folder / ROWS)
    return Earlier(results, load_pricer(folder / "model.json"), rows["key"], rows["price"])
