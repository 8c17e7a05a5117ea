"""What each thing is worth: for each driver, the changes that a reader would ask about."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from analysis.brief.makes import find_makes
from analysis.brief.shapes.points import usual_change
from analysis.brief.valuer import Valuer, Worth
from analysis.core.arrays import Array
from analysis.features.carrying import coordinates
from analysis.features.encoding import Category, Quantity, made_up
from analysis.features.inputs import Inputs, Kind
from analysis.reading import privacy
from analysis.reading.dates import CALENDAR, as_date
from analysis.reading.levels import BLANK, Levels
from analysis.study.drivers import Driver

MOST_UNCLEAR = 100  # drivers that the model does not use, and that are measured all the same
MOST_WORDS = 12  # of a column of text: those that move the most money
TOGETHER = 0.8  # of a column's blanks; if another has more of them, too few are its own to value
BANDS = 8  # enough to follow a curve, and few enough for each band's mean to be steady
STOPS = 6  # on the way between two values, so that each step is within the reach of some rows
CYCLES: tuple[Kind, ...] = ("weekday", "hour")  # a month's worth is the market's season


def find_worth(valuer: Valuer, drivers: list[Driver], entangled: list[str]) -> list[Worth]:
    features = {feature.name: feature for feature in valuer.data.whole.features}
    used = valuer.final.pricer.formula.columns
    found: list[Worth] = []
    for rank, driver in enumerate(drivers):
        if driver.clear or rank < MOST_UNCLEAR or used.intersection(driver.columns):
            feature = features[driver.column]
            if isinstance(feature, Quantity):
                found += _of_quantity(valuer, feature, driver.columns)
            elif isinstance(levels := valuer.data.table.values.get(feature.name), Levels):
                found += of_levels(valuer, levels, driver.columns, usual_level(valuer, levels))
            else:
                found += _of_words(valuer, feature)
            found += _of_makes(valuer, driver, entangled) if driver.clear else []
    return found


def known_values(valuer: Valuer, feature: Quantity) -> Array:
    """The number in each of the valuer's rows, held to its range; or NaN where it was missing."""
    missing = np.isnan(feature.values(valuer.data.table)[valuer.at])
    return np.where(missing, np.nan, valuer.sample.inputs.numbers[feature.name].values)


def _of_quantity(valuer: Valuer, feature: Quantity, columns: list[str]) -> Iterator[Worth]:
    """A change in a number, and a date's weekdays and hours; and then each kind of gap."""
    inputs, name = valuer.sample.inputs, feature.name
    if name in (coordinates(valuer.data.whole.features) or ()):
        columns = [name]  # going north says nothing about going east
    known = known_values(valuer, feature)
    if len(known := known[~np.isnan(known)]) and np.ptp(known):
        if feature.is_date:
            ends = np.quantile(known, [0.25, 0.75], method="nearest").tolist()
            ends = ends if ends[0] < ends[1] else [known.min(), known.max()]
            line = of_change(valuer, feature, columns, ends)
            yield replace(line, kind="date", start=as_date(ends[0]), end=as_date(ends[1]))
        else:
            yield of_change(valuer, feature, columns, usual_change(known))
    used = valuer.final.pricer.formula.kinds_of(name)
    for kind in (kind for kind in CYCLES if kind in used):
        codes, labels = inputs.read(name, kind), CALENDAR[kind]
        dated = codes < len(labels)
        yield from valuer.by_level(kind, columns, np.where(dated, codes, -1), labels)
    if feature.gaps and _is_blank_alone(valuer, name):
        labels = ["has a value", *feature.gap_names]
        yield from valuer.by_level("gap", columns, inputs.read(name, "gap"), labels, first=0)


def _is_blank_alone(valuer: Valuer, name: str) -> bool:
    """Columns that are blank together offset each other, so none of their gaps has a worth."""
    gaps = {
        column: numbers.gap > 0
        for column, numbers in valuer.sample.inputs.numbers.items()
        if numbers.gap is not None
    }
    blank = gaps.pop(name)
    return all((blank & other).sum() <= TOGETHER * blank.sum() for other in gaps.values())


def of_change(valuer: Valuer, feature: Quantity, columns: list[str], ends: list[float]) -> Worth:
    stops = np.linspace(ends[0], ends[1], STOPS).tolist() if valuer.is_paired(columns) else ends
    trials = set_to(valuer, feature, columns, stops)
    x = valuer.sample.inputs.numbers[feature.name].values
    slope, variance = valuer.corrector.slope(columns, x)
    steps = np.array(stops) - ends[0]
    return valuer.compare("number", columns, stops, trials, slope * steps, variance * steps**2)[-1]


