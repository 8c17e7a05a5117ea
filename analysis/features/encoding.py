"""Turn columns into numbers, using only what the training rows show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from analysis.core.arrays import Array, Indices, Mask
from analysis.features.inputs import CALENDAR_KINDS, Categories, Inputs, Kind, Numbers
from analysis.features.terms import Factor, Term
from analysis.features.words import common_words, word_codes
from analysis.reading import privacy
from analysis.reading.cells import Cells, is_common, is_most
from analysis.reading.columns import Column
from analysis.reading.dates import calendar
from analysis.reading.levels import BLANK, FEWEST_IN_LEVEL, Levels, level_key
from analysis.reading.table import Table

OTHER = "(other)"
FEW_LEVELS = 10  # each of so few can have its own effect, so their words would add nothing
MOST_ONE_HOT = 40  # levels of one column
# How many of each unit make a year.
TIME_UNITS = {"years": 1.0, "days": 365.2425, "hours": 8765.82, "minutes": 525_949.2}
FEWEST_TIME_UNITS = 2  # less, such as half a day, reads better in the next unit down
WIDER = 1.5  # times. The dates of listing and of sale have ranges that are more alike than this
ROWS_FOR_A_WILD_VALUE = 500  # so many rows may hold one value that is not to be believed


@dataclass(frozen=True)
class Quantity:
    """A numeric column: the median that fills its gaps, and its range."""

    name: str
    fill: float
    low: float
    high: float
    gaps: list[str] = field(default_factory=list)  # the kinds of gap that have their own effect
    is_date: bool = False
    between: list[str] = field(default_factory=list)  # two dates, if it is the time between them
    per_year: float = 1.0  # then, how many of its units make a year

    @property
    def columns(self) -> list[str]:
        return self.between or [self.name]

    @property
    def kinds(self) -> set[Kind]:
        """What a term or a part can read from it."""
        kinds: set[Kind] = {"curve", "gap"} if self.gaps else {"curve"}
        return kinds | set(CALENDAR_KINDS) if self.is_date else kinds

    @property
    def gap_names(self) -> list[str]:
        """As a document shows them."""
        return list(map(privacy.readable, self.gaps))

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def usual(self) -> float:
        return self.fill

    def covers(self, x: Array) -> bool:
        """Whether every value is a number in the training range."""
        return bool(((x >= self.low) & (x <= self.high)).all())

    def values(self, table: Table) -> Array:
        columns = [np.asarray(table.values[name]) for name in self.columns]
        # Rounded, as a date in years is not exact to the second.
        return (
            np.round((columns[1] - columns[0]) * self.per_year, 4) if self.between else columns[0]
        )

    def encode(self, table: Table) -> Numbers:
        values = self.values(table)
        missing, gap = np.isnan(values), None
        if self.gaps:
            found = table.gaps.get(self.name, Levels([""], np.zeros(len(values), dtype=np.int32)))
            gap = np.where(missing, positions(found, self.gaps) + 1, 0)
        filled = np.where(missing, self.fill, values) if missing.any() else values
        return Numbers(filled, gap, **calendar(values) if self.is_date else {})

    def made_up(self, values: Array) -> Numbers:
        """Rows that have these values, and so no gap."""
        gap = np.zeros(len(values), dtype=np.int8) if self.gaps else None
        return Numbers(values, gap, **calendar(values) if self.is_date else {})

    def terms(self) -> list[Term]:
        factors = [Factor(self.name, "linear")] if self.low < self.high else []
        factors += [Factor(self.name, "gap", code + 1) for code in range(len(self.gaps))]
        return [(factor,) for factor in factors]


@dataclass(frozen=True)
class Category:
    """A column of text. Its common levels are one-hot encoded against the first."""

    name: str
    levels: list[str]  # the common ones, in alphabetical order
    pool: int  # the code of every other level: one past `levels`, or that of the commonest
    # Every level, commonest first, so it starts with `levels` in another order. In both, one that
    # may be private is only a digest.
    ranked: list[str]
    words: list[str]

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def kinds(self) -> set[Kind]:
        """What a term or a part can read from it."""
        kinds: set[Kind] = {"level", "rank"} if self.ranked else {"level"}
        return kinds | {"words"} if self.words else kinds

    @property
    def usual(self) -> float:
        """The rank of the commonest level."""
        return 0.0

    @property
    def is_coded(self) -> bool:
        """Whether most of its common levels hold a digit, and so tell a reader little."""
        labels = map(privacy.readable, self.levels)
        return is_most(sum(any(map(str.isdigit, label)) for label in labels), len(self.levels))

    @cached_property
    def _level_of_rank(self) -> Indices:
        codes = [*map(self.levels.index, self.ranked[: len(self.levels)]), self.pool]
        return np.array(codes, dtype=_code_type(len(self.levels)))

    def encode(self, table: Table) -> Categories:
        if isinstance(values := table.values.get(self.name), Levels):
            ranks = positions(values, self.ranked, unknown=len(self.ranked))
        else:  # free text has words, and no levels
            ranks = np.zeros(len(table.y), dtype=np.int8)
        words = word_codes(table.cells(self.name), self.words) if self.words else ()
        return Categories(ranks, self._level_of_rank, *words)

    def made_up(self, choices: Array) -> Categories:
        """Rows that have the levels of these ranks, with their words. Free text has no levels, so
        there each choice is of an opening word."""
        ranks, words = np.minimum(choices.astype(np.intp), len(self.ranked)), None
        if self.words:
            labels = (self.ranked[at] if at < len(self.ranked) else BLANK for at in ranks)
            texts = [
                self.opening_word(choice) if label == BLANK else label
                for choice, label in zip(choices, labels, strict=True)
            ]
            words, _ = word_codes(Cells(pa.chunked_array([texts], pa.string())), self.words)
        return Categories(ranks, self._level_of_rank, words)

    def opening_word(self, choice: float) -> str:
        """Of a made-up free text. The words count from 1, and 0 is none."""
        return "" if self.ranked or not choice else self.words[int(choice) - 1]

    @property
    def labels(self) -> list[str]:
        """The name of each one-hot code, as a document shows it."""
        names = list(map(privacy.readable, self.levels))
        return [*names, OTHER] if self.pool == len(self.levels) else names

    def terms(self) -> list[Term]:
        return [(Factor(self.name, "level", code),) for code in range(1, len(self.labels))]


type Feature = Quantity | Category


def _code_type(labels: int) -> np.dtype[np.signedinteger]:
    """The smallest integer that holds -1, and a code for so many labels with two to spare."""
    return np.min_scalar_type(-labels - 2)


def positions(values: Levels, known: list[str], unknown: int = -1) -> Indices:
    """Each row's position among the known labels, or `unknown`."""
    position = _position_of(tuple(known))
    found = np.full(len(values.labels), unknown, _code_type(len(known)))
    for at in np.flatnonzero(values.counts):
        label = values.labels[at]
        if (key := level_key(label)) in position:
            found[at] = position[key]
        else:
            found[at] = position.get(privacy.digest(label), unknown)
    return found[values.codes]


