"""What each thing is worth: for each driver, the changes that a reader would ask about."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import floor, log10

import numpy as np

from analysis.brief.valuer import Valuer, Worth
from analysis.core.arrays import Array
from analysis.features.carrying import SWITCH_VALUES, coordinates
from analysis.features.encoding import Category, Quantity, made_up
from analysis.features.inputs import CALENDAR_KINDS
from analysis.reading import privacy
from analysis.reading.dates import CALENDAR
from analysis.reading.levels import Levels
from analysis.study.drivers import Driver

MOST_UNCLEAR = 100  # drivers with no clear effect that are measured all the same
MOST_WORDS = 12  # of a column of text: those that move the most money
BANDS = 8  # enough to follow a curve, and few enough for each band's mean to be steady
QUARTER = 0.25  # a number that comes in quarters or halves, as bathrooms do, is a count
HAIR = 1e-9  # added before rounding down, so that 0.3 / 0.1 counts as 3


def find_worth(valuer: Valuer, drivers: list[Driver]) -> list[Worth]:
    features = {one.name: one for one in valuer.data.whole.features}
    place = coordinates(valuer.data.whole.features) or ()  # a degree is worth nothing to a reader
    found: list[Worth] = []
    for rank, driver in enumerate(drivers):
        if (driver.clear or rank < MOST_UNCLEAR) and driver.column not in place:
            feature = features[driver.column]
            if isinstance(feature, Quantity):
                found += _of_quantity(valuer, feature, driver)
            elif isinstance(levels := valuer.data.table.values.get(feature.name), Levels):
                found += _of_levels(valuer, levels, driver.columns)
            else:
                found += _of_words(valuer, feature)
    return found


def _of_quantity(valuer: Valuer, feature: Quantity, driver: Driver) -> Iterator[Worth]:
    """A step in a number, or a date's months, weekdays and hours; and then each kind of gap."""
    inputs, name, columns = valuer.sample.inputs, feature.name, driver.columns
    known = inputs.numbers[name].values[~np.isnan(feature.values(valuer.data.table)[valuer.at])]
    if not feature.is_date and len(known) and np.ptp(known):
        line = _of_step(valuer, feature, columns, _round_step(known))
        if driver.clear and not line.is_clear and (ends := _middle_half(known)):
            wider = _of_step(valuer, feature, columns, ends)  # a small step is lost in the noise
            line = wider if wider.is_clear else line
        yield line
    used = valuer.final.pricer.formula.kinds_of(name)
    for kind in (kind for kind in CALENDAR_KINDS if kind in used):
        codes, labels = inputs.read(name, kind), CALENDAR[kind]
        dated = codes < len(labels)
        yield from valuer.by_level(kind, columns, np.where(dated, codes, -1), labels)
    if feature.gaps:
        labels = ["has a value", *feature.gap_names]
        yield from valuer.by_level("gap", columns, inputs.read(name, "gap"), labels, first=0)


def _of_step(valuer: Valuer, feature: Quantity, columns: list[str], ends: list[float]) -> Worth:
    numbers, name = valuer.sample.inputs.numbers, feature.name
    trials, x = valuer.trials(columns, len(ends)), numbers[name].values
    tried = np.repeat(ends, valuer.averaged(len(ends)))
    values = {name: tried}
    for carried in columns[1:]:  # what it carries moves with it, as it does from row to row
        usual = _usual_beside(x, numbers[carried].values)
        apart = trials.numbers[carried].values - usual(trials.numbers[name].values)
        values[carried] = usual(tried) + apart
    trials = trials.with_values(values)
    if feature.gaps:
        trials = trials.changed(name, gap=np.zeros(len(tried), dtype=np.int8))
    slope, variance = valuer.corrector.slope(columns, x)
    step = np.array([0, ends[1] - ends[0]])
    return valuer.compare("number", columns, ends, trials, slope * step, variance * step**2)[0]


def _of_levels(valuer: Valuer, levels: Levels, columns: list[str]) -> list[Worth]:
    """Against the commonest level. The counts are of the whole table, not of the valuer's rows."""
    codes, counts = levels.codes[valuer.at], levels.counts
    present = np.unique(codes)
    commonest = int(present[counts[present].argmax()])
    found = valuer.by_level("level", columns, codes, levels.labels, commonest)

    def shown(code: int) -> str:
        return privacy.shown(levels.labels[code], counts[code])

    return [
        replace(
            line,
            start=shown(commonest),
            end=shown(int(code)),
            rows=int(counts[code]),
            in_full=(levels.labels[commonest], levels.labels[code]),
        )
        for line, code in zip(found, present[present != commonest], strict=True)
    ]


def _of_words(valuer: Valuer, feature: Category) -> list[Worth]:
    """A text with just one word, against a text with none."""
    name, none = feature.name, len(feature.words)
    codes = valuer.sample.inputs.read(name, "words")
    counts = np.bincount(codes.ravel(), minlength=none + 1)
    own = valuer.final.pricer.formula.about(name)
    needed = {name, *own.columns}
    usual = made_up([one for one in valuer.data.whole.features if one.name in needed], none + 1)
    alone = own.weighted_sum(usual.changed(name, words=np.arange(none + 1)[:, None]))
    moved = np.abs(alone - alone[none]) * np.sqrt(counts)
    # A number in a note could be someone's telephone.
    words = [at for at in np.argsort(-moved) if moved[at] and feature.words[at].isalpha()]
    words = words[:MOST_WORDS]
    slopes = [valuer.corrector.slope([name], 1.0 * (codes == at).any(axis=1)) for at in words]
    _, variances = np.array([(0, 0), *slopes]).T
    labels = ["", *(feature.words[at] for at in words)]
    tried = np.repeat([none, *words], valuer.averaged(len(labels)))
    trials = valuer.trials([name], len(labels)).changed(name, words=tried[:, None])
    # The other words are no controls, so a correction would credit each with its companions.
    found = valuer.compare("word", [name], labels, trials, 0 * variances, variances)
    return [replace(one, rows=int(counts[at])) for one, at in zip(found, words, strict=True)]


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
    if len(distinct) == SWITCH_VALUES:
        return [float(distinct[0]), float(distinct[1])]
    if low == high:  # most rows have one value, such as no pool: compare it with a usual other
        other = np.quantile(x[x != median], 0.5, method="nearest")
        return [float(median), float(other)]
    digits = floor(log10(high - low) + HAIR)
    # A positive number's first step of that size would start above its median, so take a smaller.
    if distinct[0] > 0 and median < 10.0**digits:
        digits = floor(log10(median) + HAIR)
    step = 10.0**digits
    if high - low > QUARTER and (distinct % QUARTER == 0).all():  # a count steps by a whole one
        step, digits = max(step, 1.0), max(digits, 0)
    start = float(np.clip(np.floor(median / step + HAIR), np.ceil(distinct[0] / step), np.inf))
    if (start + 1) * step > distinct[-1]:
        start -= 1
    if start * step < distinct[0]:  # no round step fits in the range
        return [float(low), float(high)]
    return [round(start * step, -digits), round((start + 1) * step, -digits)]
