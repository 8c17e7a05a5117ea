"""Add to each column's note what the training rows decided about it."""

from dataclasses import replace

import numpy as np

from analysis.features.encoding import Category, Feature, positions
from analysis.features.terms import Factor
from analysis.reading.columns import Column
from analysis.reading.levels import Levels
from analysis.reading.table import Table

NAMED = 3  # in a note; it has to fit in a cell of a table


def annotate_columns(
    train: Table,
    test: Table,
    features: list[Feature],
    redundant: dict[Factor, list[str]],
    used: set[str],
) -> list[Column]:
    feature_of = {feature.name: feature for feature in features}
    in_test_file = {} if test.source is train.source else {one.name: one for one in test.columns}

    def annotate(column: Column) -> Column:
        feature = feature_of.get(column.name)
        if column.role == "dropped":
            return column
        if feature is None:
            why = "free text with no common word" if column.role == "text" else "constant"
            return replace(column, role="dropped", note=f"{why} in the training rows")
        lost = [factor for factor in redundant if factor.column == column.name]
        if column.name not in used:
            sources = _some([name for factor in lost for name in redundant[factor]])
            return replace(column, role="dropped", note=f"redundant: explained by {sources}")
        if isinstance(feature, Category) and feature.words:
            column = column.noting(f"{len(feature.words):,} common words")
        if column.role == "text":
            return column
        if isinstance(feature, Category):
            levels = _some([feature.labels[int(factor.value)] for factor in lost])
            column = column.noting(
                _pooling(feature, train, test), levels and f"redundant: {levels}"
            )
        elif column.missing:
            own = f"with an effect of its own for {_some(feature.gaps)}" if feature.gaps else ""
            column = column.noting(f"filled with the training median {own}".strip())
        tested = in_test_file.get(column.name)
        if tested and (tested.missing or tested.number != column.number):
            return column.noting(f"in the test file: {tested.note}")
        return column

    return list(map(annotate, train.columns))


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    others = len(names) - NAMED
    return ", ".join(names[:NAMED]) + (f" and {others:,} more" if others > 0 else "")


def _pooling(feature: Category, train: Table, test: Table) -> str:
    seen, new = train.values[feature.name], test.values[feature.name]
    assert isinstance(seen, Levels) and isinstance(new, Levels)
    rare = np.count_nonzero(seen.counts) - len(feature.levels)
    present = [label for label, rows in zip(seen.labels, seen.counts, strict=True) if rows]
    unseen = int((positions(new, present) < 0).sum())
    counts = [f"{rare:,} rare level{'s' * int(rare > 1)}"] * bool(rare)
    counts += [f"{unseen:,} test row{'s' * (unseen > 1)} with a new level"] * bool(unseen)
    return (
        f"{' and '.join(counts)} counted as {feature.labels[feature.pool]} in the linear runs"
        if counts
        else ""
    )
