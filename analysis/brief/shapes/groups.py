"""For whom an effect differs: the other column that changes it most, cut into two groups.

The effect is fitted apart in each cell of another column: each level, or each quarter of a number.
Cochran's Q says whether the fits differ by more than chance. The cells are then put in order and
cut in two, as a regression tree would cut them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist

import numpy as np

from analysis.brief.makes import find_makes
from analysis.brief.shapes.points import has_few_values, quantiles
from analysis.brief.valuer import Valuer, When
from analysis.brief.worth import known_values
from analysis.core.arrays import Array, Mask
from analysis.features.encoding import Feature, Quantity
from analysis.features.term_names import as_typed
from analysis.reading import privacy
from analysis.reading.levels import Levels
from analysis.typeset.text import listing

FEWEST_IN_CELL = 20  # rows; with fewer, a cell's noise is too unsure to test against
MOST_CELLS = 8  # levels; a sentence could not name more
COVERED = 0.8  # of the rows must be in the cells, or the two groups would speak for too few
# A correlation. Two numbers with more have their groups at opposite ends of the curve, where one
# bent curve cannot be told from two.
TOGETHER = 0.5
MOST_TRIED = 3  # partners; the clearest may be only a dearer group with the same percent
TINY = 1e-9  # of a fit's largest precision; a direction with less has no rows to measure it

type Group = tuple[When, Mask]


@dataclass(frozen=True)
class Partner:
    """Another column, with the valuer's rows in each of its cells."""

    column: str
    cells: list[Mask]
    labels: list[str]  # of a category's cells
    x: Array | None = None  # a number's values,
    cuts: tuple[float, ...] = ()  # and the top of each of its cells but the last
    verb: str = "is"

    @classmethod
    def of_makes(cls, valuer: Valuer, column: str) -> Partner | None:
        makes = find_makes(valuer.data, column)
        found = makes and replace(cls._of_levels(column, makes[valuer.at]), verb="begins with")
        return found if found and found.divides(valuer) else None

    @classmethod
    def of(cls, valuer: Valuer, feature: Feature) -> Partner | None:
        if isinstance(feature, Quantity):
            found = cls._of_number(feature.name, known_values(valuer, feature))
        elif isinstance(levels := valuer.data.table.values.get(feature.name), Levels):
            found = cls._of_levels(feature.name, levels[valuer.at])
        else:
            return None
        return found if found.divides(valuer) else None

    def divides(self, valuer: Valuer) -> bool:
        covers = sum(cell.sum() for cell in self.cells) >= COVERED * len(valuer.at)
        return bool(covers) and len(self.cells) > 1

    @classmethod
    def _of_levels(cls, column: str, levels: Levels) -> Partner:
        counts = levels.counts
        codes = [
            code
            for code in np.sort(np.argsort(-counts, kind="stable")[:MOST_CELLS])
            if counts[code] >= FEWEST_IN_CELL
            and privacy.may_show(levels.labels[code], counts[code])
        ]
        labels = [levels.labels[code] for code in codes]
        return cls(column, [levels.codes == code for code in codes], labels)

    @classmethod
    def _of_number(cls, column: str, x: Array) -> Partner:
        known, edges = x[~np.isnan(x)], [-np.inf]
        if not len(known):
            return cls(column, [], [])
        few = has_few_values(known)
        for cut in np.unique(known).tolist() if few else quantiles(known, [0.25, 0.5, 0.75]):
            if min(((x > edges[-1]) & (x <= cut)).sum(), (x > cut).sum()) >= FEWEST_IN_CELL:
                edges.append(cut)
        cells = [(x > low) & (x <= high) for low, high in pairwise([*edges, np.inf])]
        return cls(column, cells, [], x, tuple(edges[1:]))

    def moves_with(self, x: Array) -> bool:
        if self.x is None:
            return False
        both = np.array([self.x, x])[:, ~np.isnan(self.x + x)]
        varies = both.size and np.ptp(both, axis=1).all()
        return bool(varies and abs(np.corrcoef(both)[0, 1]) > TOGETHER)

    def group(self, cells: list[int]) -> Group:
        rows = np.any([self.cells[at] for at in cells], axis=0)
        if self.x is None:
            names = tuple(self.labels[at] for at in sorted(cells))
            words = listing([f"“{name}”" for name in names], last_by="or")
            return When(self.column, names, words=words, verb=self.verb), rows
        # The outer ends are rounded, as the very lowest or highest value is one row's own.
        low, high = quantiles(self.x[~np.isnan(self.x)], [0, 1])
        if 0 in cells:
            high = self.cuts[cells[-1]]
            words = f"up to {as_typed(high)}"
        else:
            low = self.cuts[cells[0] - 1]
            words = f"over {as_typed(low)}"
        if has_few_values(self.x[~np.isnan(self.x)]):
            low, high = float(self.x[rows].min()), float(self.x[rows].max())
        return When(self.column, (), low, high, as_typed(low) if low == high else words), rows


