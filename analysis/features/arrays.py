"""A study's rows as plain arrays, for code that a reader writes."""

from dataclasses import dataclass

from analysis.core.arrays import Array
from analysis.features.dataset import Dataset, prepare
from analysis.features.term_names import term_names
from analysis.settings import Settings


@dataclass(frozen=True)
class Arrays:
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    names: list[str]  # of the columns of X

    @classmethod
    def of(cls, data: Dataset, rows: int | None = None) -> "Arrays":
        schema = data.schema
        train, test = (part.at_most(rows or len(part)) for part in (data.train, data.test))
        X, X_test = (part.design(schema.terms)[:] for part in (train, test))
        names = term_names(schema.terms, schema.features)
        return cls(X, train.y, X_test, test.y, names)


def load(settings: Settings | None = None, rows: int | None = None) -> Arrays:
    """Read, split and encode a table. With `rows`, each side is a sample of at most so many."""
    return Arrays.of(prepare(settings or Settings()), rows)
