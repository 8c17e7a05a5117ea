"""What a reader must know about the table before trusting any score."""

from dataclasses import dataclass

import numpy as np

from analysis.core.scores import explained_by_bins
from analysis.features.encoding import Category
from analysis.reading.columns import Column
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
    numbers: list[str]  # the one or two that go most closely with the target
    category: str | None  # likewise

    @classmethod
    def of(cls, study: Study) -> "TableFindings":
        sample, (numbers, categories) = study.sample, _leading(study)
        coded = sample.train.inputs.categories
        few_levels = [name for name in categories if coded[name].level.max() < HUES]
        return cls(
            rows=study.train_rows + study.test_rows,
            test_rows_were_trained_on=study.schema.screening.shared_rows > SHARED * study.test_rows,
            judged=study.verdict("scaled", "baseline", "rmse") != "unknown",
            rows_left_out=bool(study.schema.source.left_out),
            columns_left_out=[one for one in study.schema.columns if one.role == "dropped"],
            sampled=len(sample.train) + len(sample.test) < study.train_rows + study.test_rows,
            numbers=numbers[:2],
            category=next(iter(few_levels if numbers else categories), None),
        )


def _leading(study: Study) -> tuple[list[str], list[str]]:
    """The numbers and the categories, each in order of how much of the target it explains."""
    train, numbers, categories = study.sample.train, {}, {}
    for feature in study.schema.features:
        if isinstance(feature, Category):
            if np.ptp(levels := train.inputs.categories[feature.name].level):
                chance = len(feature.labels) / len(train)
                categories[feature.name] = explained_by_bins(levels, train.y) - chance
        elif np.ptp(x := train.inputs.numbers[feature.name].values):
            fifths = np.searchsorted(np.quantile(x, [0.2, 0.4, 0.6, 0.8]), x)
            numbers[feature.name] = explained_by_bins(fifths, train.y)
    return _largest_first(numbers), _largest_first(categories)


def _largest_first(shares: dict[str, float]) -> list[str]:
    return sorted(shares, key=lambda name: -shares[name])
