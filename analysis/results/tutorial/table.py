"""What a reader must know about the table before trusting any score."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from analysis.reading.columns import Column

if TYPE_CHECKING:
    from analysis.results.study import Study

HUES = 6  # the most levels that colours can tell apart
SHARED = 0.1  # of a test file's rows; a few may be in the training file by chance


@dataclass(frozen=True)
class TableFindings:
    rows: int
    test_rows_were_trained_on: bool
    judged: bool  # there are test rows enough for verdicts
    rows_left_out: bool
    columns_left_out: list[Column]
    sampled: bool  # the paper's own code works on some of the rows
    numbers: list[str]  # the one or two that drive the price most
    category: str | None  # likewise

    @classmethod
    def of(cls, study: "Study") -> "TableFindings":
        inputs, ranking = study.shown_train.inputs, study.brief.ranking
        values = {name: inputs.numbers[name].values for name in ranking if name in inputs.numbers}
        levels = {
            name: inputs.categories[name].level for name in ranking if name in inputs.categories
        }
        numbers = [name for name, own in values.items() if np.ptp(own)]
        categories = [name for name, own in levels.items() if np.ptp(own)]
        few_levels = [name for name in categories if levels[name].max() < HUES]
        rows = study.train_rows + study.test_rows
        return cls(
            rows=rows,
            test_rows_were_trained_on=study.schema.screening.shared_rows > SHARED * study.test_rows,
            judged=study.verdict("scaled", "baseline", "rmse") != "unknown",
            rows_left_out=bool(study.schema.source.left_out),
            columns_left_out=[one for one in study.schema.columns if one.role == "dropped"],
            sampled=len(study.shown_train) + len(study.shown_test) < rows,
            numbers=numbers[:2],
            category=next(iter(few_levels if numbers else categories), None),
        )
