"""Undo the model's shrinkage of one driver, and say how uncertain its effect is.

The model shrinks effects towards zero, which is right for pricing and wrong for quoting them.
What it has left in its errors is found by least squares, with the other drivers allowed for.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.carrying import within_levels
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.features.terms import Term
from analysis.models.final import Final
from analysis.models.formula import Formula
from analysis.study.drivers import Driver, added_by, gaps

MOST_CONTROLS = 150  # terms of the other drivers; more would be slow, and change little
ROWS_FOR_A_CONTROL = 4  # with fewer, the controls would explain the errors by chance
WILD = 6.0  # mean misses; an error is held to this, so that one slip cannot set an effect
NEAR_ZERO = 1e-6  # of the mean price; the least that a width is divided by
FIXES = 0.95  # of a column's variation. A category with so much leaves little to learn from
RIDGE = 1e-7  # just enough to let controls repeat each other


class Corrector:
    def __init__(
        self, final: Final, at: Indices, sample: Sample, terms: list[Term], drivers: list[Driver]
    ) -> None:
        """`sample` is the rows `at` of the whole table, held to the training range."""
        formula, by_folds, inputs = final.pricer.formula, final.by_folds.take(at), sample.inputs
        honest = gaps(formula, sample.y, by_folds.prices)
        honest -= np.median(honest)
        cap = WILD * np.abs(honest).mean()
        errors = gaps(formula, sample.y, formula(sample.inputs))  # of the saved model
        self.errors = np.clip(errors - np.median(errors), -cap, cap)
        squares = honest.clip(-cap, cap) ** 2

        # A small group's own errors say little of its noise, so the intervals have a say too.
        widths = by_folds.upper - by_folds.prices
        if formula.multiplies:
            widths = widths / np.maximum(by_folds.prices, NEAR_ZERO * sample.y.mean())
        pooled = np.nan_to_num(widths**2) if np.nansum(widths) > 0 else np.ones(len(at))
        pooled *= squares.mean() / pooled.mean()
        self.variances = (squares + pooled) / 2  # of each row's noise

        rank = {
            name: place
            for place, driver in enumerate(drivers)
            if driver.clear
            for name in driver.columns
        }
        chosen = sorted(
            (term for term in terms if term[0].column in rank),
            key=lambda term: (rank[term[0].column], term),
        )
        chosen = chosen[: min(MOST_CONTROLS, len(at) // ROWS_FOR_A_CONTROL)]
        controls = sample.design(chosen)[:]
        controls -= controls.mean(axis=0)
        controls /= np.where((spread := controls.std(axis=0)) > 0, spread, 1)
        self.controls, self.column_of = controls, [term[0].column for term in chosen]

        # Where a name fixes a column, as it does a gearbox, the rows of a name share their luck.
        names = [
            driver.column
            for driver in drivers
            if driver.clear and driver.column in inputs.categories
        ]
        self._inputs = inputs
        self._fixers: dict[tuple[str, ...], list[str]] = {}
        self._shared_luck = {name: _shared_luck(formula, name, inputs) for name in names}

    def fixers(self, columns: Sequence[str]) -> list[str]:
        """The clear categories that fix this driver: in each of their levels it hardly varies."""
        if (key := tuple(columns)) not in self._fixers:
            self._fixers[key] = self._find_fixers(columns)
        return self._fixers[key]

    def _find_fixers(self, columns: Sequence[str]) -> list[str]:
        leader, inputs = columns[0], self._inputs
        is_number = leader in inputs.numbers
        x = inputs.numbers[leader].values if is_number else inputs.categories[leader].rank
        most_left = (1 - FIXES) * x.var()
        return [
            name
            for name in self._shared_luck
            if name not in columns
            and within_levels(inputs.categories[name].rank, x).var() < most_left
        ]

    def _variances(self, columns: Sequence[str]) -> Array:
        luck = (self._shared_luck[name] for name in self.fixers(columns))
        return self.variances + max(luck, key=np.sum, default=0.0)

    def within(self, rows: Mask) -> Corrector:
        """The same, for a group of its rows."""
        group, most = copy(self), int(rows.sum()) // ROWS_FOR_A_CONTROL
        group.errors, group.variances = self.errors[rows], self.variances[rows]
        group._inputs, group._fixers = self._inputs[rows], {}
        group._shared_luck = {name: luck[rows] for name, luck in self._shared_luck.items()}
        controls = self.controls[rows, :most]
        group.controls, group.column_of = controls - controls.mean(axis=0), self.column_of[:most]
        return group

    def others(self, columns: Sequence[str]) -> Array:
        """The controls: the terms of the clear drivers, but for this one and any that fixes it."""
        left_out = {*columns, *self.fixers(columns)}
        return self.controls[:, [name not in left_out for name in self.column_of]]

    def unexplained(self, columns: Sequence[str], x: Array) -> Array:
        """What is left of x, or of each of its columns, when the controls have said their part."""
        others, x = self.others(columns), x - x.mean(axis=0)
        return np.asarray(x - others @ _solve(others, others.T @ x))

    def slope(self, columns: Sequence[str], x: Array) -> tuple[float, float]:
        """The correction for one more of x, and its variance."""
        unexplained = self.unexplained(columns, x)
        influence = unexplained / (unexplained @ (x - x.mean()) or np.inf)
        return float(influence @ self.errors), float(influence**2 @ self._variances(columns))

    def curve(self, columns: Sequence[str], basis: Array, steps: Array) -> tuple[Array, Array]:
        """The correction for each of some steps in the terms of a curve, and its variance."""
        unexplained = self.unexplained(columns, basis)
        influence = unexplained @ _solve(unexplained, steps.T)
        return self.errors @ influence, self._variances(columns) @ influence**2

    def levels(self, columns: Sequence[str], levels: Indices) -> tuple[Array, Array]:
        """The correction for each level against level 0, and its variance. Each must have rows."""
        others, rows = self.others(columns), np.bincount(levels)
        starts = np.cumsum(rows) - rows
        means = np.add.reduceat(others[np.argsort(levels)], starts) / rows[:, None]
        within, apart = others - means[levels], means - means[0]
        mean_errors = np.bincount(levels, self.errors) / rows
        corrections = mean_errors - mean_errors[0] - apart @ _solve(within, self.errors @ within)
        variances = self._variances(columns)
        noise = np.bincount(levels, variances) / rows**2
        of_controls = np.einsum("lj,jl->l", apart, _solve(within, apart.T)) * variances.mean()
        return corrections, noise + noise[0] + of_controls


def _shared_luck(formula: Formula, name: str, inputs: Inputs) -> Array:
    """A variance for each row. That of a level's effect counts once for each row that shares it."""
    ranks = inputs.categories[name].rank
    return np.asarray(np.bincount(ranks)[ranks] * added_by(formula, [name], inputs).var())


def _solve(X: Array, values: Array) -> Array:
    """inverse(X'X) @ values, less any direction in which the controls do not vary."""
    curvature, directions = np.linalg.eigh(X.T @ X)
    seen = curvature > RIDGE * len(X)
    return np.asarray((directions[:, seen] / curvature[seen]) @ (directions[:, seen].T @ values))
