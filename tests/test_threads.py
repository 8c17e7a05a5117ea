"""A table long enough to be shared among the cores gives what a short one does."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import homes

from analysis import InputError, Settings
from analysis.files.csv_out import BATCH_ROWS, write_csv
from analysis.reading.table import read_table
from analysis.threads import MANY_CELLS


def test_columns_keep_their_order_and_the_first_fault_is_named(save):
    frame = homes(MANY_CELLS // 4)
    written = frame.assign(area=frame.area.map("{} m2".format))
    table = read_table(Settings(save(written)))
    assert [column.name for column in table.columns] == ["area", "rooms", "town"]
    np.testing.assert_array_equal(table.values["area"], frame.area)

    mixed = [f"{n} {'km' if n % 2 else 'kg'}" for n in range(len(frame))]
    with pytest.raises(InputError, match="'first' mixes"):
        read_table(Settings(save(written.assign(first=mixed, second=mixed))))


def test_batches_of_csv_come_out_whole_and_in_order():
    rows, file = np.arange(2 * BATCH_ROWS + 1), io.BytesIO()
    texts = np.where(rows == rows[-1], "a, b", "a")
    write_csv([pa.table({"row": rows, "text": texts})], file)
    again = pd.read_csv(io.BytesIO(file.getvalue()))
    assert (list(again.row), list(again.text)) == (list(rows), list(texts))