def set_to(valuer: Valuer, feature: Quantity, columns: list[str], values: list[float]) -> Inputs:
    """A run of real rows for each value of a number."""
    trials = valuer.trials(columns, len(values))
    return moved(valuer, feature, columns, trials, np.repeat(values, valuer.averaged(len(values))))


def moved(valuer: Valuer, feature: Quantity, columns: list[str], rows: Inputs, to: Array) -> Inputs:
    """These rows, with other values of a number."""
    numbers, name = valuer.sample.inputs.numbers, feature.name
    values = {name: to}
    for carried in columns[1:]:  # what it carries moves with it, as it does from row to row
        usual = _usual_beside(numbers[name].values, numbers[carried].values)
        apart = rows.numbers[carried].values - usual(rows.numbers[name].values)
        values[carried] = usual(to) + apart
    rows = rows.with_values(values)
    return rows.changed(name, gap=np.zeros(len(to), dtype=np.int8)) if feature.gaps else rows


def usual_level(valuer: Valuer, levels: Levels) -> int:
    """The commonest level. A blank gives way, if two others could be compared."""
    counts, present = levels.counts, np.unique(levels.codes[valuer.at]).tolist()
    named = [code for code in present if levels.labels[code] != BLANK]
    shown = [code for code in named if privacy.may_show(levels.labels[code], counts[code])]
    return int(max(shown if len(shown) > 1 else present, key=lambda code: counts[code]))


def of_levels(valuer: Valuer, levels: Levels, columns: list[str], usual: int) -> list[Worth]:
    """Against the usual level. The counts are of the whole table, not of the valuer's rows."""
    codes, counts = levels.codes[valuer.at], levels.counts
    present = np.unique(codes)
    found = valuer.by_level("level", columns, codes, levels.labels, usual)

    def shown(code: int) -> str:
        return privacy.shown(levels.labels[code], counts[code])

    return [
        replace(
            line,
            start=shown(usual),
            end=shown(int(code)),
            rows=int(counts[code]),
            in_full=(levels.labels[usual], levels.labels[code]),
        )
        for line, code in zip(found, present[present != usual], strict=True)
    ]


def _of_makes(valuer: Valuer, driver: Driver, entangled: list[str]) -> list[Worth]:
    """A make brings along what has no worth apart from it, such as the codes of its engines."""
    if (makes := find_makes(valuer.data, driver.column)) is None:
        return []
    along = [name for name in entangled if driver.column in valuer.corrector.fixers([name])]
    lines = of_levels(valuer, makes, driver.columns + along, usual_level(valuer, makes))
    return [replace(line, kind="make") for line in lines if line.end != BLANK]


def _of_words(valuer: Valuer, feature: Category) -> list[Worth]:
    """A text with just one word, against a text with none."""
    name, none = feature.name, len(feature.words)
    codes = valuer.sample.inputs.read(name, "words")
    counts = np.bincount(codes.ravel(), minlength=none + 1)
    piece = valuer.final.pricer.formula.about(name)
    needed = {name, *piece.columns}
    usual = made_up(
        [column for column in valuer.data.whole.features if column.name in needed], none + 1
    )
    alone = piece.weighted_sum(usual.changed(name, words=np.arange(none + 1)[:, None]))
    money = np.abs(alone - alone[none]) * np.sqrt(counts)
    # A number in a note could be someone's telephone.
    words = [at for at in np.argsort(-money) if money[at] and feature.words[at].isalpha()]
    words = words[:MOST_WORDS]
    slopes = [valuer.corrector.slope([name], 1.0 * (codes == at).any(axis=1)) for at in words]
    _, variances = np.array([(0, 0), *slopes]).T
    labels = ["", *(feature.words[at] for at in words)]
    tried = np.repeat([none, *words], valuer.averaged(len(labels)))
    trials = valuer.trials([name], len(labels)).changed(name, words=tried[:, None])
    # The other words are no controls, so a correction would credit each with its companions.
    found = valuer.compare("word", [name], labels, trials, 0 * variances, variances)
    return [replace(line, rows=int(counts[at])) for line, at in zip(found, words, strict=True)]


def _usual_beside(x: Array, other: Array) -> Callable[[Array], Array]:
    """The mean of `other` at any x: a line through the means of a few bands of x."""
    bands = np.array_split(np.argsort(x, kind="stable"), min(BANDS, len(x)))
    xs, others = ([values[band].mean() for band in bands] for values in (x, other))
    return lambda at: np.asarray(np.interp(at, xs, others))
