"""Open a saved model, and price a table with it."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from analysis.errors import InputError
from analysis.models.pricer import FORMAT, Pricer, from_json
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
        raise InputError(f"the model must be a path or study.pricer, not {type(model).__name__}")
    pricer = model if isinstance(model, Pricer) else load_pricer(model)
    settings = Settings(table, decimal=decimal, dates=dates, encoding=encoding, sheet=sheet)
    priced, _ = price_rows(pricer, settings)
    if isinstance(table, str | os.PathLike):
        as_typed: pd.DataFrame = priced.to_pandas()
        return as_typed
    added = priced.select(ADDED).to_pandas().set_axis(table.index)
    own = table.set_axis(make_way(list(table.columns), ADDED), axis="columns")
    return own.assign(**{name: added[name].array for name in ADDED})


def load_pricer(path: str | os.PathLike[str]) -> Pricer:
    try:
        saved = json.loads(Path(path).read_bytes(), parse_constant=int)  # int refuses NaN
        if saved["format"] != FORMAT:
            raise InputError(
                f"{path} has format {saved['format']!r}, and this version reads format {FORMAT}; "
                "upgrade price-report"
            )
        pricer = from_json(saved)
        pricer.price({feature.name: np.zeros(1) for feature in pricer.guards.features})
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a model.json from price-report, or is damaged") from None
    return pricer
