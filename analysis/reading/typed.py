"""Read the formats that store numbers as numbers: Parquet and DataFrames."""

import json
import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from analysis import limits
from analysis.errors import InputError
from analysis.reading.grid import Grid
from analysis.reading.times import duration_text, without_drift


def read_parquet(content: bytes) -> Grid:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    # pandas stores an unnamed index under a name of this form.
    names = [re.sub(r"^__index_level_\d+__$", "", name) for name in file.schema_arrow.names]
    batches, size = [], 0
    for batch in file.iter_batches(8192):
        columns = map(_periods_as_dates, batch.columns, batch.schema)
        texts = pa.table(list(map(_as_text, columns)), names)
        size += texts.nbytes
        limits.check_bytes(size)
        batches.append(texts)
    if not batches or not names:
        raise InputError("there is a header but no data rows")
    return Grid(names, pa.concat_tables(batches))


def read_frame(frame: object) -> Grid:
    """Every row is kept, so that results line up with it. A named index is a column."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a table must be a path or a DataFrame, not {type(frame).__name__}")
    limits.check_shape(*frame.shape)
    index = [level for level, name in enumerate(frame.index.names) if name is not None]
    series = [frame.index.get_level_values(level).to_series() for level in index]
    series = [one for one in series if one.name not in frame.columns]
    series += [column for _, column in frame.items()]

    def text(column: "pd.Series[Any]") -> pa.Array:
        plain = column.dtype.kind in "biufmM" and not isinstance(column.dtype, pd.SparseDtype)
        if not (plain or isinstance(column.dtype, pd.StringDtype)):
            column = column.astype(object).map(cell_text, na_action="ignore").astype("string")
        return _as_text(pa.array(column, from_pandas=True))

    names = [
        " ".join(map(str, one.name)) if isinstance(one.name, tuple) else str(one.name)
        for one in series
    ]
    return Grid(names, pa.table(list(map(text, series)), names))


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if pa.types.is_decimal(kind):  # 1.500 would look like a grouped number
        column = column.cast(pa.float64())
    elif (
        pa.types.is_nested(kind)
        or hasattr(kind, "storage_type")
        or re.search("binary|duration", str(kind))
    ):
        column = pa.array(["" if cell is None else cell_text(cell) for cell in column.to_pylist()])
    return pc.fill_null(column.cast(pa.string()), "")


def _periods_as_dates(column: pa.Array, field: pa.Field) -> pa.Array:
    """pandas stores a period as a count since 1970, and its length among the field's metadata."""
    metadata = field.metadata or {}
    length = getattr(field.type, "freq", None)
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        length = json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    if length is None:
        return column
    import pandas as pd

    counts = getattr(column, "storage", column).fill_null(pd.NaT.value).to_numpy()
    return pa.array(pd.PeriodIndex.from_ordinals(counts, freq=length).to_timestamp())


def _on_the_minute(moment: datetime) -> datetime:
    """The whole minute that a moment has drifted from, or else the moment itself."""
    seconds = 60 + moment.second + moment.microsecond / 1e6  # from the minute before
    with suppress(OverflowError):  # the last moment of the year 9999 has no next minute
        moment += timedelta(seconds=without_drift(np.array(seconds)).item() - seconds)
    return moment


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    if isinstance(cell, timedelta):
        return duration_text(cell.total_seconds())
    if isinstance(cell, datetime) and cell.microsecond:
        return str(_on_the_minute(cell))
    if isinstance(cell, time) and cell.microsecond:
        return str(_on_the_minute(datetime.combine(datetime.min, cell)).timetz())
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
