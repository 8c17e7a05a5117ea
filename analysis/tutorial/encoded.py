"""From a table to the arrays that the paper's listings work on."""

from analysis.errors import InputError
from analysis.features.dataset import Schema, prepare
from analysis.features.sample import Sample
from analysis.features.term_names import term_names
from analysis.settings import Settings
from analysis.tutorial.arrays import Arrays


def as_arrays(schema: Schema, train: Sample, test: Sample) -> Arrays:
    X, X_test = (side.design(schema.terms)[:] for side in (train, test))
    return Arrays(X, train.y, X_test, test.y, term_names(schema.terms, schema.features))


def encode_table(settings: object, rows: int | None) -> Arrays:
    if not isinstance(settings, Settings | None):
        raise InputError("load takes features.npz alone, or Settings, as in Settings(table)")
    data = prepare(settings or Settings())
    train, test = (side.at_most(rows or len(side)) for side in (data.train, data.test))
    return as_arrays(data.schema, train, test)
