"""The last run on other data: find it in an output folder, and keep its model."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from analysis.features.dataset import Dataset
from analysis.features.items import keys_of_numbers
from analysis.files.ownership import PREVIOUS, ROWS, our_files
from analysis.files.saved_model import load_pricer
from analysis.results.changes import Earlier, conclusions

_ROW = np.dtype([("key", "<u8"), ("price", "<f8"), ("keyed_by_price", "?")])
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, pa.ArrowException)


def _rows(keys: Any, prices: Any, keyed_by_price: bool) -> NDArray[np.void]:
    rows = np.empty(len(keys), _ROW)
    rows["key"], rows["price"], rows["keyed_by_price"] = keys, prices, keyed_by_price
    return rows


def save_rows(data: Dataset, folder: Path) -> None:
    """A hash of each row's features, with its price, for the next run to compare with."""
    np.save(folder / ROWS, _rows(*data.fingerprints, keyed_by_price=False))


def _identity(results: Mapping[str, Any]) -> tuple[str, str]:
    return results["data"]["sha256"], results["data"]["target"]


def carry_forward(out: Path, finished: Path, data: Dataset) -> Earlier | None:
    """If `out` holds another study, stage it as previous/. Returns the run to compare with."""
    ours, identity = our_files(out), (data.schema.source.sha256, data.schema.target.name)
    folder = out / PREVIOUS
    if {"results.json", "model.json"} <= ours.keys():
        results = json.loads((out / "results.json").read_bytes())
        if _identity(results) != identity:
            folder = finished / PREVIOUS
            folder.mkdir()
            for name in ("results.json", "model.json"):
                shutil.copyfile(out / name, folder / name)
            if ROWS in ours:
                shutil.copyfile(out / ROWS, folder / ROWS)
            else:
                np.save(folder / ROWS, _rows_of_format_1(out, results, ours))
    try:
        results, rows = json.loads((folder / "results.json").read_bytes()), np.load(folder / ROWS)
        (sha256, target), _ = _identity(results), conclusions(results)
        if sha256 == identity[0] or target != identity[1]:
            return None
        by_price = bool(rows["keyed_by_price"].any())
        return Earlier(
            results, load_pricer(folder / "model.json"), rows["key"], rows["price"], by_price
        )
    except _UNREADABLE:  # no earlier run, or one that has been damaged since
        return None


def _rows_of_format_1(
    out: Path, results: Mapping[str, Any], ours: Mapping[str, str]
) -> NDArray[np.void]:
    """It kept no hashes, but rows that its model prices alike are very likely the same."""
    if "predictions.csv" not in ours:
        return _rows([], [], keyed_by_price=True)
    table = pyarrow.csv.read_csv(out / "predictions.csv")[: results["data"]["rows_used"]]
    best, actual = (table[name].to_numpy().astype(float) for name in ("best", "actual"))
    return _rows(keys_of_numbers(best), actual, keyed_by_price=True)
