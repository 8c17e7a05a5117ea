"""Undo the model's shrinkage of one driver, and say how uncertain its effect is.

The model shrinks effects towards zero, which is right for pricing and wrong for quoting them.
What it has left in its errors is found by least squares, with the other drivers allowed for.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from analysis.brief.groupings import Grouping, find_groupings
from analysis.core.arrays import Array, Indices, Mask
from analysis.features.dataset import Dataset
from analysis.features.sample import Sample
from analysis.features.terms import Term
from analysis.models.final import Final
from analysis.study.drivers import Driver, gaps

MOST_CONTROLS = 150  # terms of the other drivers; more would be slow, and change little
ROWS_FOR_A_CONTROL = 4  # with fewer, the controls would explain the errors by chance
WILD = 6.0  # mean misses; an error is held to this, so that one slip cannot set an effect
NEAR_ZERO = 1e-6  # of the mean price; the least that a width is divided by
MOST_MAKES = 40  # of a column of names; the rarer ones have few rows between them
RIDGE = 1e-7  # just enough to let controls repeat each other

type Source = tuple[str, bool]  # of a control: its column, and whether it is one of its makes


class Corrector:
    def __init__(
        self, data: Dataset, final: Final, at: Indices, sample: Sample, drivers: list[Driver]
    ) -> None:
        """`sample` is the rows `at` of the whole table, held to the training range."""
        formula, by_folds, inputs = final.pricer.formula, final.by_folds.take(at), sample.inputs
        unseen = gaps(formula, sample.y, by_folds.prices)
        unseen -= np.median(unseen)
        cap = WILD * np.abs(unseen).mean()
        errors = gaps(formula, sample.y, formula(sample.inputs))  # of the saved model
        self.errors = np.clip(errors - np.median(errors), -cap, cap)
        squares = unseen.clip(-cap, cap) ** 2

        # A small group's own errors say little of its noise, so the intervals have a say too.
        widths = by_folds.upper - by_folds.prices
        if formula.multiplies:
            widths = widths / np.maximum(by_folds.prices, NEAR_ZERO * sample.y.mean())
        pooled = np.nan_to_num(widths**2) if np.nansum(widths) > 0 else np.ones(len(at))
        pooled *= squares.mean() / pooled.mean()
        self.variances = (squares + pooled) / 2  # of each row's noise

        clear = [driver for driver in drivers if driver.clear]
        self._inputs = inputs
        self._groupings = [
            grouping
            for driver in clear
            if driver.column in inputs.categories
            for grouping in find_groupings(data, at, inputs, formula, driver.column)
        ]
        self._fixing: dict[tuple[str, ...], list[Grouping]] = {}
        self.controls, self._sources = _controls(sample, data.whole.terms, clear, self._groupings)

    def fixers(self, columns: Sequence[str]) -> list[str]:
        """The clear categories that fix this driver: in each of their levels it hardly varies."""
        return [grouping.column for grouping in self._fixed_by(columns) if not grouping.by_make]

    def _fixed_by(self, columns: Sequence[str]) -> list[Grouping]:
        if (key := tuple(columns)) not in self._fixing:
            leader, inputs = columns[0], self._inputs
            is_number = leader in inputs.numbers
            x = inputs.numbers[leader].values if is_number else inputs.categories[leader].rank
            others = (grouping for grouping in self._groupings if grouping.column not in columns)
            self._fixing[key] = [grouping for grouping in others if grouping.fixes(x)]
        return self._fixing[key]

    def _variances(self, columns: Sequence[str]) -> Array:
        luck = (grouping.luck for grouping in self._fixed_by(columns))
        return self.variances + max(luck, key=np.sum, default=0.0)

    def within(self, rows: Mask) -> Corrector:
        """The same, for a group of its rows."""
        group, most = copy(self), int(rows.sum()) // ROWS_FOR_A_CONTROL
        group.errors, group.variances = self.errors[rows], self.variances[rows]
        group._inputs, group._fixing = self._inputs[rows], {}
        group._groupings = [grouping[rows] for grouping in self._groupings]
        controls = self.controls[rows, :most]
        group.controls, group._sources = controls - controls.mean(axis=0), self._sources[:most]
        return group

    def others(self, columns: Sequence[str]) -> Array:
        """The controls: the terms of the clear drivers, but for this one and any that fixes it."""
        fixing = {(grouping.column, grouping.by_make) for grouping in self._fixed_by(columns)}
        is_other = [source not in fixing and source[0] not in columns for source in self._sources]
        return self.controls[:, is_other]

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


def _controls(
    sample: Sample, terms: list[Term], clear: list[Driver], groupings: list[Grouping]
) -> tuple[Array, list[Source]]:
    """The commonest makes, and then the terms of the leading drivers, all standardised."""
    makes = [
        (grouping, code)
        for grouping in groupings
        if grouping.by_make
        for code in np.argsort(-np.bincount(grouping.codes), kind="stable")[1:MOST_MAKES]
    ]
    rank = {name: place for place, driver in enumerate(clear) for name in driver.columns}
    chosen = sorted(
        (term for term in terms if term[0].column in rank),
        key=lambda term: (rank[term[0].column], term),
    )
    most = min(MOST_CONTROLS + len(makes), len(sample) // ROWS_FOR_A_CONTROL)
    makes, chosen = makes[:most], chosen[: max(most - len(makes), 0)]
    of_makes = [grouping.codes == code for grouping, code in makes]
    controls = np.column_stack([*of_makes, sample.design(chosen)[:]])
    controls -= controls.mean(axis=0)
    controls /= np.where((spread := controls.std(axis=0)) > 0, spread, 1)
    sources = [(grouping.column, True) for grouping, _ in makes]
    return controls, sources + [(term[0].column, False) for term in chosen]


def _solve(X: Array, values: Array) -> Array:
    """inverse(X'X) @ values, less any direction in which the controls do not vary."""
    curvature, directions = np.linalg.eigh(X.T @ X)
    seen = curvature > RIDGE * len(X)
    return np.asarray((directions[:, seen] / curvature[seen]) @ (directions[:, seen].T @ values))
