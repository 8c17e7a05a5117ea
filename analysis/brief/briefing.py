"""All that the brief says about the saved model."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from analysis.brief.market.forward import median_miss
from analysis.brief.market.market import find_market
from analysis.brief.oddities import find_oddities, rows_in_workbook
from analysis.brief.reasons import usual_item
from analysis.brief.segments import BIASED, Accuracy, find_segments
from analysis.brief.shapes.picture import Picture
from analysis.brief.valuer import Valuer, Worth
from analysis.core.arrays import Array, Indices
from analysis.core.scores import finite, relative_misses
from analysis.features.carrying import coordinates
from analysis.features.dataset import Dataset
from analysis.reading.levels import FEWEST_IN_LEVEL
from analysis.study.drivers import Driver
from analysis.study.predictions import Predictions
from analysis.study.uncertainty import FEWEST_UNITS, clearly_positive, count_of, independent_units

EXACT = 1e-6  # of the error of quoting the mean; a smaller error is only rounding
MOST_LINES = 8  # in the table of worth, which only adds to the pictures
# A highest price looks like a cap if this many rows have it, this share of them, and this many
# times as many as have any other price.
CAPPED_ROWS, CAPPED_SHARE, CAPPED_TIMES = 10, 0.01, 3
MANY_PRICES = 50  # with fewer different prices, a common one is just a line of a price list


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
        self.median_share = median_miss(y, priced.prices)
        self.median_width = finite(np.median(priced.upper - priced.lower))
        self.bias_is = _clear_bias(priced.prices - y, self.accuracy, units)
        is_the_mean = final.pricer.experiment == "baseline"
        self.beats_mean = not is_the_mean and _beats_mean(y, priced.prices, baseline, units)

        # What moves the price.
        self.drivers = drivers
        self.clear = [driver for driver in drivers if driver.clear]
        self.unclear = [driver for driver in drivers if not driver.clear]
        valuer = Valuer(data, final, drivers)
        self.picture = Picture(valuer, drivers)
        self.place = coordinates(data.whole.features) or ()  # the latitude's and longitude's names
        self.market = find_market(valuer, drivers)

        # Where it is wrong.
        features = {
            feature.name: feature
            for feature in data.schema.features
            if feature.name not in self.place
        }
        leading = [features[driver.column] for driver in drivers if driver.column in features]
        self.segments = find_segments(data.test, priced, leading, units)
        self.weak_groups = [segment for segment in self.segments if segment.faults]
        self.cap = cap = _cap(data.table.y)
        self.usual_price, self.usual_cells = usual_item(data, final.pricer, drivers)
        self.bargains, self.dear_rows = find_oddities(data, final, drivers, cap and cap[0])
        self.rows_in_workbook = rows_in_workbook(data)
        self.workbook_has_every_row = self.rows_in_workbook == len(data.table.y)

    @cached_property
    def listed(self) -> list[Worth]:
        """For each clear driver that no picture or sentence shows, its surest line."""
        picture = self.picture
        told = {*picture.shown_columns, *(effect.column for effect in picture.choices), *self.place}
        told |= set(picture.entangled)
        lines = defaultdict(list)
        for line in picture.worth:
            is_shared = line.rows is None or line.rows >= FEWEST_IN_LEVEL
            is_general = line.when is None and line.kind not in ("date", "gap")
            if line.is_clear and is_shared and is_general and not line.is_withheld:
                lines[line.column].append(line)
        return [
            max(lines[driver.column], key=lambda line: abs(line.amount) - line.margin)
            for driver in self.clear
            if driver.column not in told and lines[driver.column]
        ][:MOST_LINES]

    @property
    def unsure(self) -> list[Driver]:
        """They help to price a row, and yet no change in them has a clear worth."""
        picture = self.picture
        valued = {line.column for line in picture.worth if line.is_clear}
        valued |= {effect.column for effect in (*picture.shapes, *picture.choices)}
        valued |= {*picture.entangled, *self.place, self.market.column if self.market else ""}
        return [driver for driver in self.clear if driver.column not in valued]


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
