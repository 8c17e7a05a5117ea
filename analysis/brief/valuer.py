"""How the average price changes when one driver is changed, and how sure that is."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from analysis.brief.correction import Corrector
from analysis.brief.reach import Reach
from analysis.core.arrays import Array, Indices, Mask
from analysis.core.link import exponential
from analysis.core.scores import finite
from analysis.features.dataset import Dataset
from analysis.features.encoding import hold
from analysis.features.inputs import Inputs
from analysis.models.final import Final
from analysis.models.model import Model
from analysis.study.drivers import Driver
from analysis.study.uncertainty import CONFIDENCE, LEAST_FREEDOM, t_quantile

MOST_ROWS = 30_000  # items that the margins are measured on; more would be slow
TRIALS, MOST_AVERAGED, FEWEST_AVERAGED = 20_000, 2000, 5  # made-up rows in all, and for each value
AVERAGED_IN_A_FOLD = 300  # the folds are only compared with each other
WIDEST_LOG_MARGIN = 5.0  # this is already 74 times the price, and far more would overflow


@dataclass(frozen=True)
class When:
    """A group of rows: those with some levels of a column, or with a number from low to high."""

    column: str
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    words: str = ""  # what the column is in these rows: “Ash” or “Birch”, or up to 30
    verb: str = "is"  # or "begins with", if the levels are makes

    def as_json(self) -> dict[str, Any]:
        if self.levels:
            return {"column": self.column, "levels": list(self.levels)}
        return {"column": self.column, "low": self.low, "high": self.high}

    def __str__(self) -> str:
        return f"{self.column} {self.verb} {self.words}"


@dataclass(frozen=True)
class Worth:
    column: str
    kind: str  # "number", "date", "level", "make", "gap", "word", "weekday" or "hour"
    start: float | str
    end: float | str
    amount: float
    percent: float | None  # None if the price at `start` is not above zero
    margin: float  # 95%, in the target's units
    rows: int | None = None  # that have `end`
    when: When | None = None  # the rows that it is true of; None for the average of all
    base: float = 0.0  # the mean price at `start`
    # Two levels as they were typed, where `start` and `end` may withhold them. For the workbook.
    in_full: tuple[str, str] | None = field(default=None, repr=False)

    def as_json(self) -> dict[str, Any]:
        named = {"column": self.column, "kind": self.kind, "from": self.start, "to": self.end}
        sizes = {"amount": self.amount, "percent": self.percent, "margin": self.margin}
        return named | sizes | {"rows": self.rows, "when": self.when and self.when.as_json()}

    @property
    def is_withheld(self) -> bool:
        return self.in_full not in (None, (self.start, self.end))

    @property
    def is_clear(self) -> bool:
        return abs(self.amount) > self.margin


class Valuer:
    """Sets one driver to each of some values on real rows, and compares the average prices."""

    def __init__(self, data: Dataset, final: Final, drivers: list[Driver]) -> None:
        self.data, self.final = data, final
        # One row of each item, in a random order, and held to the training range.
        self.at = np.random.default_rng(0).permutation(data.whole.sample.items(MOST_ROWS))
        sample = data.whole.sample[self.at]
        self.sample = replace(sample, inputs=final.pricer.model.hold(sample.inputs))
        self.sums = final.pricer.formula.weighted_sum(self.sample.inputs)
        self.corrector = Corrector(data, final, self.at, self.sample, drivers)

    def within(self, rows: Mask) -> Valuer:
        """The same, for a group of its rows."""
        group = copy(self)
        group.at, group.sample, group.sums = self.at[rows], self.sample[rows], self.sums[rows]
        group.corrector = self.corrector.within(rows)
        return group

    def averaged(self, values: int) -> int:
        """How many rows each of so many values is tried on."""
        return min(len(self.at), int(np.clip(TRIALS // values, FEWEST_AVERAGED, MOST_AVERAGED)))

    def trials(self, columns: list[str], values: int) -> Inputs:
        """These columns of the first rows, as they are: a run of them for each value to try."""
        return self.sample.inputs.only(columns)[np.tile(np.arange(self.averaged(values)), values)]

    def by_level(
        self,
        kind: str,
        columns: list[str],
        codes: Indices,
        labels: Sequence[str],
        first: int | None = None,
    ) -> list[Worth]:
        """Each level against `first`, or the commonest. A code of -1 is no level.

        To be given a level, a row takes `columns` from a row that has it. Any other kind,
        such as a weekday, is one code of the leading column, and only that code is changed.
        """
        present = np.bincount(codes[codes >= 0], minlength=len(labels))
        first = int(present.argmax()) if first is None else first
        order = [first, *(int(code) for code in np.flatnonzero(present) if code != first)]
        if order == [first] or not present[first]:
            return []
        place = np.full(len(labels) + 1, len(order))
        place[order] = np.arange(len(order))
        levels, sizes, rows = place[codes], present[order], self.averaged(len(order))
        if kind == "level":
            # With the rows sorted by level, each level's own rows take turns as its donors.
            starts = np.cumsum(sizes) - sizes
            turn = starts[:, None] + np.arange(rows) % sizes[:, None]
            donors = np.argsort(levels, kind="stable")[turn.ravel()]
            trials = self.sample.inputs.only(columns)[donors]
        else:
            trials = self.trials(columns, len(order))
            trials = trials.changed(columns[0], **{kind: np.repeat(order, rows)})
        corrections, variances = (
            of_levels[: len(order)] for of_levels in self.corrector.levels(columns, levels)
        )
        values = [labels[code] for code in order]
        found = self.compare(kind, columns, values, trials, corrections, variances)
        return [replace(line, rows=int(size)) for line, size in zip(found, sizes[1:], strict=True)]

    def compare(
        self,
        kind: str,
        columns: list[str],
        values: Sequence[float | str],
        trials: Inputs,
        corrections: Array,
        variances: Array,
    ) -> list[Worth]:
        """Each value against the first. `trials` has a run of rows for each value."""
        pricer, rows = self.final.pricer, self.averaged(len(values))
        formula, few = pricer.formula, min(rows, AVERAGED_IN_A_FOLD)
        added = on_every_row = self._added(pricer.model, columns, trials, len(values), rows)
        folds = [
            self._added(model, columns, trials, len(values), few)
            for model in self.final.fold_models
        ]
        if kind == "number" and self.is_paired(columns):
            x = self.sample.inputs.numbers[columns[0]].values
            reach = Reach.of(x, self.corrector.unexplained(columns, x))
            added, *folds = (reach.accumulate(np.array(values), sums) for sums in (added, *folds))
        rest = self.sums - formula.about(*columns).weighted_sum(self.sample.inputs)
        prices = formula.price_of(rest[:rows] + added).mean(axis=1)
        # Few rows may do for a ratio, but the price that it applies to needs them all.
        start = float(formula.price_of(rest + np.resize(added[0], len(rest))).mean())

        # Where the model has curves or pairs, the folds show more doubt than a straight line does.
        jackknife = (len(folds) - 1) * np.var(list(map(_mean_effects, folds)), axis=0)
        variances = np.maximum(variances, jackknife) + (added - added[0]).var(axis=1) / rows
        freedom = max(len(self.at) - 2, LEAST_FREEDOM)
        margins = t_quantile((1 + CONFIDENCE) / 2, freedom) * np.sqrt(variances)
        # An effect that depends on which rows are moved is that much less sure.
        margins = np.hypot(margins, _mean_effects(on_every_row) - _mean_effects(added))
        amounts = prices - prices[0] + corrections
        if formula.multiplies:
            amounts = start * (prices / (prices[0] or np.inf) * exponential(corrections) - 1)
            # A margin m on the log reaches about price * sinh(m) each way. That price is the new
            # one; but not less than the root mean square of the two, as the old is unsure too.
            ends = np.maximum(start + amounts, np.hypot(start, start + amounts) / np.sqrt(2))
            margins = ends * np.sinh(np.minimum(margins, WIDEST_LOG_MARGIN))

        return [
            Worth(
                columns[0],
                kind,
                values[0],
                values[at],
                float(amounts[at]),
                finite(100 * amounts[at] / start) if start > 0 else None,
                float(abs(margins[at])),
                base=start,
            )
            for at in range(1, len(values))
        ]

    def is_paired(self, columns: list[str]) -> bool:
        """Whether what this driver adds depends on another column, in any of the models."""
        models = self.final.pricer.model, *self.final.fold_models
        return any(model.formula.about(*columns).columns - set(columns) for model in models)

    def _added(
        self, model: Model, columns: list[str], trials: Inputs, values: int, rows: int
    ) -> Array:
        """What the driver adds to the weighted sum, for each value and each of the first rows."""
        piece = model.formula.about(*columns)
        needed, run = {*columns, *piece.columns}, len(trials) // values
        inputs = self.sample.inputs.only(needed - set(columns))[np.tile(np.arange(rows), values)]
        inputs |= trials[(run * np.arange(values)[:, None] + np.arange(rows)).ravel()]
        held = hold((feature for feature in model.features if feature.name in needed), inputs)
        return piece.weighted_sum(held).reshape(values, rows)


def _mean_effects(added: Array) -> Array:
    """Of each value against the first, over the rows."""
    return np.asarray((added - added[0]).mean(axis=1))
