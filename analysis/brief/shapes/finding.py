"""Measure a number's curve, or a category's levels: in all rows, or in groups where they differ."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from analysis.brief.shapes.effects import EACH_END, Effect, Line, are_apart
from analysis.brief.shapes.groups import Partner, find_groups
from analysis.brief.shapes.points import (
    curve_points,
    has_few_values,
    median,
    tents,
    usual_change,
    with_rows,
)
from analysis.brief.valuer import Valuer, When, Worth
from analysis.brief.worth import known_values, moved, of_change, of_levels, set_to, usual_level
from analysis.core.arrays import Array
from analysis.features.encoding import Quantity
from analysis.features.inputs import Inputs
from analysis.features.sums import SWITCH_VALUES
from analysis.reading import privacy
from analysis.reading.levels import FEWEST_IN_LEVEL, Levels

BENDS = 7  # knots of a curve's correction: it follows a hump, and each rests on many rows
TESTED_BENDS = 3  # knots of the curves that are compared; more would blunt the test
TESTED_LEVELS = 6  # the commonest, for the same reason


class Finder:
    """Of one driver. `chance` is that of finding groups where there are none."""

    def __init__(
        self, valuer: Valuer, columns: list[str], partners: list[Partner], chance: float
    ) -> None:
        self.valuer, self.columns, self.chance = valuer, columns, chance
        self.partners = [partner for partner in partners if partner.column not in columns]
        self.formula = valuer.final.pricer.formula

    def of_number(self, feature: Quantity) -> Effect | None:
        valuer, x = self.valuer, known_values(self.valuer, feature)
        if not len(known := x[~np.isnan(x)]):
            return None
        self.partners = [partner for partner in self.partners if not partner.moves_with(x)]
        points, middle, few = curve_points(known), median(known), has_few_values(known)
        if is_switch := len(np.unique(known)) == SWITCH_VALUES:
            middle = float(known.min())  # "with a pool", even if most have one

        def line(group: Valuer, when: When | None) -> Line | None:
            x = known_values(group, feature)
            shown = with_rows(points, x, exactly=few)
            if middle not in shown or len(shown) == 1:
                return None
            group, x = group.within(~np.isnan(x)), x[~np.isnan(x)]
            values = [middle, *(at for at in shown if at != middle)]
            steps = tents(np.array(values), shown, BENDS)
            fixes = group.corrector.curve(self.columns, tents(x, shown, BENDS), steps - steps[0])
            trials = set_to(group, feature, self.columns, values)
            found = group.compare("number", self.columns, values, trials, *fixes)
            found = [replace(point, rows=int((x == point.end).sum())) for point in found]
            curve = Line.through(found, int((x == middle).sum()), when)
            return curve if few else curve.without_spikes()

        if (whole := line(valuer, None)) is None:
            return None
        rows, filled = valuer.sample.inputs.only(self.columns), np.nan_to_num(x, nan=middle)
        y = self._left_for_it(moved(valuer, feature, self.columns, rows, np.full(len(x), middle)))
        y = np.where(np.isnan(x), 0, y)  # a gap has an effect of its own, which is not the curve's
        terms, finest = (tents(filled, points, most) for most in (TESTED_BENDS, len(points)))
        finest -= finest.mean(axis=0)
        shared = finest @ np.linalg.lstsq(finest, y)[0]
        groups, ends = self._by_group(terms, shared, y, line), usual_change(known)
        by_group = [
            replace(of_change(group, feature, self.columns, ends), when=drawn.when)
            for group, drawn in groups
        ]
        lines = [drawn for _, drawn in groups] or [whole]
        unit, multiplies = valuer.data.schema.unit_of(feature.name), self.formula.multiplies
        return Effect(feature.name, lines, multiplies, not is_switch, few, unit, by_group)

    def of_category(self, levels: Levels, worth: list[Worth]) -> Effect | None:
        """`worth` has its levels, as measured on all the rows."""
        valuer, usual, counts = self.valuer, usual_level(self.valuer, levels), levels.counts
        items = levels[valuer.at].counts  # one listing that is repeated is no evidence
        shown = {
            label: int(counts[code])
            for code, label in enumerate(levels.labels)
            if items[code] >= FEWEST_IN_LEVEL and privacy.may_show(label, counts[code])
        }
        worth = [point for point in worth if not point.is_withheld and point.end in shown]
        if not worth:
            return None

        def line(group: Valuer, when: When | None) -> Line | None:
            rows = dict(zip(levels.labels, levels[group.at].counts.tolist(), strict=True))
            if rows[levels.labels[usual]] < FEWEST_IN_LEVEL:
                return None
            found = [
                replace(point, rows=rows[str(point.end)])
                for point in of_levels(group, levels, self.columns, usual)
                if point.end in shown and rows[str(point.end)] >= FEWEST_IN_LEVEL
            ]
            return Line.through(found, rows[levels.labels[usual]], when) if found else None

        codes = levels.codes[valuer.at]
        donors = np.resize(np.flatnonzero(codes == usual), len(codes))
        y = self._left_for_it(valuer.sample.inputs.only(self.columns)[donors])
        tested = [at for at in np.argsort(-counts, kind="stable")[:TESTED_LEVELS] if at != usual]
        shared = np.bincount(codes, y)[codes] / np.bincount(codes)[codes]
        # Of a long list, each group would have other levels at its ends, and none to compare.
        is_short = len(shown) <= 2 * EACH_END
        terms = 1.0 * (codes[:, None] == tested)
        groups = self._by_group(terms, shared, y, line) if is_short else []
        by_group = [
            point for _, drawn in groups for point in drawn.points if point.end != point.start
        ]
        lines = [drawn for _, drawn in groups] or [Line.through(worth, int(counts[usual]), None)]
        rows = {levels.labels[usual]: int(counts[usual])} | shown
        return Effect(self.columns[0], lines, self.formula.multiplies, by_group=by_group, rows=rows)

    def _left_for_it(self, usual: Inputs) -> Array:
        """Each row's price, less the model's price for it if this driver were as `usual` has it."""
        piece, inputs = self.formula.about(*self.columns), self.valuer.sample.inputs
        held = self.valuer.final.pricer.model.hold(inputs | usual)
        added = piece.weighted_sum(inputs) - piece.weighted_sum(held)
        return np.asarray(self.valuer.corrector.errors + added)

    def _by_group(
        self,
        terms: Array,
        shared: Array,
        y: Array,
        line: Callable[[Valuer, When], Line | None],
    ) -> list[tuple[Valuer, Line]]:
        """A line for each of two groups, if they differ beyond chance and enough to matter."""
        variances = self.valuer.corrector.variances
        for groups in find_groups(self.partners, terms, y, shared, variances, self.chance):
            valuers = [(self.valuer.within(rows), when) for when, rows in groups]
            lines = [(group, drawn) for group, when in valuers if (drawn := line(group, when))]
            if len(lines) > 1 and are_apart(lines[0][1], lines[1][1]):
                return lines
        return []
