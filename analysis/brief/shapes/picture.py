"""What each thing is worth, and which of those effects the brief draws and puts into words."""

from typing import Any

from analysis.brief.makes import find_makes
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

MOST_CURVES, MOST_DOT_PLOTS, MOST_CHOICES = 5, 2, 4  # drawn, drawn and told: a page and a half
MOST_EXAMINED = 12  # clear drivers; it is enough to fill those
MOST_PARTNERS = 10  # drivers that may divide the rows; each one more raises the bar for all
FALSE_SPLITS = 0.04  # the chance of dividing any of a table's effects, if none differs
RIVALS = 3  # the leading effects, of which one that surprises is put first


class Picture:
    def __init__(self, valuer: Valuer, drivers: list[Driver]) -> None:
        # A car's name fixes its engine, so no row shows what another name alone would be worth.
        fixers = (valuer.corrector.fixers(driver.columns) for driver in drivers if driver.clear)
        self.entangled = list(dict.fromkeys(name for names in fixers for name in names))
        worth = find_worth(valuer, drivers, self.entangled)
        effects = _find_effects(valuer, drivers, worth, self.entangled)
        # After a column's worth in all the rows comes its worth in each group.
        worth += [line for effect in effects if effect.is_split for line in effect.by_group]
        order = {driver.column: place for place, driver in enumerate(drivers)}
        self.worth = sorted(worth, key=lambda line: order[line.column])
        self.sayings = {effect.column: Saying.of(effect) for effect in effects}
        effects = [effect for effect in effects if self.sayings[effect.column].is_clear]

        self.shapes = [effect for effect in effects if effect.is_curve][:MOST_CURVES]
        choices = [effect for effect in effects if not effect.is_curve]
        named = {
            effect.column: list(map(str, effect.ends))
            for effect in choices
            if not effect.is_of_makes
        }
        self.place_map = find_map(valuer, drivers, named)
        self.choices = choices[:MOST_CHOICES]
        # One figure needs no picture.
        plotted = (
            effect for effect in self.choices if effect.is_split or len(effect.ends) > SWITCH_VALUES
        )
        self.dot_plots = list(plotted)[:MOST_DOT_PLOTS]

        drawn = [effect for effect in effects if effect in self.shapes or effect in self.dot_plots]
        rivals = drawn[:RIVALS] or self.choices[:1]
        self.lead = max(
            rivals, key=lambda effect: self.sayings[effect.column].surprises, default=None
        )
        # A place with no name has nothing but its map.
        place = coordinates(valuer.data.whole.features) or ()
        self.map_leads = bool(self.place_map) and drivers[0].column in place
        if self.map_leads:
            self.lead = None
        self.shown_columns = [effect.column for effect in drawn or rivals]

    def besides_lead(self, effects: list[Effect]) -> list[Effect]:
        return [effect for effect in effects if effect is not self.lead]

    def shapes_json(self) -> list[dict[str, Any]]:
        return [line.as_json() for effect in self.shapes for line in effect.lines]


def _find_effects(
    valuer: Valuer, drivers: list[Driver], worth: list[Worth], entangled: list[str]
) -> list[Effect]:
    whole = valuer.data.whole.features
    place = coordinates(whole) or ()  # the map has those, and the market has the dates
    features = {
        feature.name: feature
        for feature in whole
        if feature.name not in place and not (isinstance(feature, Quantity) and feature.is_date)
    }
    drivers = [driver for driver in drivers if driver.column in features]

    def as_partner(name: str) -> Partner | None:
        whole_levels = None if name in entangled else Partner.of(valuer, features[name])
        return whole_levels or Partner.of_makes(valuer, name)

    partners = list(filter(None, (as_partner(driver.column) for driver in drivers[:MOST_PARTNERS])))
    examined = [driver for driver in drivers if driver.clear][:MOST_EXAMINED]

    def find(driver: Driver, partners: list[Partner]) -> Effect | None:
        def finder(partners: list[Partner]) -> Finder:
            return Finder(valuer, driver.columns, partners, FALSE_SPLITS / len(examined))

        def lines(kind: str) -> list[Worth]:
            return [line for line in worth if (line.column, line.kind) == (driver.column, kind)]

        name, effect = driver.column, None
        if isinstance(feature := features[name], Quantity):
            return finder(partners).of_number(feature)
        if name not in entangled and isinstance(
            levels := valuer.data.table.values.get(name), Levels
        ):
            effect = finder(partners).of_category(levels, lines("level"))
        # Where no one name can be valued, its make still can.
        if effect is None and (makes := find_makes(valuer.data, name)):
            effect = finder([]).of_category(makes, lines("make"))
        return effect

    effects = {driver.column: effect for driver in examined if (effect := find(driver, partners))}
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
