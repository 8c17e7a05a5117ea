"""From settings to training and test rows, ready for descent."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from analysis import limits
from analysis.core.bowl import Bowl, measure_rows
from analysis.errors import InputError
from analysis.features.column_notes import annotate_columns
from analysis.features.division import Screening, Side, divide
from analysis.features.encoding import Category, Feature, Quantity, encode, is_useful, learn, spans
from analysis.features.first_rows import first_rows
from analysis.features.items import priced_keys, row_keys
from analysis.features.redundancy import explained_by, independent
from analysis.features.sample import Sample
from analysis.features.terms import Factor, Term
from analysis.reading.columns import Column
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels
from analysis.reading.sheet import Numbering
from analysis.reading.table import Source, Table
from analysis.settings import Settings

MANY_LEVELS = 1000  # the categories with more share `limits.LEVELS`, which keeps a model small
TEXTBOOK_WORDS = 20  # of each column; enough for the paper to have something to descend on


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
class Split:
    schema: Schema
    train: Sample
    test: Sample


@dataclass(frozen=True)
class Dataset(Split):
    settings: Settings
    bowl: Bowl  # of the training rows, unscaled
    whole: Encoded  # every usable row of the main file, which the saved model learns from
    table: Table  # the same rows, as they were read
    ids: tuple[str, pa.Array, pa.Array] | None  # the id column: its name, and each side's cells


def prepare(settings: Settings) -> Dataset:
    division = divide(settings)
    train, test, screening = division.train.table, division.test.table, division.screening
    if np.ptp(train.y) == 0:
        raise InputError(f"the target {train.target.name!r} is the same in every training row")
    learnt = _learn(train)
    own = _encoded(division.train, learnt, len(train.y) + len(test.y))
    used = {term[0].column for term in own.terms} | {one.name for one in learnt if _says_more(one)}
    columns = annotate_columns(train, test, learnt, own.redundant, used)
    features, terms = [feature for feature in learnt if feature.name in used], own.terms
    training = own.sample
    testing = Sample(encode(features, test), test.y, test.rows, division.test.places)
    whole = replace(own, features=features)
    if settings.test is None:
        redundant = {feature.name for feature in learnt} - used
        relearnt = [one for one in _learn(division.whole.table) if one.name not in redundant]
        whole = _encoded(division.whole, relearnt, len(train.y) + len(test.y))
    test_source = None if settings.test is None else test.source
    schema = Schema(
        train.source,
        test_source,
        train.target,
        columns,
        features,
        terms,
        screening,
        first_rows(division.whole.table, used),
        own.underdetermined,
        train.sheet.numbering,
        test.sheet.numbering,
    )
    table, ids = division.whole.table, _ids(train, test)
    return Dataset(schema, training, testing, settings, own.bowl, whole, table, ids)


def _encoded(side: Side, features: list[Feature], rows_in_all: int) -> Encoded:
    table = side.table
    terms = [term for feature in features for term in feature.terms()] or _word_terms(features)
    _check_size(features, len(terms), rows_in_all)
    sample = Sample(encode(features, table), table.y, table.rows, side.places)
    bowl = measure_rows(sample.design(terms), sample.y)
    kept = independent(bowl, terms, features)
    # When the rows run out, later features only look redundant: any of them could be the real one.
    underdetermined = bool(not kept.all() and kept.sum() >= _distinct_rows(table, len(terms)) - 1)
    kept |= underdetermined
    redundant, at = explained_by(bowl, terms, kept), np.flatnonzero(kept)
    terms = [terms[j] for j in at]
    return Encoded(sample, features, terms, bowl.select(at), redundant, underdetermined)


def _learn(train: Table) -> list[Feature]:
    columns = [column for column in train.columns if column.role != "dropped"]
    categories = (own for own in train.values.values() if isinstance(own, Levels))
    long = sum(len(own.labels) > MANY_LEVELS for own in categories)
    features = [learn(column, train, limits.LEVELS // max(long, 1)) for column in columns]
    dates = [one for one in features if isinstance(one, Quantity) and one.is_date]
    return list(filter(is_useful, [*features, *spans(dates, train)]))


def _word_terms(features: list[Feature]) -> list[Term]:
    """Something for the textbook runs to learn from, where the table has only text."""
    texts = [one for one in features if isinstance(one, Category)]
    return [
        (Factor(one.name, "words", at),)
        for one in texts
        for at in range(len(one.words[:TEXTBOOK_WORDS]))
    ]


def _says_more(feature: Feature) -> bool:
    """Whether it has words or levels that its one-hot terms leave out."""
    return isinstance(feature, Category) and bool(
        feature.words or feature.ranked[len(feature.levels) :]
    )


def _distinct_rows(train: Table, terms: int) -> int:
    """Of features and price. Counted only if they could be as few as the terms."""
    head = train.take(np.arange(min(len(train.y), 100 * terms)))
    return len(np.unique(priced_keys(head, row_keys(head, head.values))))


def _ids(train: Table, test: Table) -> tuple[str, pa.Array, pa.Array] | None:
    name = next((column.name for column in train.columns if column.is_id), None)
    if name is None or name not in test.sheet.names:
        return None
    return name, train.cells(name).as_typed, test.cells(name).as_typed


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
