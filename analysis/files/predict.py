"""Open a saved model, and price a table with it."""

import os
from typing import TYPE_CHECKING

import numpy as np

from analysis.brief.segments import Accuracy
from analysis.errors import InputError
from analysis.files.saved_model import load_pricer
from analysis.models.estimates import Estimates
from analysis.models.new_rows import PricedTable, make_way, price_rows
from analysis.models.pricer import Pricer
from analysis.notes import worded
from analysis.reading.cells import is_text
from analysis.reading.gaps import placeholders
from analysis.reading.totals import total_rows
from analysis.settings import Settings, TableSource
from analysis.typeset.text import number, percent, plural, share

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Pricer | str | os.PathLike[str],
    table: TableSource,
    decimal: str | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    explain: bool = False,
) -> pd.DataFrame:
    """The table's own columns, then `prediction`, `lower`, `upper`, `note`, and any explanation."""
    import pandas as pd

    if not isinstance(model, Pricer | str | os.PathLike):
        raise InputError("the model must be the path of a model.json, or a study's `pricer`")
    pricer = model if isinstance(model, Pricer) else load_pricer(model)
    settings = Settings(table, decimal=decimal, dates=dates, encoding=encoding, sheet=sheet)
    priced = price_rows(pricer, settings, explain)
    if isinstance(table, str | os.PathLike):
        as_typed: pd.DataFrame = priced.table.to_pandas()
        return as_typed
    given = table.columns.tolist()
    names = make_way(given, list(priced.added))
    renamed = table if names == given else table.set_axis(names, axis="columns")
    added = {
        name: cells.to_pandas().array if is_text(cells) else cells.to_numpy(zero_copy_only=False)
        for name, cells in priced.added.items()
    }
    return pd.concat([renamed, pd.DataFrame(added, index=renamed.index)], axis="columns")


def remarks(priced: PricedTable, pricer: Pricer) -> list[str]:
    """For standard error: what was skipped or noted, and the errors if the table has prices."""
    lines, rows = (
        [f"Note: {worded([note])}" for note in priced.notes],
        plural(len(priced.actual), "row"),
    )
    if noted := priced.noted_rows:
        lines.append(f"Note: {noted:,} of {rows} {'has' if noted == 1 else 'have'} a note")
    form = pricer.target.number
    unreal = total_rows(priced.given.columns, priced.actual)
    unreal |= placeholders(priced.actual, form.low, form.high)
    if pricer.model.floor:  # no price that it learnt from was 0
        unreal |= priced.actual == 0
    if unreal.any():
        count = plural(int(unreal.sum()), "row")
        lines.append(f"Note: the errors leave out {count} with a total or a placeholder as price")
    known = ~np.isnan(priced.actual) & ~unreal
    if known.any():
        limits = (
            priced.added[name].to_numpy(zero_copy_only=False)[known]
            for name in ("prediction", "lower", "upper")
        )
        accuracy = Accuracy.of(priced.actual[known], Estimates(*limits))
        errors = f"RMSE {number(accuracy.rmse)}, MAE {number(accuracy.mae)}"
        errors += f", bias {percent(accuracy.bias, 1)}"
        lines.append(
            f"Against {pricer.target.name!r} in {plural(accuracy.rows, 'row')}: {errors} "
            f"(negative is too cheap), coverage {share(accuracy.coverage, 1)}"
        )
    return lines
