"""From settings to training and test rows, ready for descent."""

from dataclasses import dataclass

import numpy as np

from analysis import limits
from analysis.core.arrays import Indices
from analysis.core.bowl import Bowl, measure_rows
from analysis.errors import InputError
from analysis.features import split
from analysis.features.column_notes import annotate_columns, explained_by
from analysis.features.encoding import Feature, encode, independent, learn
from analysis.features.sample import Sample
from analysis.features.terms import Term
from analysis.reading.columns import Column
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.reading.table import Source, Table, read_table, read_test_table
from analysis.settings import Settings


@dataclass(frozen=True)
class Schema:
    """How the table's columns become the features of every experiment."""

    source: Source
    test_source: Source | None
    target: Column
    columns: list[Column]  # with a note of all that was done to each
    features: list[Feature]
    terms: list[Term]  # one for each column of X
    shared_rows: int  # rows of a separate test file that the training file has too
    underdetermined: bool  # more weights than distinct training rows


@dataclass(frozen=True)
class Dataset:
    settings: Settings
    schema: Schema
    train: Sample
    test: Sample
    bowl: Bowl  # of the training rows, unscaled


def prepare(settings: Settings) -> Dataset:
    train, test, train_groups, places = _divide(settings)
    features = [learn(name, values) for name, values in train.values.items()]
    features = [feature for feature in features if feature.terms()]
    terms = [term for feature in features for term in feature.terms()]
    _check_size(features, len(terms), len(train.y) + len(test.y))
    training, testing = (
        Sample(encode(features, table.values), table.y, table.rows, own)
        for table, own in zip((train, test), places, strict=True)
    )

    bowl = measure_rows(training.design(terms), training.y)
    kept = independent(bowl)
    # When the rows run out, later features only look redundant: any of them could be the real one.
    underdetermined = bool(not kept.all() and kept.sum() >= train_groups - 1)
    kept |= underdetermined
    columns = annotate_columns(train, test, features, explained_by(bowl, terms, kept))
    terms = [term for term, keep in zip(terms, kept, strict=True) if keep]
    used = {term[0].column for term in terms}
    features = [feature for feature in features if feature.name in used]
    test_source = None if settings.test is None else test.source
    shared = split.shared_rows(train, test) if test_source else 0
    schema = Schema(
        train.source, test_source, train.target, columns, features, terms, shared, underdetermined
    )
    return Dataset(settings, schema, training, testing, bowl.select(np.flatnonzero(kept)))


def _divide(settings: Settings) -> tuple[Table, Table, int, list[Indices]]:
    """Training and test tables, the distinct training rows, and each side's places in the queue."""
    table = read_table(settings)
    if not table.values:
        dropped = "; ".join(f"{column.name!r}: {column.note}" for column in table.columns[:5])
        raise InputError(f"no column is left to predict from ({dropped})")
    groups = split.identical_rows(table)
    places = split.queue(groups, settings.split, settings.seed)
    if settings.test is not None:
        train, test = table, read_test_table(settings.test, table, settings)
        sides = [places, split.queue(split.identical_rows(test), settings.split, settings.seed)]
    else:
        front, back = split.cut(places)
        train, test, groups = table.take(front), table.take(back), groups[front]
        sides = [places[front], places[back]]
    if np.ptp(train.y) == 0:
        raise InputError(f"the target {table.target.name!r} is the same in every training row")
    return train, test, int(np.count_nonzero(np.bincount(groups))), sides


def _check_size(features: list[Feature], columns: int, rows: int) -> None:
    if not features:
        raise InputError(
            "no column is left to predict from: in the training rows each is constant, "
            f"or has no level with {FEWEST_IN_LEVEL} rows"
        )
    if columns > limits.ENCODED_COLUMNS or rows * columns > limits.CELLS:
        widest = max(features, key=lambda feature: len(feature.terms()))
        raise InputError(
            f"{rows:,} rows by {columns:,} encoded columns is over the limit of "
            f"{limits.ENCODED_COLUMNS:,} columns or {limits.CELLS:,} cells; --drop some, such as "
            f"{widest.name!r}, which makes {len(widest.terms()):,}"
        )
