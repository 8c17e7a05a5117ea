"""From settings to training and test rows, ready for descent."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from analysis import limits
from analysis.core.bowl import Bowl, measure_rows
from analysis.errors import InputError
from analysis.features.column_notes import annotate_columns
from analysis.features.division import Division, Screening, Side, divide
from analysis.features.encoding import (
    Category,
    Feature,
    Quantity,
    encode,
    is_useful,
    learn,
    times_between,
)
from analysis.features.first_rows import first_rows
from analysis.features.items import priced_keys, row_keys
from analysis.features.redundancy import explained_by, independent
from analysis.features.sample import Sample
from analysis.features.sums import spare_numbers
from analysis.features.terms import Factor, Term
from analysis.reading.columns import Column
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.sheet import Numbering
from analysis.reading.table import Source, Table
from analysis.settings import Settings
from analysis.threads import one_blas_thread

MANY_LEVELS = 1000  # the categories with more share `limits.LEVELS`, which keeps a model small
TEXTBOOK_WORDS = 20  # of each column; enough for the paper to have something to descend on
ROWS_FOR_A_TERM = 100  # searched for distinct ones; a table seldom repeats a row so often


@dataclass(frozen=True)
class Schema:
    """How the table's columns become the features of every experiment."""

    source: Source
    test_source: Source | None
    target: Column
    columns: list[Column]  # with a note of all that was done to each
    features: list[Feature]
    terms: list[Term]  # one for each column of X
    screening: Screening
    first_rows: dict[str, list[str]]  # as typed, of the target and the columns in use
    underdetermined: bool  # more weights than distinct training rows
    numbering: Numbering  # of the main file's rows, as a spreadsheet shows them
    test_numbering: Numbering

    def unit_of(self, name: str) -> str:
        return next((column.number.unit for column in self.columns if column.name == name), "")


@dataclass(frozen=True)
class Encoded:
    """Some rows, in the features that those same rows suggest."""

    sample: Sample
    features: list[Feature]
    terms: list[Term]
    bowl: Bowl
    redundant: dict[Factor, list[str]]  # the terms left out, and the columns that explain each
    underdetermined: bool


@dataclass(frozen=True)
class Ids:
    """The table's id column, and its cells as they were typed."""

    column: str
    train: pa.Array
    test: pa.Array


@dataclass(frozen=True)
class Dataset:
    settings: Settings
    schema: Schema
    train: Sample  # in the schema's features, as is `test`
    test: Sample
    bowl: Bowl  # of the training rows, unscaled
    whole: Encoded  # every usable row of the main file, which the saved model learns from
    table: Table  # the same rows, as they were read
    ids: Ids | None


def prepare(settings: Settings) -> Dataset:
    with one_blas_thread():
        return _encode_division(divide(settings), settings)


def _encode_division(division: Division, settings: Settings) -> Dataset:
    train, test, screening = division.train.table, division.test.table, division.screening
    if np.ptp(train.y) == 0:
        raise InputError(f"the target {train.target.name!r} is the same in every training row")
    rows_in_all, learnt = len(train.y) + len(test.y), _learn(train)
    training = _encoded(division.train, learnt, rows_in_all, spare=spare_numbers(train))
    used = {term[0].column for term in training.terms}
    used |= {feature.name for feature in learnt if _says_more(feature)}
    features = [feature for feature in learnt if feature.name in used]

    table = division.whole.table
    if settings.test is None:
        redundant = {feature.name for feature in learnt} - used
        relearnt = [feature for feature in _learn(table) if feature.name not in redundant]
        whole = _encoded(division.whole, relearnt, rows_in_all, spare=set())
    else:  # the training rows are the whole of the main file
        whole = replace(training, features=features)

    schema = Schema(
        source=train.source,
        test_source=None if settings.test is None else test.source,
        target=train.target,
        columns=annotate_columns(train, test, learnt, training.redundant, used),
        features=features,
        terms=training.terms,
        screening=screening,
        first_rows=first_rows(table, used),
        underdetermined=training.underdetermined,
        numbering=train.sheet.numbering,
        test_numbering=test.sheet.numbering,
    )
    testing, ids = _sample(division.test, features), _ids(train, test)
    return Dataset(settings, schema, training.sample, testing, training.bowl, whole, table, ids)


def _sample(side: Side, features: list[Feature]) -> Sample:
    return Sample(encode(features, side.table), side.table.y, side.table.rows, side.places)


def _encoded(side: Side, features: list[Feature], rows_in_all: int, spare: set[str]) -> Encoded:
    table = side.table
    terms = [term for feature in features for term in feature.terms()] or _word_terms(features)
    _check_size(features, len(terms), rows_in_all)
    sample = _sample(side, features)
    bowl = measure_rows(sample.design(terms), sample.y)
    kept = independent(bowl, terms, features, spare)
    # When the rows run out, later features only look redundant: any of them could be the real one.
    underdetermined = bool(not kept.all() and kept.sum() >= _distinct_rows(table, len(terms)) - 1)
    kept |= underdetermined
    redundant, at = explained_by(bowl, terms, kept), np.flatnonzero(kept)
    terms = [terms[j] for j in at]
    return Encoded(sample, features, terms, bowl.select(at), redundant, underdetermined)


def _learn(train: Table) -> list[Feature]:
    columns = [column for column in train.columns if column.role != "dropped"]
    categories = (values for values in train.values.values() if isinstance(values, Levels))
    long = sum(len(values.labels) > MANY_LEVELS for values in categories)
    features = [learn(column, train, limits.LEVELS // max(long, 1)) for column in columns]
    dates = [feature for feature in features if isinstance(feature, Quantity) and feature.is_date]
    return list(filter(is_useful, [*features, *times_between(dates, train)]))


def _word_terms(features: list[Feature]) -> list[Term]:
    """Something for the textbook runs to learn from, where the table has only text."""
    texts = [feature for feature in features if isinstance(feature, Category)]
    return [
        (Factor(feature.name, "words", at),)
        for feature in texts
        for at in range(len(feature.words[:TEXTBOOK_WORDS]))
    ]


def _says_more(feature: Feature) -> bool:
    """Whether it has words or levels that its one-hot terms leave out."""
    return isinstance(feature, Category) and bool(
        feature.words or feature.ranked[len(feature.levels) :]
    )


def _distinct_rows(train: Table, terms: int) -> int:
    """Of features and price. Counted only if they could be as few as the terms."""
    head = train.take(np.arange(min(len(train.y), ROWS_FOR_A_TERM * terms)))
    return len(np.unique(priced_keys(head, row_keys(head, head.values))))


def _ids(train: Table, test: Table) -> Ids | None:
    name = next((column.name for column in train.columns if column.is_id), None)
    if name is None or name not in test.sheet.names:
        return None
    return Ids(name, train.cells(name).as_typed, test.cells(name).as_typed)


def _check_size(features: list[Feature], columns: int, rows: int) -> None:
    if not columns:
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
