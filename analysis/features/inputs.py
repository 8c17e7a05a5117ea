"""Rows as a model sees them: each column is either `Numbers` or `Categories`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from numpy.typing import NDArray

from analysis.core.arrays import Array, Indices, Mask

# What a term or a part can read from a column. A "curve" reads the numbers themselves, and every
# other kind reads the attribute of that name.
type Kind = Literal["curve", "gap", "month", "weekday", "hour", "rank", "level", "words"]
CALENDAR_KINDS: tuple[Kind, ...] = ("month", "weekday", "hour")
type Selection = slice | Indices | Mask


@dataclass(frozen=True)
class Numbers:
    """A column of numbers, or of dates in years."""

    values: Array  # with every gap filled
    gap: Indices | None = None  # 0, or which of the feature's `gaps` was filled, from 1
    # Of a date, taken before it is filled in or held to a range.
    month: Indices | None = None
    weekday: Indices | None = None
    hour: Indices | None = None

    def __getitem__(self, rows: Selection) -> Numbers:
        codes = self.gap, self.month, self.weekday, self.hour
        return Numbers(self.values[rows], *[None if code is None else code[rows] for code in codes])


@dataclass(frozen=True)
class Categories:
    """A column of text. A row has one code, its `rank`, and its one-hot `level` follows from it."""

    rank: Indices  # 0 for the commonest level, and one past the rarest for an unseen one
    level_of_rank: Indices  # its last entry serves all the ranks beyond
    words: Indices | None = None  # several for each row; see `word_codes`
    first_word: Indices | None = None  # pricing does not read it

    @cached_property
    def level(self) -> Indices:
        """A position in the feature's `labels`."""
        return self.level_of_rank.take(self.rank, mode="clip")

    def __getitem__(self, rows: Selection) -> Categories:
        words = [None if code is None else code[rows] for code in (self.words, self.first_word)]
        return Categories(self.rank[rows], self.level_of_rank, *words)


@dataclass(frozen=True)
class Inputs:
    """The same rows of some columns, by name."""

    numbers: dict[str, Numbers] = field(default_factory=dict)
    categories: dict[str, Categories] = field(default_factory=dict)

    @classmethod
    def of(cls, **columns: Array) -> Inputs:
        """Plain numbers, with no gaps."""
        return cls({name: Numbers(values) for name, values in columns.items()})

    def __len__(self) -> int:
        if self.numbers:
            return len(next(iter(self.numbers.values())).values)
        return len(next(iter(self.categories.values())).rank)

    def __getitem__(self, rows: Selection) -> Inputs:
        return Inputs(
            {name: column[rows] for name, column in self.numbers.items()},
            {name: column[rows] for name, column in self.categories.items()},
        )

    def __or__(self, other: Inputs) -> Inputs:
        """The columns of both. Where both have a column, it is the other's."""
        return Inputs(self.numbers | other.numbers, self.categories | other.categories)

    def read(self, column: str, kind: Kind) -> NDArray[Any]:
        """The one way in which terms and parts read a column."""
        encoded = self.numbers.get(column) or self.categories[column]
        values: NDArray[Any] = getattr(encoded, "values" if kind == "curve" else kind)
        return values

    def only(self, columns: Iterable[str]) -> Inputs:
        names = list(columns)
        return Inputs(
            {name: self.numbers[name] for name in names if name in self.numbers},
            {name: self.categories[name] for name in names if name not in self.numbers},
        )

    def changed(self, column: str, **attributes: Any) -> Inputs:
        """With some attributes of one column replaced, as in `changed("area", values=larger)`."""
        if column in self.numbers:
            return self | Inputs({column: replace(self.numbers[column], **attributes)})
        return self | Inputs({}, {column: replace(self.categories[column], **attributes)})

    def with_values(self, values: Mapping[str, Array]) -> Inputs:
        """With other values in some columns of numbers. Their gaps and calendars stay."""
        numbers = {name: replace(self.numbers[name], values=x) for name, x in values.items()}
        return self | Inputs(numbers)
