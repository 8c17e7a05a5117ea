"""Find columns that give the target away, such as a unit price beside an area."""

import re
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import Array
from analysis.core.fitting import fit
from analysis.features.placeholders import far_from_the_rest
from analysis.features.sample import spread_over
from analysis.reading.levels import Levels
from analysis.reading.names import words_in
from analysis.reading.table import Table

FEWEST_ROWS, MOST_ROWS = 20, 400
MOST_COLUMNS = 120
MOST_ADDENDS = 4
FEWEST_BANDS = 5
MOST_ROUNDING = 0.05  # of a column's value
_MONEY = re.compile(
    r"price|cost|charge|value|\b(tax(es)?|vat|usd|eur|gbp)\b|preis|prix|precio|цена|价|価|[$€£¥₹元]"
)
# Money too, except beside a measure, as in net weight or hours per week.
_AMOUNT = re.compile(r"amount|total|\b(per|net|gross)\b")
_MEASURE = re.compile(
    r"area|size|weight|length|width|height|depth|volume|distance|quantity|qty|sq|duration|usage"
    r"|(unit|hour|minute|day|night|week|month|mile|seat|user|page)s|\b(kg|km|kwh|gb|m 2|count)\b"
    r"|面积|面積|数量"
)


@dataclass(frozen=True)
class Leak:
    columns: list[str]
    relation: str  # "copy", "product", "ratio" or "sum"
    drop: str  # the one most likely to have been worked out from the target
    kept: bool = False  # because the user asked


def find_leaks(table: Table, keep: set[str]) -> list[Leak]:
    """Every leak. Once a column is known to be one, the search goes on without it."""
    sample = table.take(spread_over(len(table.y), MOST_ROWS))
    sample = sample.take(np.flatnonzero(~far_from_the_rest(sample.y)))  # which would hide a leak
    columns = {n: x for n, x in sample.values.items() if not isinstance(x, Levels)}
    columns = {n: x for n, x in columns.items() if np.isfinite(x).sum() >= FEWEST_ROWS}
    money = {one.name: _money_words(one.name, one.number.unit, table) for one in table.columns}
    leaks: list[Leak] = []
    # With only a few different prices, many things are proportional to them by chance.
    while len(np.unique(sample.y)) >= FEWEST_ROWS / 2 and len(leaks) + 1 < len(table.values):
        found = (
            _copy(columns, sample.y, money)
            or _product(columns, sample.y, money)
            or _sum(columns, sample.y, money)
        )
        if found is None:
            break
        leaks.append(Leak(found.columns, found.relation, found.drop, found.drop in keep))
        del columns[found.drop]
    return leaks


def _money_words(name: str, unit: str, table: Table) -> int:
    """How much a column sounds like the target."""
    words, target = words_in(name), words_in(table.target.name)
    signs = _MONEY.findall(f"{words} {name.lower()} {unit}")
    if not _is_measure(name):
        signs += _AMOUNT.findall(words)
    return len(signs) + bool(target and target in words)


def _is_measure(name: str) -> bool:
    """sqft is one, and per_sqft, rate_sqft and ppsqft are not."""
    words = re.split(r"\bper\b", words_in(name))[0]
    return bool(_MEASURE.search(words)) and not re.search(r"\brate|^p+ ?(sq|m 2)", words)


def _tolerance(values: Array) -> float:
    """What rounding can leave of an exact relation between logs."""
    return min(0.01, 0.02 * float(np.quantile(np.abs(values - np.median(values)), 0.8)))


