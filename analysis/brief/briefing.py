"""All that the brief says about the saved model."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.brief.market.market import find_market
from analysis.brief.oddities import find_oddities
from analysis.brief.reasons import usual_item
from analysis.brief.segments import BIASED, Accuracy, find_segments
from analysis.brief.valuer import Valuer, Worth
from analysis.brief.worth import find_worth
from analysis.core.arrays import Array, Indices
from analysis.core.scores import finite, relative_misses
from analysis.features.carrying import coordinates
from analysis.features.dataset import Dataset
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.study.drivers import DRIVER_ROWS, Driver, added_by
from analysis.study.predictions import Predictions
from analysis.study.uncertainty import FEWEST_UNITS, clearly_positive, count_of, independent_units

EXACT = 1e-6  # of the error of quoting the mean; a smaller error is only rounding
LEADING, RARE_AND_LARGE = 8, 4  # drivers in the table of worth: as many as fit on a page
MOST_LINES, EACH_END = 30, 3  # of that table; and the dearest and cheapest levels of a driver
MOST_PAIRS = 3  # named under that table; more cannot be read
# A highest price looks like a cap if this many rows have it, this share of them, and this many
# times as many as have any other price.
CAPPED_ROWS, CAPPED_SHARE, CAPPED_TIMES = 10, 0.01, 3
MANY_PRICES = 50  # with fewer different prices, a common one is just a line of a price list
LARGEST_LOG = 50  # of a place's effect on the map, which keeps its percent finite


@dataclass(frozen=True)
class PlaceMap:
    north: Array
    east: Array
    added: Array  # against the average row: in percent if the model multiplies, or an amount


class Briefing:
    def __init__(self, data: Dataset, predictions: Predictions, drivers: list[Driver]) -> None:
        final, baseline = predictions.final, predictions.test["baseline"]
        units = independent_units(data.test, data.settings.split == "ordered")
        # How well it priced the test rows.
        y, priced = data.test.y, final.tested
        misses = np.abs(priced.prices - y)
        self.accuracy = Accuracy.of(y, priced)
        self.is_exact = bool(misses.mean() < EXACT * np.abs(baseline - y).mean())
        self.median_error = float(np.median(misses))
        self.median_share = finite(np.median(misses / np.abs(y))) if y.all() else None
        self.median_width = finite(np.median(priced.upper - priced.lower))
        self.bias_is = _clear_bias(priced.prices - y, self.accuracy, units)
        is_the_mean = final.pricer.experiment == "baseline"
        self.beats_mean = not is_the_mean and _beats_mean(y, priced.prices, baseline, units)

        # What moves the price.
        self.drivers = drivers
        self.clear = [driver for driver in drivers if driver.clear]
        self.unclear = [driver for driver in drivers if not driver.clear]
        valuer = Valuer(data, final, drivers)
        self.worth = find_worth(valuer, drivers)
        self.place = coordinates(data.whole.features) or ()  # the latitude's and longitude's names
        self.place_map = _place_map(valuer, drivers, self.place)
        self.market = find_market(valuer, drivers)

        # Where it is wrong.
        features = {one.name: one for one in data.schema.features if one.name not in self.place}
        leading = [features[one.column] for one in drivers if one.column in features]
        self.segments = find_segments(data.test, priced, leading, units)
        self.weak_groups = [segment for segment in self.segments if segment.faults]
        self.cap = cap = _cap(data.table.y)
        self.usual_price, self.usual_cells = usual_item(data, final.pricer, drivers)
        self.bargains, self.dear_rows = find_oddities(data, final, drivers, cap and cap[0])

    @property
    def unlisted(self) -> list[Driver]:
        """The clear drivers that have no line in the brief, other than a location on the map."""
        return [one for one in self.clear if one.column not in (*self.listed, *self.place)]

    @property
    def pairs(self) -> dict[str, str]:
        """For the leading columns whose worth depends on another, that other."""
        pairs: dict[str, str] = {}
        leader = {name: driver.column for driver in self.drivers for name in driver.columns}
        for one in (one for own in self.listed.values() for one in own):
            if one.depends_on and pairs.get(leader[one.depends_on]) != one.column:
                pairs[one.column] = leader[one.depends_on]
        return dict(list(pairs.items())[:MOST_PAIRS])

    @cached_property
    def listed(self) -> dict[str, list[Worth]]:
        """The lines that the brief has room for: of the leading drivers, and of large ones."""
        lines = defaultdict(list)
        for one in self.worth:
            if not one.is_withheld and (one.rows is None or one.rows >= FEWEST_IN_LEVEL):
                lines[one.column].append(one)
        names = [one.column for one in self.clear if any(own.is_clear for own in lines[one.column])]

        def surest_size(name: str) -> float:
            return max(abs(one.amount) - one.margin for one in lines[name])

        large = sorted(names[LEADING:], key=surest_size, reverse=True)[:RARE_AND_LARGE]
        for each_end in range(EACH_END, 0, -1):
            listed = {name: _ends(lines[name], each_end) for name in (*names[:LEADING], *large)}
            if (room := MOST_LINES - sum(map(len, listed.values()))) >= 0:
                break
        short = [name for name in names if name not in listed and len(lines[name]) == 1]
        listed |= {name: lines[name] for name in short[: max(room, 0)]}
        return {name: listed[name] for name in names if name in listed}


def _ends(lines: list[Worth], each_end: int) -> list[Worth]:
    """Any step in a number; then the dearest and the cheapest levels."""
    levels = sorted((one for one in lines if one.kind != "number"), key=lambda one: -one.amount)
    del levels[each_end:-each_end]
    return [one for one in lines if one.kind == "number"] + levels


def _cap(prices: Array) -> tuple[float, float] | None:
    """A highest price that many rows have, and their share."""
    *others, highest = np.unique(prices, return_counts=True)[1].tolist()
    least = max(CAPPED_ROWS, CAPPED_SHARE * len(prices), CAPPED_TIMES * max(others, default=0))
    capped = len(others) > MANY_PRICES and highest > least
    return (float(prices.max()), highest / len(prices)) if capped else None


def _clear_bias(errors: Array, accuracy: Accuracy, units: Indices) -> str | None:
    """Whether prices are too "high" or too "low", by more than chance and enough to matter."""
    if count_of(units) < FEWEST_UNITS or abs(accuracy.bias or 0) <= BIASED:
        return None
    if clearly_positive(errors, units):
        return "high"
    return "low" if clearly_positive(-errors, units) else None


def _beats_mean(y: Array, prices: Array, mean: Array, units: Indices) -> bool:
    """By a gain in money or in proportion. One large row can hide the first, but not the second."""
    gains = np.abs(mean - y) - np.abs(prices - y)
    if count_of(units) < FEWEST_UNITS or gains.mean() <= 0:
        return False
    in_proportion = relative_misses(y, mean) - relative_misses(y, prices)
    return clearly_positive(gains, units) or clearly_positive(in_proportion, units)


def _place_map(valuer: Valuer, drivers: list[Driver], place: tuple[str, ...]) -> PlaceMap | None:
    driver = next((one for one in drivers if set(place) <= set(one.columns)), None)
    if not (place and driver and driver.clear):
        return None
    formula = valuer.final.pricer.formula
    added = added_by(formula, driver.columns, valuer.sample[:DRIVER_ROWS].inputs)
    north, east = (
        np.asarray(valuer.data.table.values[name])[valuer.at[:DRIVER_ROWS]] for name in place
    )
    # A blank, or a wild value that the model held to its range, has no place on the map.
    shown = north == valuer.sample.inputs.numbers[place[0]].values[:DRIVER_ROWS]
    shown &= east == valuer.sample.inputs.numbers[place[1]].values[:DRIVER_ROWS]
    added = 100 * np.expm1(added.clip(max=LARGEST_LOG)) if formula.multiplies else added
    return PlaceMap(north[shown], east[shown], added[shown])
