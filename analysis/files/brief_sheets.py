"""The sheets of brief.xlsx. The workbook is the user's own, so it holds every level and cell."""

import numpy as np
import pyarrow as pa

from analysis.brief.oddities import percent_gaps
from analysis.brief.reasons import reasons
from analysis.brief.tables import reason
from analysis.brief.valuer import Worth
from analysis.documents.whole_study import WholeStudy
from analysis.features.dataset import Dataset
from analysis.files.workbook_out import cut_to_fit
from analysis.models.new_rows import make_way
from analysis.reading.cells import as_text
from analysis.study.predictions import Predictions


def brief_sheets(study: WholeStudy, data: Dataset, priced: Predictions) -> dict[str, pa.Table]:
    return {"Worth": _worth(study), "Index": _index(study), "Rows": _rows(study, data, priced)}


def _worth(study: WholeStudy) -> pa.Table:
    driver = {driver.column: driver for driver in study.brief.drivers}
    rank = {column: position for position, column in enumerate(driver)}
    lines = sorted(study.brief.picture.worth, key=lambda line: (rank[line.column], -line.amount))
    ends = list(map(_ends, lines))
    return pa.table(
        {
            "column": [line.column for line in lines],
            "where": [line.when and str(line.when) for line in lines],
            "from": [start for start, _ in ends],
            "to": [end for _, end in ends],
            "amount": [line.amount for line in lines],
            "percent": [line.percent for line in lines],
            "margin (95%)": [line.margin for line in lines],
            "rows": [line.rows for line in lines],
            "clear effect": [
                "yes" if driver[line.column].clear and line.is_clear else "no" for line in lines
            ],
            "goes with": [", ".join(driver[line.column].carries) for line in lines],
        }
    )


def _ends(line: Worth) -> tuple[float | str, float | str]:
    if line.kind == "number":
        return f"{line.start:.12g}", f"{line.end:.12g}"
    return line.in_full or (line.start, line.end)


def _index(study: WholeStudy) -> pa.Table:
    periods = study.brief.market.periods if study.brief.market else []
    return pa.table(
        {
            "period": [period.period for period in periods],
            "like-for-like index": [period.level for period in periods],
            "margin (95%)": [period.margin for period in periods],
            "median price": [period.median for period in periods],
            "rows": [period.rows for period in periods],
        }
    )


def _rows(study: WholeStudy, data: Dataset, priced: Predictions) -> pa.Table:
    sample, sheet, honest = data.whole.sample, data.table.sheet, priced.final.honest
    gaps, at = percent_gaps(sample.y, honest.prices), np.arange(len(sample))
    if study.brief.rows_in_workbook < len(at):
        each_way = study.brief.rows_in_workbook // 2
        order = np.argpartition(np.nan_to_num(gaps), [each_way, -each_way])
        at = np.sort(np.append(order[:each_way], order[-each_way:]))
    why = reasons(data, priced.final, study.brief.drivers, at)
    added = {
        "spreadsheet row": sheet.numbering(sample.rows[at]),
        "expected price": honest.prices[at],
        "lower": honest.lower[at],
        "upper": honest.upper[at],
        "gap (%)": gaps[at],
        "main reasons": ["; ".join(reason(cause, study) for cause in causes) for causes in why],
    }
    listed = sheet.table.take(data.table.rows[at] - 1)
    fitting = {name: cut_to_fit(as_text(listed[name]).combine_chunks()) for name in sheet.names}
    fitting[data.table.target.name] = pa.array(sample.y[at])  # a number, to set beside its price
    number, *others = (pa.array(values, from_pandas=True) for values in added.values())
    names = list(added)
    own_names = make_way(list(sheet.names), names)
    return pa.table([number, *fitting.values(), *others], [names[0], *own_names, *names[1:]])