@dataclass(frozen=True)
class _Fit:
    """A fit in one cell, in a form that can be pooled by adding."""

    precision: Array  # the inverse of its weights' covariance
    pull: Array  # that, times its weights

    @classmethod
    def of(cls, terms: Array, y: Array, variances: Array) -> _Fit:
        terms = terms - terms.mean(axis=0)  # so a cell that is merely dearer does not differ
        square = terms.T @ terms
        scale = square @ _inverse(terms.T @ (terms * variances[:, None]))
        return cls(scale @ square, scale @ (terms.T @ y))


def find_groups(
    partners: list[Partner], terms: Array, y: Array, shared: Array, variances: Array, chance: float
) -> Iterator[list[Group]]:
    """Each pair of groups in which `y` follows the terms differently, the clearest first.

    `shared` is the effect that all rows have in common, and `chance` that of a false finding.
    """
    fits = [
        [_Fit.of(terms[rows], (y - shared)[rows], variances[rows]) for rows in partner.cells]
        for partner in partners
    ]
    scores = np.array(list(map(_disagreement, fits)))
    way = np.linalg.lstsq(terms - terms.mean(axis=0), shared)[0]
    for at in np.argsort(-scores)[:MOST_TRIED]:
        if scores[at] >= NormalDist().inv_cdf(1 - chance / len(scores)):
            yield _cut_in_two(partners[at], fits[at], way)


def _cut_in_two(partner: Partner, of_cells: list[_Fit], way: Array) -> list[Group]:
    """`way` is the weights of the effect that all rows share."""
    order = list(range(len(of_cells)))
    if partner.x is None:  # levels have no order, so sort them by how strong the effect is
        order.sort(
            key=lambda at: way @ of_cells[at].pull / (way @ of_cells[at].precision @ way or np.inf)
        )
    halves = max(
        ((order[:cut], order[cut:]) for cut in range(1, len(order))),
        key=lambda halves: sum(_explained([of_cells[at] for at in half])[0] for half in halves),
    )
    return [partner.group(half) for half in sorted(halves, key=min)]


def _disagreement(fits: list[_Fit]) -> float:
    """Cochran's Q, as a normal score by Wilson and Hilferty's cube root."""
    q, freedom = np.sum([_explained([fit]) for fit in fits], axis=0) - _explained(fits)
    if freedom < 1:
        return 0.0
    spread = 2 / (9 * freedom)
    return float((np.cbrt(q / freedom) - 1 + spread) / np.sqrt(spread))


def _explained(fits: list[_Fit]) -> tuple[float, int]:
    """The chi-square of one fit to all these cells, and its degrees of freedom."""
    precision = np.sum([fit.precision for fit in fits], axis=0)
    pull, inverse = np.sum([fit.pull for fit in fits], axis=0), _inverse(precision)
    return float(pull @ inverse @ pull), round(float(np.trace(inverse @ precision)))


def _inverse(square: Array) -> Array:
    return np.linalg.pinv(square, TINY, hermitian=True)
