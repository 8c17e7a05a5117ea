"""Read the formats whose columns have types: Parquet and DataFrames. They keep those types."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from analysis import limits
from analysis.errors import InputError
from analysis.reading.numbers.times import duration_text, without_drift
from analysis.reading.sheet import Asked, Sheet

if TYPE_CHECKING:
    import pandas as pd

BATCH_ROWS = 8192  # a Parquet file's unpacked size is checked this often, before it fills memory
_KEPT_TYPES = (
    *(pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean),
    *(pa.types.is_timestamp, pa.types.is_date, pa.types.is_string),
)


def read_parquet(content: bytes, asked: Asked) -> Sheet:
    import pandas as pd
    import pyarrow.parquet

    pa.array(pd.PeriodIndex([], freq="D").array)  # only then does pandas teach pyarrow its periods
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    batches, size = [], 0
    for batch in file.iter_batches(BATCH_ROWS):
        batches.append(pa.table(list(map(_usable, batch.columns)), batch.schema.names))
        size += batches[-1].nbytes
        limits.check_bytes(size)
    if not batches or not file.schema_arrow.names:
        raise InputError("there is a header but no data rows")
    table = _with_named_index(pa.concat_tables(batches), file.schema_arrow.pandas_metadata or {})
    # pandas stores an unnamed index under a name of this form.
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Sheet(names, table.columns, asked)


def _with_named_index(table: pa.Table, metadata: dict[str, Any]) -> pa.Table:
    """A named index comes first, as in a DataFrame. pandas stores it last, or only as a range."""
    for index in reversed(metadata.get("index_columns", [])):
        if isinstance(index, dict):
            numbers = range(index["start"], index["stop"], index["step"])
            if index["name"] not in (None, *table.column_names) and len(numbers) == len(table):
                table = table.add_column(0, str(index["name"]), pa.array(numbers))
        elif index in table.column_names and not index.startswith("__index_level_"):
            table = table.drop_columns(index).add_column(0, index, table[index])
    return table


def read_frame(frame: object, asked: Asked) -> Sheet:
    """Every row is kept, so that results line up with it. A named index is a column."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a table must be a path or a DataFrame, not {type(frame).__name__}")
    limits.check_shape(*frame.shape)
    named: list[tuple[object, pd.Series[Any]]] = [
        (name, frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    named += frame.items()
    names = [
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name, _ in named
    ]
    return Sheet(names, [pa.chunked_array(_from_pandas(series)) for _, series in named], asked)


def _from_pandas(series: pd.Series[Any]) -> list[pa.Array]:
    import pandas as pd

    kind = series.dtype
    if kind in (np.float64, np.int64):  # the usual case, in which nothing is copied
        return [pa.array(series.values)]
    if isinstance(kind, pd.CategoricalDtype) and kind.categories.inferred_type == "string":
        return [pa.array(series.array)]
    if isinstance(kind, pd.StringDtype):
        column = pa.array(series.array)
    elif isinstance(kind, pd.PeriodDtype) or (
        kind.kind in "biufmM" and not isinstance(kind, pd.SparseDtype)
    ):
        column = _usable(pa.array(series))
    else:
        column = column_of(np.where(series.isna(), np.array(None), series.astype(object)).tolist())
    return column.chunks if isinstance(column, pa.ChunkedArray) else [column]


def column_of(cells: Sequence[object]) -> pa.ChunkedArray:
    """Python's objects in their own type, if they share one. Otherwise they are text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds != {str}:
        filled = [None if isinstance(cell, str) and not cell else cell for cell in cells]
        if set(map(type, filled)) - {type(None)} in (
            {float},
            {int},
            {int, float},
            {Decimal},
            {date},
        ):
            with suppress(pa.ArrowException, OverflowError, TypeError):  # such as a 30-digit id
                return pa.chunked_array([pa.array(filled)])
        cells = [None if cell is None else cell_text(cell) for cell in cells]
    return pa.chunked_array([cells], pa.string())


def _usable(column: pa.Array) -> pa.Array:
    """The column as it is, if we read its type. Otherwise it is text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    if any(is_kept(kind) for is_kept in _KEPT_TYPES):
        return column
    if hasattr(kind, "freq"):  # one of pandas' periods, which is read as the day that it starts on
        return pa.array(column.to_pandas().dt.to_timestamp())
    if kind in (pa.large_string(), pa.string_view()) or pa.types.is_time(kind):
        return column.cast(pa.string())
    texts = [None if cell is None else cell_text(cell) for cell in column.to_pylist()]
    return pa.array(texts, pa.string())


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
