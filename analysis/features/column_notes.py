"""Add to each column's notes what the training rows decided about it."""

from dataclasses import replace

import numpy as np

from analysis.features.encoding import Category, Feature, positions
from analysis.features.terms import Factor
from analysis.notes import Note, counted, note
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
    in_test_file = (
        {} if test.source is train.source else {column.name: column for column in test.columns}
    )

    def annotate(column: Column) -> Column:
        feature = feature_of.get(column.name)
        if column.role == "dropped":
            return column
        if feature is None:
            why = "no_common_word" if column.role == "text" else "constant_in_training"
            return replace(column, role="dropped", notes=(note(why),))
        lost = [factor for factor in redundant if factor.column == column.name]
        if column.name not in used:
            sources = _some([name for factor in lost for name in redundant[factor]])
            return replace(column, role="dropped", notes=(note("redundant", names=sources),))
        if isinstance(feature, Category) and feature.words:
            column = column.noting(note("words", count=len(feature.words)))
        if column.role == "text":
            return column
        if isinstance(feature, Category):
            column = column.noting(*_pooling(feature, train, test))
            if levels := [feature.labels[int(factor.value)] for factor in lost]:
                column = column.noting(note("redundant_levels", names=_some(levels)))
        elif column.missing:
            filled = "filled_with_effects" if feature.gaps else "filled"
            column = column.noting(note(filled, names=_some(feature.gap_names)))
        tested = in_test_file.get(column.name)
        if tested and (tested.missing or tested.number != column.number):
            return column.noting(note("in_test_file", notes=list(tested.notes)))
        return column

    return list(map(annotate, train.columns))


def _some(names: list[str]) -> str | list[Note]:
    names = list(dict.fromkeys(names))
    first = ", ".join(names[:NAMED])
    return counted("some_names", max(0, len(names) - NAMED), names=first) or first


def _pooling(feature: Category, train: Table, test: Table) -> list[Note]:
    seen, new = train.values[feature.name], test.values[feature.name]
    assert isinstance(seen, Levels) and isinstance(new, Levels)
    rare = np.count_nonzero(seen.counts) - len(feature.levels)
    present = [label for label, rows in zip(seen.labels, seen.counts, strict=True) if rows]
    unseen = int((positions(new, present) < 0).sum())
    pooled = counted("rare_levels", rare) + counted("new_levels", unseen)
    if len(pooled) > 1:
        pooled = [note("both", first=pooled[:1], second=pooled[1:])]
    return [note("pooled", what=pooled, pool=feature.labels[feature.pool])] if pooled else []
