"""Default CatBoost, on the same rows as a study, with its categories and gaps as they were read."""

import time

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from analysis import Settings
from analysis.core.arrays import Array
from analysis.features.division import divide
from analysis.reading.levels import Levels


def catboost(settings: Settings) -> tuple[Array, float]:
    """Its prices for the test rows, and the seconds that its one fit takes."""
    division = divide(settings)
    table, train = division.whole.table, division.train.table
    columns = dict(table.values)
    levels = [name for name, own in columns.items() if isinstance(own, Levels)]
    columns |= {name: np.array(columns[name].labels)[columns[name].codes] for name in levels}
    frame = pd.DataFrame(columns, index=table.rows)
    model = CatBoostRegressor(cat_features=levels, verbose=False, allow_writing_files=False)
    start = time.perf_counter()
    model.fit(frame.loc[train.rows], train.y)
    seconds = time.perf_counter() - start
    return model.predict(frame.loc[division.test.table.rows]), seconds
