"""What each thing is worth, and which of those effects the brief draws and puts into words."""

from typing import Any

from analysis.brief.shapes.effects import Effect
from analysis.brief.shapes.finding import Finder
from analysis.brief.shapes.gist import Saying
from analysis.brief.shapes.groups import Partner
from analysis.brief.shapes.place import find_map
from analysis.brief.valuer import Valuer, Worth
from analysis.brief.worth import find_worth
from analysis.features.carrying import coordinates
from analysis.features.encoding import Quantity
from analysis.features.sums import SWITCH_VALUES
from analysis.reading.levels import Levels
from analysis.study.drivers import Driver

MOST_CURVES, MOST_DOT_PLOTS, MOST_CHOICES = 4, 2, 4  # drawn, drawn and told: a page and a half
MOST_EXAMINED = 12  # clear drivers; it is enough to fill those
MOST_PARTNERS = 10  # drivers that may divide the rows; each one more raises the bar for all
FALSE_SPLITS = 0.04  # the chance of dividing any of a table's effects, if none differs
RIVALS = 3  # the leading effects, of which one that surprises is put first


class Picture:
    def __init__(self, valuer: Valuer, drivers: list[Driver]) -> None:
        worth = find_worth(valuer, drivers)
        # A car's name fixes its engine, so no row shows what another name alone would be worth.
        self.entangled: dict[str, list[str]] = {}
        for driver in (driver for driver in drivers if driver.clear):
            for name in valuer.corrector.fixers(driver.columns):
                self.entangled.setdefault(name, []).append(driver.column)
        separable = [driver for driver in drivers if driver.column not in self.entangled]
        effects = _find_effects(valuer, separable, worth)
        # After a column's worth in all the rows comes its worth in each group.
        worth += [one for effect in effects if effect.is_split for one in effect.by_group]
        order = {one.column: place for place, one in enumerate(drivers)}
        self.worth = sorted(worth, key=lambda one: order[one.column])
        self.sayings = {one.column: Saying.of(one) for one in effects}
        effects = [one for one in effects if self.sayings[one.column].is_clear]

        self.shapes = [one for one in effects if one.is_curve][:MOST_CURVES]
        choices = [one for one in effects if not one.is_curve]
        named = {one.column: [str(level) for level in one.ends] for one in choices}
        self.place_map = find_map(valuer, drivers, named)
        self.choices = choices[:MOST_CHOICES]
        # One figure needs no picture.
        plotted = (one for one in self.choices if one.is_split or len(one.ends) > SWITCH_VALUES)
        self.dot_plots = list(plotted)[:MOST_DOT_PLOTS]

        drawn = [one for one in effects if one in self.shapes or one in self.dot_plots]
        rivals = drawn[:RIVALS] or self.choices[:1]
        self.lead = max(rivals, key=lambda one: self.sayings[one.column].surprises, default=None)
        self.shown_columns = [one.column for one in drawn or rivals]

    def besides_lead(self, effects: list[Effect]) -> list[Effect]:
        return [one for one in effects if one is not self.lead]

    def shapes_json(self) -> list[dict[str, Any]]:
        return [line.as_json() for one in self.shapes for line in one.lines]


def _find_effects(valuer: Valuer, drivers: list[Driver], worth: list[Worth]) -> list[Effect]:
    whole = valuer.data.whole.features
    place = coordinates(whole) or ()  # the map has those, and the market has the dates
    features = {
        one.name: one
        for one in whole
        if one.name not in place and not (isinstance(one, Quantity) and one.is_date)
    }
    drivers = [one for one in drivers if one.column in features]
    found = (Partner.of(valuer, features[one.column]) for one in drivers[:MOST_PARTNERS])
    partners = [one for one in found if one]
    examined = [one for one in drivers if one.clear][:MOST_EXAMINED]

    def find(driver: Driver, partners: list[Partner]) -> Effect | None:
        finder = Finder(valuer, driver.columns, partners, FALSE_SPLITS / len(examined))
        if isinstance(feature := features[driver.column], Quantity):
            return finder.of_number(feature)
        if isinstance(levels := valuer.data.table.values.get(driver.column), Levels):
            return finder.of_category(levels, [one for one in worth if one.column == driver.column])
        return None

    effects = {one.column: own for one in examined if (own := find(one, partners))}
    for driver in examined:
        if _repeats(effects.get(driver.column), effects) and (plain := find(driver, [])):
            effects[driver.column] = plain
    return list(effects.values())


def _repeats(effect: Effect | None, effects: dict[str, Effect]) -> bool:
    """If a pool's worth differs by town, a town's differs by pool. The shorter one says it."""
    other = effect and effects.get(effect.partner or "")
    if not (effect and other) or other.partner != effect.column:
        return False
    return not (effect.is_curve or other.is_curve) and len(effect.ends) >= len(other.ends)
