"""Open a saved model, and price a table with it."""

import os
from typing import TYPE_CHECKING

from analysis.errors import InputError
from analysis.files.saved_model import load_pricer
from analysis.models.pricer import Pricer
from analysis.models.pricing import ADDED, make_way, price_rows
from analysis.settings import Settings, TableSource

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Pricer | str | os.PathLike[str],
    table: TableSource,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> "pd.DataFrame":
    """The table's own columns, then `prediction`, `lower`, `upper` and `note`."""
    if not isinstance(model, Pricer | str | os.PathLike):
        raise InputError("the model must be the path of a model.json, or a study's `pricer`")
    pricer = model if isinstance(model, Pricer) else load_pricer(model)
    settings = Settings(table, decimal=decimal, dates=dates, encoding=encoding, sheet=sheet)
    priced, _ = price_rows(pricer, settings)
    if isinstance(table, str | os.PathLike):
        as_typed: pd.DataFrame = priced.to_pandas()
        return as_typed
    added = priced.select(ADDED).to_pandas().set_axis(table.index)
    own = table.set_axis(make_way(list(table.columns), ADDED), axis="columns")
    return own.assign(**{name: added[name].array for name in ADDED})
