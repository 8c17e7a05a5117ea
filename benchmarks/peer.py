"""Default CatBoost, on the same rows as a study, with its categories and gaps as they were read."""

import time

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor

from analysis import Settings, score
from analysis.features.dataset import prepare
from analysis.reading.levels import Levels
from analysis.reading.table import read_table


def catboost(settings: Settings) -> tuple[float, float]:
    """Its test RMSE, and the seconds that its one fit takes."""
    data, table = prepare(settings), read_table(settings)
    columns = dict(table.values)
    levels = [name for name, own in columns.items() if isinstance(own, Levels)]
    columns |= {name: np.array(columns[name].labels)[columns[name].codes] for name in levels}
    frame = pd.DataFrame(columns, index=table.rows)
    model = CatBoostRegressor(cat_features=levels, verbose=False, allow_writing_files=False)
    start = time.perf_counter()
    model.fit(frame.loc[data.train.rows], data.train.y)
    seconds = time.perf_counter() - start
    return score(data.test.y, model.predict(frame.loc[data.test.rows])).rmse or 0.0, seconds