@lru_cache(maxsize=256)  # a model is often asked for one row after another
def _position_of(known: tuple[str, ...]) -> dict[str, int]:
    keys = (label if privacy.is_digest(label) else level_key(label) for label in known)
    return {key: at for at, key in enumerate(keys) if known[at]}


def learn(column: Column, table: Table, most_levels: int) -> Feature:
    values = table.values.get(column.name)
    if values is None:
        return Category(column.name, [], 0, [], common_words(table.cells(column.name)))
    if isinstance(values, Levels):
        return _learn_category(column, values, table, most_levels)
    return _learn_quantity(column, values, table)


def _learn_quantity(column: Column, values: Array, table: Table) -> Quantity:
    seen = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
    kinds = table.gaps.get(column.name, Levels([], np.zeros(0, dtype=np.int32)))
    # The first kind is that of the cells that have a number.
    gaps = [
        privacy.stored(label, rows)
        for label, rows in zip(kinds.labels[1:], kinds.counts[1:], strict=True)
        if rows >= FEWEST_IN_LEVEL and not _is_stray_blank_date(column, label, rows, len(values))
    ]
    low, high = float(seen.min()), float(seen.max())
    return Quantity(column.name, float(np.median(seen)), low, high, gaps, column.role == "date")


def _is_stray_blank_date(column: Column, label: str, rows: int, all_rows: int) -> bool:
    """A few dates that nobody recorded say nothing of a listing, which has no date yet."""
    return column.role == "date" and label == BLANK and not is_common(rows, all_rows)


