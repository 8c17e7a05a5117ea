"""The map: what its place adds to each row's price, and where the named places are."""

from dataclasses import dataclass

import numpy as np

from analysis.brief.valuer import Valuer
from analysis.core.arrays import Array
from analysis.features.carrying import coordinates
from analysis.reading.levels import BLANK, Levels
from analysis.study.drivers import DRIVER_ROWS, Driver, added_by
from analysis.typeset.text import rough

LARGEST_LOG = 50  # of a place's effect on the map, which keeps its percent finite


@dataclass(frozen=True)
class PlaceMap:
    north: Array
    east: Array
    added: Array  # against the average row: in percent if the model multiplies, or an amount
    names: dict[str, tuple[float, float]]  # east and north of the middle of each named place

    @property
    def tenths(self) -> tuple[float, float]:
        """What the place adds at the edge of the cheapest tenth of the rows, and of the dearest."""
        low, high = np.quantile(self.added, [0.1, 0.9])
        return rough(low, 2), rough(high, 2)


def find_map(valuer: Valuer, drivers: list[Driver], named: dict[str, list[str]]) -> PlaceMap | None:
    """`named` has the levels that the brief shows of each category."""
    place, values = coordinates(valuer.data.whole.features) or (), valuer.data.table.values
    driver = next((driver for driver in drivers if set(place) <= set(driver.columns)), None)
    if not (place and driver and driver.clear):
        return None
    formula, numbers = valuer.final.pricer.formula, valuer.sample.inputs.numbers
    added = added_by(formula, driver.columns, valuer.sample[:DRIVER_ROWS].inputs)
    added = 100 * np.expm1(added.clip(max=LARGEST_LOG)) if formula.multiplies else added
    north, east = (np.asarray(values[name])[valuer.at] for name in place)
    # A blank, or a wild value that the model held to its range, has no place on the map.
    known = (north == numbers[place[0]].values) & (east == numbers[place[1]].values)
    names = {}
    if isinstance(levels := values.get(driver.column), Levels):
        for name in named.get(driver.column, []):
            rows = known & (levels.codes[valuer.at] == levels.labels.index(name))
            if rows.any() and name != BLANK:
                names[name] = float(np.median(east[rows])), float(np.median(north[rows]))
    shown = np.flatnonzero(known[:DRIVER_ROWS])
    return PlaceMap(north[shown], east[shown], added[shown], names) if len(shown) else None
