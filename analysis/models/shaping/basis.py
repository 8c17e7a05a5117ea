"""The search's working model: a ridge regression that can price any term exactly.

It solves directly, because it needs the inverse to compare thousands of terms. The weights
that the paper reports are trained afterwards, by descent.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.features.sample import Sample
from analysis.features.terms import Term, is_switch


@dataclass(frozen=True)
class Columns:
    terms: list[Term]
    X: Array  # centred
    squares: Array  # each column's sum of squares
    prior: Array  # its ridge penalty at full strength, worth about one row

    @classmethod
    def of(cls, terms: list[Term], sample: Sample) -> "Columns":
        X = sample.design(terms)[:]
        X -= X.mean(axis=0)
        squares = np.einsum("ij,ij->j", X, X)
        # A switch is charged per unit, which shrinks a rare level more than a common one.
        switch = np.array(list(map(is_switch, terms)), dtype=bool)
        return cls(terms, X, squares, np.where(switch | (squares == 0), 1.0, squares / len(X)))

    def __getitem__(self, chosen: Indices) -> "Columns":
        terms = [self.terms[j] for j in chosen]
        return Columns(terms, self.X[:, chosen], self.squares[chosen], self.prior[chosen])

    def __add__(self, other: "Columns") -> "Columns":
        return Columns(
            self.terms + other.terms,
            np.concatenate([self.X.T, other.X.T]).T,  # keeps each column contiguous
            np.append(self.squares, other.squares),
            np.append(self.prior, other.prior),
        )


@dataclass(frozen=True)
class Basis:
    columns: Columns
    gram: Array  # X'X
    target: Array  # centred
    strength: float = 1.0

    @property
    def penalty(self) -> Array:
        return self.strength * self.columns.prior

    @cached_property
    def inverse(self) -> Array:
        penalised = self.gram + np.diag(self.penalty)
        size = np.sqrt(np.diag(penalised))
        scale = np.outer(size, size)
        inverse: Array = np.linalg.inv(penalised / scale) / scale
        return inverse

    @cached_property
    def weights(self) -> Array:
        weights: Array = self.inverse @ (self.target @ self.columns.X)
        return weights

    @cached_property
    def residual(self) -> Array:
        residual: Array = self.target - self.columns.X @ self.weights
        return residual

    @cached_property
    def spare_rows(self) -> float:
        """The rows left once the effective number of weights is paid for."""
        used = 1 + len(self.gram) - np.diag(self.inverse) @ self.penalty
        return max(float(len(self.target) - used), 1.0)

    def fitting_strength(self) -> float:
        """Shrink in step with the noise, so that an exact relation is recovered exactly."""
        unexplained = self.residual @ self.residual / (self.target @ self.target)
        return float(np.clip(10 * unexplained * (len(self.target) / self.spare_rows) ** 2, 1e-5, 1))

    def extended(self, new: Columns) -> "Basis":
        cross = self.columns.X.T @ new.X
        gram = np.block([[self.gram, cross], [cross.T, new.X.T @ new.X]])
        return Basis(self.columns + new, gram, self.target, self.fitting_strength())

    def keeping(self, chosen: Indices) -> "Basis":
        gram = self.gram[np.ix_(chosen, chosen)]
        return Basis(self.columns[chosen], gram, self.target, self.strength)