def _learn_category(column: Column, values: Levels, table: Table, most_levels: int) -> Category:
    counts = values.counts
    order = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), most_levels)]
    common = np.sort(order[counts[order] >= FEWEST_IN_LEVEL][:MOST_ONE_HOT])
    # A pool that is itself rare cannot carry a weight, so it joins the commonest level.
    own_pool = counts.sum() - counts[common].sum() >= FEWEST_IN_LEVEL or not len(common)
    stored = {at: privacy.stored(values.labels[at], counts[at]) for at in order}
    has_words = len(order) > FEW_LEVELS and not column.is_id
    return Category(
        column.name,
        levels=[stored[at] for at in common],
        pool=len(common) if own_pool else int(counts[common].argmax()),
        ranked=list(stored.values()),
        words=common_words(table.cells(column.name)) if has_words else [],
    )


def times_between(dates: list[Quantity], table: Table) -> list[Quantity]:
    """The time from each date to the next one in the row, in a unit that suits its length."""
    found = []
    for start, end in pairwise(sorted(dates, key=lambda date: (date.fill, date.name))):
        years = np.asarray(table.values[end.name]) - np.asarray(table.values[start.name])
        if not len(years := years[~np.isnan(years)]):
            continue
        if np.median(years) < 0:
            start, end = end, start
        usual = np.abs(years).mean()
        suiting = (unit for unit in TIME_UNITS if usual * TIME_UNITS[unit] >= FEWEST_TIME_UNITS)
        unit = next(suiting, "minutes")
        name, between = f"{unit} from {start.name} to {end.name}", [start.name, end.name]
        span = Quantity(name, 0, 0, 0, between=between, per_year=TIME_UNITS[unit])
        low, middle, high = map(float, np.nanquantile(span.values(table), [0, 0.5, 1]))
        found.append(replace(span, fill=middle, low=low, high=high))
    return [span for span in found if span.name not in table.sheet.names]


def is_history(date: Quantity, features: Iterable[Feature]) -> bool:
    """Whether a date ranges well further back than another, as that of building may."""
    others = (other for other in features if isinstance(other, Quantity) and other.is_date)
    return any(date.fill < other.fill and date.width > WIDER * other.width for other in others)


def is_useful(feature: Feature) -> bool:
    return bool(
        feature.terms()
        or (isinstance(feature, Category) and (feature.words or len(feature.ranked) > 1))
    )


def encode(features: Sequence[Feature], table: Table) -> Inputs:
    return Inputs(
        {
            feature.name: feature.encode(table)
            for feature in features
            if isinstance(feature, Quantity)
        },
        {
            feature.name: feature.encode(table)
            for feature in features
            if isinstance(feature, Category)
        },
    )


def made_up(
    features: Sequence[Feature], rows: int, given: Mapping[str, Array | float] | None = None
) -> Inputs:
    """Rows with each number's median and each commonest level, unless a value or rank is given."""

    def values(feature: Feature) -> Array:
        return np.full(rows, (given or {}).get(feature.name, feature.usual), dtype=float)

    return Inputs(
        {
            feature.name: feature.made_up(values(feature))
            for feature in features
            if isinstance(feature, Quantity)
        },
        {
            feature.name: feature.made_up(values(feature))
            for feature in features
            if isinstance(feature, Category)
        },
    )


def hold(features: Iterable[Feature], inputs: Inputs) -> Inputs:
    """Inputs held to the range that the features were learned on."""
    held = {}
    for feature in features:
        if isinstance(feature, Quantity) and not feature.covers(
            x := inputs.numbers[feature.name].values
        ):
            held[feature.name] = np.clip(x, feature.low, feature.high)
    return inputs.with_values(held)


def narrow(features: Sequence[Feature], inputs: Inputs, y: Array) -> list[Feature]:
    """The same features, with the ranges of these rows, less any wild value at either end.

    A value is believed after all if its row's price is wild too, as in the long tail of a tariff.
    """
    borne_out = _is_wild(y)

    def narrowed(feature: Quantity) -> Quantity:
        x = inputs.numbers[feature.name].values
        believed = x[~_is_wild(x) | borne_out]
        low, high = float(believed.min()), float(believed.max())
        return replace(feature, low=low, high=high, fill=float(np.clip(feature.fill, low, high)))

    return [narrowed(feature) if isinstance(feature, Quantity) else feature for feature in features]


def _is_wild(values: Array) -> Mask:
    """Further outside the inner range than that range is wide. A tiny fold has no inner range."""
    inset = min(1 + len(values) // ROWS_FOR_A_WILD_VALUE, (len(values) - 1) // 2)
    low, high = np.partition(values, [inset, -1 - inset])[[inset, -1 - inset]]
    width = high - low or np.inf
    wild: Mask = (values < low - width) | (values > high + width)
    return wild
