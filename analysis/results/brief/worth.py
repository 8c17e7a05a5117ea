"""What each thing is worth: how the average price changes when one driver is changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np

from analysis.core.arrays import Array, Indices
from analysis.core.link import exponential
from analysis.core.scores import finite
from analysis.features.carrying import coordinates
from analysis.features.dataset import Dataset
from analysis.features.encoding import Category, Quantity, hold
from analysis.features.sample import Sample
from analysis.features.terms import Inputs, input_key, of_columns, take
from analysis.models.final import Final
from analysis.models.model import Model
from analysis.reading.dates import CALENDAR
from analysis.reading.levels import Levels
from analysis.results.brief.correction import Corrector
from analysis.results.brief.drivers import Driver
from analysis.results.uncertainty import CONFIDENCE, t_quantile

MOST_ROWS = 30_000  # items that the margins are measured on; more would be slow
TRIALS, MOST_AVERAGED, FEWEST_AVERAGED = 20_000, 2000, 5  # made-up rows in all, and for each value
AVERAGED_IN_A_FOLD = 100  # the folds are only compared with each other
MOST_UNCLEAR = 100  # drivers with no clear effect that are measured all the same
MOST_WORDS = 12  # of a column of text: those that move the most money
BANDS = 8  # enough to follow a curve, and few enough for each band's mean to be steady
UNKNOWN = 5.0  # a margin on the log of 74 times the price; a wider one says no more
VARIED = 0.5  # of its mean; an effect that differs so much between rows depends on something


@dataclass(frozen=True)
class Worth:
    column: str
    kind: str  # "number", "level", "gap", "word", "month", "weekday", "hour" or "period"
    start: float | str
    end: float | str
    amount: float
    percent: float | None  # None if the price at `start` is not above zero
    margin: float  # 95%, in the target's units
    rows: int | None = None  # that have `end`
    depends_on: str | None = None  # another column, if the effect differs much with it

    @property
    def is_clear(self) -> bool:
        return abs(self.amount) > self.margin


@dataclass(frozen=True)
class Valuer:
    """Sets one driver to each of some values on real rows, and compares the average prices."""

    data: Dataset
    final: Final
    at: Indices  # one row of each item, in a random order
    sample: Sample  # those rows, held to the training range
    sums: Array
    corrector: Corrector

    @classmethod
    def of(cls, data: Dataset, final: Final, drivers: list[Driver]) -> "Valuer":
        whole, pricer = data.whole.sample, final.pricer
        at = np.random.default_rng(0).permutation(whole.items(MOST_ROWS))
        sample = whole[at]
        sample = replace(sample, inputs=pricer.guards.hold(sample.inputs))
        corrector = Corrector.of(final, at, sample, data.whole.terms, drivers)
        return cls(data, final, at, sample, pricer.formula.weighted_sum(sample.inputs), corrector)

    def everything(self, drivers: list[Driver]) -> list[Worth]:
        features = {one.name: one for one in self.data.whole.features}
        place = coordinates(self.data.whole.features) or ()  # a degree is worth nothing to a reader
        found: list[Worth] = []
        for rank, driver in enumerate(drivers):
            if (driver.clear or rank < MOST_UNCLEAR) and driver.column not in place:
                feature = features[driver.column]
                if isinstance(feature, Quantity):
                    found += self._of_quantity(feature, driver)
                else:
                    found += self._of_category(feature, driver.columns)
        return found

    def _of_quantity(self, feature: Quantity, driver: Driver) -> Iterator[Worth]:
        inputs, name, columns = self.sample.inputs, feature.name, driver.columns
        known = inputs[name][~np.isnan(feature.values(self.data.table)[self.at])]
        if not feature.is_date and len(known) and np.ptp(known):
            line = self._of_number(feature, columns, _round_step(known))
            if driver.clear and not line.is_clear and (ends := _middle_half(known)):
                wider = self._of_number(feature, columns, ends)  # a small step is lost in the noise
                line = wider if wider.is_clear else line
            yield line
        own = self.final.pricer.formula.about(name)
        kinds = {axis.kind for part in own.parts for axis in part.axes if axis.column == name}
        labels = {kind: names for kind, names in CALENDAR.items() if kind in kinds}
        labels |= {"gap": ["has a value", *feature.gaps]} if feature.gaps else {}
        for kind, names in labels.items():
            key = input_key(name, kind)
            codes = np.where(inputs[key] < len(names), inputs[key], -1)
            first = 0 if kind == "gap" else None
            yield from self.by_level(kind, columns, [key], codes, names, first)

    def _of_number(self, feature: Quantity, columns: list[str], ends: list[float]) -> Worth:
        inputs, name = self.sample.inputs, feature.name
        x, rows = inputs[name], self._averaged(2)
        settings: Inputs = {name: np.repeat(ends, rows)}
        for part in columns[1:]:  # what it carries moves with it, as it does from row to row
            usual = _usual_beside(x, inputs[part])
            apart = inputs[part][:rows] - usual(x[:rows])
            settings[part] = usual(settings[name]) + np.tile(apart, 2)
        if feature.gaps:
            settings[input_key(name, "gap")] = np.zeros(2 * rows, dtype=int)
        slope, variance = self.corrector.slope(columns, x)
        step = np.array([0, ends[1] - ends[0]])
        return self._compare("number", columns, ends, settings, slope * step, variance * step**2)[0]

    def _of_category(self, feature: Category, columns: list[str]) -> list[Worth]:
        levels = self.data.table.values.get(feature.name)
        if not isinstance(levels, Levels):
            return self._of_words(feature)
        keys = list(of_columns(self.sample.inputs, columns))
        counts, codes = levels.counts, levels.codes[self.at]
        return self.by_level("level", columns, keys, codes, levels.labels, counts=counts)

    def _of_words(self, feature: Category) -> list[Worth]:
        key, name, none = input_key(feature.name, "words"), feature.name, len(feature.words)
        codes, own = self.sample.inputs[key], self.final.pricer.formula.about(name)
        counts = np.bincount(codes.ravel(), minlength=none + 1)
        alone = own.weighted_sum({key: np.arange(none + 1)[:, None]})
        moved = np.abs(alone - alone[none]) * np.sqrt(counts)
        # A number in a note could be someone's telephone.
        words = [at for at in np.argsort(-moved) if moved[at] and feature.words[at].isalpha()]
        words = words[:MOST_WORDS]
        slopes = [self.corrector.slope([name], 1.0 * (codes == at).any(axis=1)) for at in words]
        _, variances = np.array([(0, 0), *slopes]).T
        settings = {key: np.repeat([none, *words], self._averaged(len(words) + 1))[:, None]}
        labels = ["", *(feature.words[at] for at in words)]
        # The other words are no controls, so a correction would credit each with its companions.
        found = self._compare("word", [name], labels, settings, 0 * variances, variances)
        return [replace(one, rows=int(counts[at])) for one, at in zip(found, words, strict=True)]

    def by_level(
        self,
        kind: str,
        columns: list[str],
        keys: list[str],
        codes: Indices,
        labels: Sequence[str],
        first: int | None = None,
        counts: Indices | None = None,
    ) -> list[Worth]:
        """Each level against `first`, or the commonest. A code of -1 is no level.

        To give a row a level, its `keys` are copied from a row that has that level.
        """
        present = np.bincount(codes[codes >= 0], minlength=len(labels))
        counts = present if counts is None else counts
        first = int(np.argmax(counts * (present > 0))) if first is None else first
        order = [first, *(int(code) for code in np.flatnonzero(present) if code != first)]
        if len(order) < 2 or not present[first]:
            return []
        place = np.full(len(labels) + 1, len(order))
        place[order] = np.arange(len(order))
        levels, sizes, rows = place[codes], present[order], self._averaged(len(order))
        # With the rows sorted by level, each level's own rows take turns as its donors.
        starts = np.cumsum(sizes) - sizes
        turn = starts[:, None] + np.arange(rows) % sizes[:, None]
        donors = np.argsort(levels, kind="stable")[turn.ravel()]
        settings = {key: self.sample.inputs[key][donors] for key in keys}
        corrections, variances = (
            own[: len(order)] for own in self.corrector.levels(columns, levels)
        )
        values = [labels[code] for code in order]
        found = self._compare(kind, columns, values, settings, corrections, variances)
        return [
            replace(one, rows=int(counts[at])) for one, at in zip(found, order[1:], strict=True)
        ]

    def _averaged(self, values: int) -> int:
        """How many rows each of so many values is tried on."""
        return min(len(self.at), int(np.clip(TRIALS // values, FEWEST_AVERAGED, MOST_AVERAGED)))

    def _compare(
        self,
        kind: str,
        columns: list[str],
        values: Sequence[float | str],
        settings: Inputs,
        corrections: Array,
        variances: Array,
    ) -> list[Worth]:
        """Each value against the first. `settings` has a run of rows for each value."""
        pricer, rows = self.final.pricer, self._averaged(len(values))
        formula = pricer.formula
        added = self._added(Model(formula, pricer.guards), columns, settings, len(values), rows)
        rest = self.sums - formula.about(*columns).weighted_sum(self.sample.inputs)
        prices = formula.price_of(rest[:rows] + added).mean(axis=1)
        # Few rows may do for a ratio, but the price that it applies to needs them all.
        start = float(formula.price_of(rest + np.resize(added[0], len(rest))).mean())

        # Where the model has curves or pairs, the folds show more doubt than a straight line does.
        few = min(rows, AVERAGED_IN_A_FOLD)
        folds = [
            self._added(one, columns, settings, len(values), few) for one in self.final.fold_models
        ]
        jackknife = (len(folds) - 1) * np.var(
            [(own - own[0]).mean(axis=1) for own in folds], axis=0
        )
        effects = added - added[0]
        variances = np.maximum(variances, jackknife) + effects.var(axis=1) / rows
        margins = t_quantile((1 + CONFIDENCE) / 2, max(len(self.at) - 2, 9)) * np.sqrt(variances)
        amounts = prices - prices[0] + corrections
        if formula.multiplies:
            amounts = start * (prices / (prices[0] or np.inf) * exponential(corrections) - 1)
            # A margin m on the log reaches about price * sinh(m) each way. That price is the new
            # one; but not less than the root mean square of the two, as the old is unsure too.
            ends = np.maximum(start + amounts, np.hypot(start, start + amounts) / np.sqrt(2))
            margins = ends * np.sinh(np.minimum(margins, UNKNOWN))

        varies = effects.std(axis=1) > VARIED * np.abs(effects.mean(axis=1))
        varies &= (np.abs(amounts) > margins) | (kind == "number")
        partner = self._partner(columns) if varies[1:].any() else None
        return [
            Worth(
                columns[0],
                kind,
                values[0],
                values[at],
                float(amounts[at]),
                finite(100 * amounts[at] / start) if start > 0 else None,
                float(abs(margins[at])),
                depends_on=partner if varies[at] else None,
            )
            for at in range(1, len(values))
        ]

    def _added(
        self, model: Model, columns: list[str], settings: Inputs, values: int, rows: int
    ) -> Array:
        """What the driver adds to the weighted sum, for each value and each of the first rows."""
        assert model.guards is not None
        own = model.formula.about(*columns)
        needed = {*columns, *own.columns}
        each = len(next(iter(settings.values()))) // values
        inputs = take(of_columns(self.sample.inputs, needed), np.tile(np.arange(rows), values))
        inputs |= take(settings, (each * np.arange(values)[:, None] + np.arange(rows)).ravel())
        held = hold((one for one in model.guards.features if one.name in needed), inputs)
        return own.weighted_sum(held).reshape(values, rows)

    def _partner(self, columns: list[str]) -> str | None:
        """The other column whose pair with these moves the price most."""
        own = self.final.pricer.formula.about(*columns)
        inputs = take(of_columns(self.sample.inputs, own.columns), slice(MOST_AVERAGED))
        others = sorted(own.columns - set(columns))
        return max(
            others, key=lambda name: own.about(name).weighted_sum(inputs).std(), default=None
        )


def _usual_beside(x: Array, other: Array) -> Callable[[Array], Array]:
    """The mean of `other` at any x: a line through the means of a few bands of x."""
    bands = np.array_split(np.argsort(x, kind="stable"), min(BANDS, len(x)))
    xs, others = ([own[band].mean() for band in bands] for own in (x, other))
    return lambda at: np.asarray(np.interp(at, xs, others))


def _middle_half(x: Array) -> list[float] | None:
    """The quartiles, rounded to about a tenth of the distance between them."""
    low, high = np.quantile(x, [0.25, 0.75], method="nearest")
    if low == high:
        return None
    digits = 1 - floor(log10(high - low))
    return [round(float(low), digits), round(float(high), digits)]


def _round_step(x: Array) -> list[float]:
    """A round value near the median, and that plus a round step: 2 and 3, or 1,500 and 1,600."""
    distinct = np.unique(x)
    low, median, high = np.quantile(x, [0.25, 0.5, 0.75], method="nearest")
    if len(distinct) == 2:
        return [float(distinct[0]), float(distinct[1])]
    if low == high:  # most rows have one value, such as no pool: compare it with a usual other
        other = np.quantile(x[x != median], 0.5, method="nearest")
        return [float(median), float(other)]
    digits = floor(log10(high - low) + 1e-9)
    if distinct[0] > 0 and median < 10.0**digits:  # the first such step would lie above the median
        digits = floor(log10(median) + 1e-9)
    step = 10.0**digits
    if high - low >= 0.5 and (distinct % 0.25 == 0).all():  # counted in halves, as bathrooms are
        step, digits = max(step, 1.0), max(digits, 0)
    start = float(np.clip(np.floor(median / step + 1e-9), np.ceil(distinct[0] / step), np.inf))
    if (start + 1) * step > distinct[-1]:
        start -= 1
    if start * step < distinct[0]:  # no round step fits in the range
        return [float(low), float(high)]
    return [round(start * step, -digits), round((start + 1) * step, -digits)]
