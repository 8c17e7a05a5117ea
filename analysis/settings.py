"""The options of a study, named alike in `_quarto.yml`, on the command line and in Python."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analysis.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

type TableSource = str | os.PathLike[str] | pd.DataFrame

_PACKAGE = Path(__file__).parent
# A wheel carries the Quarto project inside the package; a checkout has it one level up.
PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent
BUNDLED_TABLE = PROJECT / "data" / "insurance.csv"

SPLITS = ("shuffled", "ordered")
DECIMALS = ("point", "comma")
DATES = ("day-first", "month-first", "year-first")
ZEROS = ("real", "unknown")
METRICS = ("rmse", "mae", "mape")
MOST_EPOCHS = 100_000  # every epoch's weights and loss are kept, to be drawn
_COLUMN_LISTS = ("drop", "categorical", "numeric", "keep")
_NUMBERS = {"seed": int, "epochs": int, "learning_rate": float}
_SWITCHES = ("all_rows", "share_rows")
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_TABLES = ("data", "test")


@dataclass(frozen=True)
class Settings:
    data: TableSource = BUNDLED_TABLE
    target: str | None = None
    split: str = "shuffled"
    seed: int = 0
    test: TableSource | None = None
    drop: Sequence[str] = ()
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    group: str | None = None
    keep: Sequence[str] = ()
    all_rows: bool = False
    metric: str = "rmse"
    title: str | None = None
    unit: str | None = None
    learning_rate: float = 0.01
    epochs: int = 1000
    zeros: str | None = None
    share_rows: bool = False

    def __post_init__(self) -> None:
        for name, allowed in (
            ("split", SPLITS),
            ("decimal", DECIMALS),
            ("dates", DATES),
            ("metric", METRICS),
            ("zeros", ZEROS),
        ):
            if getattr(self, name) is not None:
                self._require(name, getattr(self, name) in allowed, " or ".join(allowed))
        seed, rate, epochs = self.seed, self.learning_rate, self.epochs
        whole = "a whole number from"
        self._require("seed", _between(seed, Integral, -1, 2**32), f"{whole} 0 to 2^32 - 1")
        self._require("learning_rate", _between(rate, Real, 0, math.inf), "a positive number")
        enough = _between(epochs, Integral, 1, MOST_EPOCHS + 1)
        self._require("epochs", enough, f"{whole} 2 to {MOST_EPOCHS:,}")
        for name, kind in _NUMBERS.items():
            object.__setattr__(self, name, kind(getattr(self, name)))
        for name in ("target", "encoding", "sheet", "group", "title", "unit"):
            self._require(name, isinstance(getattr(self, name), str | None), "text")
        for name in _SWITCHES:
            self._require(name, isinstance(getattr(self, name), bool), "true or false")
        for name in _COLUMN_LISTS:
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
            named = all(isinstance(column, str) for column in getattr(self, name))
            self._require(name, named, "a list of column names")

    def _require(self, name: str, holds: bool, what: str) -> None:
        if not holds:
            raise InputError(f"{name} must be {what}, not {getattr(self, name)!r}")

    def options(self) -> dict[str, Any]:
        """Every setting but the tables, whose paths say where they are and not what they hold."""
        names = (field.name for field in fields(self) if field.name not in _TABLES)
        return {name: getattr(self, name) for name in names}

    def chosen(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        usual = Settings().options()
        return {name: value for name, value in self.options().items() if value != usual[name]}

    def files(self) -> dict[str, Path]:
        """The tables that are files, by the name of their option."""
        tables = {name: getattr(self, name) for name in _TABLES}
        return {
            name: Path(table)
            for name, table in tables.items()
            if isinstance(table, str | os.PathLike)
        }

    @classmethod
    def from_block(cls, block: Mapping[str, Any]) -> Settings:
        """Settings from a `study:` block whose values were all read as text."""
        known = [field.name for field in fields(cls)]
        for name in block:
            if name not in known:
                raise InputError(f"study: has no option {name!r}; use {', '.join(known)}")
        given = {name: value for name, value in block.items() if value not in ("", "~", "null")}
        for name in given.keys() & _NUMBERS:
            with suppress(TypeError, ValueError):  # left as text, it is refused by name
                given[name] = _NUMBERS[name](given[name])
        for name in given.keys() & _SWITCHES:
            given[name] = _TRUTHS.get(str(given[name]).lower(), given[name])
        return cls(**given)


def _between(value: Any, kind: type, low: float, high: float) -> bool:
    return isinstance(value, kind) and low < value < high  # type: ignore[operator]
