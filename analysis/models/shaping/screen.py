"""Shortlist the terms worth an exact look. One matrix product scores every pair of factors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.sample import Sample
from analysis.features.terms import Factor, Term
from analysis.models.shaping.factors import fewest_rows

SHORTLIST = 100
PLACES_PER_PAIR = 4  # of columns: neighbouring knots score alike, and would fill the list

Rough = NDArray[np.float32]  # a ranking needs few digits, and single precision is quicker


@dataclass(frozen=True)
class Screen:
    factors: list[Factor]
    singles: list[Term]
    pairs: tuple[Indices, Indices]  # positions in `factors` of each product that is allowed
    column_pair: Indices  # the same number for products of the same two columns
    views: list[tuple[Rough, Rough]]  # the factors' values, and each product's sum of squares

    @classmethod
    def of(cls, factors: list[Factor], sample: Sample) -> "Screen":
        values = sample.design([(factor,) for factor in factors])[:]
        values /= np.maximum(values.std(axis=0), 1e-300)
        present = (values != 0).astype(np.float32)
        supported = present.T @ present >= fewest_rows(len(sample))
        column = np.unique([factor.column for factor in factors], return_inverse=True)[1]
        squarable: Mask = np.array([not factor.is_switch for factor in factors], dtype=bool)
        first, second = np.nonzero(
            np.triu(supported & ((column[:, None] != column) | np.diag(squarable)))
        )
        singles: list[Term] = [
            (factor,)
            for factor, enough in zip(factors, np.diag(supported), strict=True)
            if enough and factor.shape not in ("level", "linear", "below")  # in the model already
        ]
        # Centred factors reveal a pure interaction; raw ones, an effect in one corner of the data.
        views = []
        for view in (values, values - values.mean(axis=0)):
            A = view.astype(np.float32)
            squares = A * A
            spread = squares.T @ squares - (A.T @ A) ** 2 / len(A)
            views.append((A, np.maximum(spread[first, second], 1e-3 * len(A))))
        column_pair = column[first] * len(factors) + column[second]
        return cls(factors, singles, (first, second), column_pair, views)

    def shortlist(self, residual: Array) -> list[Term]:
        """Every single factor, and the products that lean most on the residual."""
        r = (residual / (np.abs(residual).max() or 1.0)).astype(np.float32)
        first, second = self.pairs
        terms = list(self.singles)
        for A, spread in self.views:
            scores = (A.T @ (A * r[:, None]))[first, second] ** 2 / spread
            order = np.lexsort((-scores, self.column_pair))
            pair = self.column_pair[order]
            order = order[np.arange(len(pair)) - np.searchsorted(pair, pair) < PLACES_PER_PAIR]
            best = order[np.argsort(-scores[order], kind="stable")[:SHORTLIST]]
            terms += [(self.factors[first[k]], self.factors[second[k]]) for k in best]
        return list(dict.fromkeys(terms))
