"""What reading a column of numbers gives: its values, and the form that they were written in."""

from dataclasses import dataclass, field

from analysis.core.arrays import Array
from analysis.notes import Note


@dataclass(frozen=True)
class NumberFormat:
    """How a column was written. It is saved with a model, so that new rows are read alike."""

    decimal: str | None = None
    unit: str = ""  # with the magnitude, if the numbers are left in it
    factor: float = 1.0  # that magnitude
    base_unit: str = ""  # without it
    magnitudes: bool = False  # whether an m or an L is a million or a lakh
    median: float = 0.0  # shows whether a later bare number is in that magnitude
    boolean: bool = False
    time: str = ""  # "duration" or "clock"
    low: float | None = None  # the span of the numbers, which shows up a later placeholder
    high: float | None = None
    fractions: bool = False  # a workbook showed 0.1 as 10%, so later the two are one number
    as_shown: bool = False  # models up to format 3 learnt what a workbook stores instead


@dataclass(frozen=True)
class ParsedNumbers:
    values: Array  # one for each row, NaN where it has none
    form: NumberFormat
    notes: list[Note] = field(default_factory=list)  # on the cells that were reinterpreted
    stray_units: dict[str, str] = field(default_factory=dict)  # of the numbers that were left out