def _share_constant(gaps: Array, tolerance: float) -> Array:
    """For each row of `gaps`, the share of its known entries that are about the same."""
    ranked, known = np.sort(gaps, axis=1), np.isfinite(gaps).sum(axis=1)
    medians = np.take_along_axis(ranked, np.minimum(known // 2, len(gaps.T) - 1)[:, None], axis=1)
    close = (np.abs(gaps - medians) < tolerance).sum(axis=1)
    shares: Array = close / np.maximum(known, FEWEST_ROWS)
    return shares


def _log(values: Array) -> Array:
    return np.log(np.where(values > 0, values, np.nan))


def _copy(columns: dict[str, Array], y: Array, money: dict[str, int]) -> Leak | None:
    """The target in other units or as a log; or, named like it, anything that sorts as it does.

    A price that is so much for each square metre is a tariff, and the area is no copy.
    """

    for name, x in columns.items():
        known = np.isfinite(x)
        if not (np.ptp(x[known]) and np.ptp(y[known])):
            continue
        if money[name] and _sorts_alike(x[known], y[known]):
            return Leak([name], "copy", name)
        if (y > 0).sum() >= FEWEST_ROWS and (money[name] or not _is_measure(name)):
            for target in (_log(y), _log(np.log1p(np.abs(y))), _log(_log(y))):
                own = target[np.isfinite(target)]
                if len(own) and _share_constant((_log(x) - target)[None], _tolerance(own)) >= 0.8:
                    return Leak([name], "copy", name)
    return None


def _sorts_alike(x: Array, y: Array) -> bool:
    """Whether x moves with y, if only in steps, as a rounded price or a price band does."""

    def ranks(values: Array) -> Array:
        return np.searchsorted(np.sort(values), values).astype(float)

    in_bands = len(np.unique(x)) >= FEWEST_BANDS and (np.diff(x[np.lexsort((x, y))]) >= 0).all()
    return bool(in_bands or abs(np.corrcoef(ranks(x), ranks(y))[0, 1]) > 0.9999)


def _rounding(x: Array) -> float:
    """The share of its value that rounding can have moved a column by: a rent of 12 by 4%."""
    positive = x[x > 0]
    step = np.diff(np.unique(positive)).min(initial=np.inf)
    return min(MOST_ROUNDING, float(step / 2 / np.quantile(positive, 0.2)))


def _product(columns: dict[str, Array], y: Array, money: dict[str, int]) -> Leak | None:
    """log(y) = log(a) +- log(b) + a constant, to within rounding, in four rows out of five."""
    if (y > 0).sum() < FEWEST_ROWS:
        return None
    target, tolerance = _log(y), _tolerance(np.log(y[y > 0]))
    names = [name for name, x in columns.items() if (x > 0).sum() >= FEWEST_ROWS]
    names = sorted(names, key=lambda name: -money[name])[:MOST_COLUMNS]
    logs = np.array([_log(columns[name]) for name in names])
    for first, name in enumerate(names):
        if _share_constant((target - logs[first])[None], tolerance) >= 0.8:
            continue  # it would pair with any column that hardly varies
        loose = tolerance + (_rounding(columns[name]) if money[name] else 0)
        for sign, relation in ((1, "product"), (-1, "ratio")):
            shares = _share_constant(target - logs[first] - sign * logs, loose)
            second = int(shares.argmax())
            if shares[second] < 0.8 or second == first:
                continue
            pair = [name, names[second]]
            is_tariff = all(_is_measure(own) and not money[own] for own in pair)  # width by height
            alone = np.array([target - logs[first], target - sign * logs[second]])
            only_loosely = loose > tolerance and _share_constant(alone, loose).max() >= 0.6
            if not (is_tariff or only_loosely):
                drop = max(pair, key=lambda own: (money[own], *_looks_derived(own, columns[own])))
                return Leak(pair, relation, drop)
    return None


def _looks_derived(name: str, x: Array) -> tuple[bool, float]:
    """A column that was worked out by division is no measure, and seldom repeats a value."""
    known = x[np.isfinite(x)]
    return not _is_measure(name), len(np.unique(known)) / len(known)


def _sum(columns: dict[str, Array], y: Array, money: dict[str, int]) -> Leak | None:
    """A few columns that add up to the target, one of them an amount, such as a net price."""
    names = sorted(columns, key=lambda name: -money[name])[: min(MOST_COLUMNS, len(y) // 2)]
    names = [name for name in names if np.isfinite(columns[name]).mean() > 0.95]
    if not any(money[name] for name in names):
        return None
    X = np.column_stack([columns[name] for name in names])
    whole = np.isfinite(X).all(axis=1)
    if whole.sum() < len(names) + FEWEST_ROWS / 2:
        return None
    X, y = X[whole], y[whole]
    model = fit(X, y)
    effects = dict(zip(names, np.abs(model.weights) * X.std(axis=0), strict=True))
    used = [name for name in names if effects[name] > 1e-3 * y.std()]
    if (y - model.predict(X)).std() > 1e-3 * y.std() or not 0 < len(used) <= MOST_ADDENDS:
        return None
    drop = max(used, key=lambda name: (bool(money[name]), effects[name]))
    return Leak(used, "sum" if len(used) > 1 else "copy", drop) if money[drop] else None
