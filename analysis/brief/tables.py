"""The brief's tables, as Markdown. A function returns None if a study has no such table."""

from collections import defaultdict
from pathlib import Path

from analysis.brief.reasons import Reason
from analysis.brief.segments import Segment
from analysis.brief.study import BriefStudy
from analysis.brief.valuer import Worth
from analysis.features.term_names import as_typed
from analysis.notes import WORDING, worded
from analysis.reading.dates import as_date
from analysis.typeset.tables import Cell, bold, pipe_table
from analysis.typeset.text import NO_VALUE, amount, listing, number, rough, share, signed

MOST_NAMES, MOST_CAUSES = 12, 6  # as many as keep the table of columns to a few lines
_ROLES = {"numeric": "Numbers", "date": "Dates", "categorical": "Categories", "text": "Words"}


def driver_name(column: str, study: BriefStudy) -> str:
    """Coordinates with no place names go by the name of location."""
    return "location" if column in study.brief.place else column


def _money(value: float, study: BriefStudy) -> str:
    return signed(amount(rough(value), study.unit), value)


def _percent(value: float | None) -> str:
    return NO_VALUE if value is None else signed(f"{number(value, 2)}%", value)


def _change(line: Worth, study: BriefStudy) -> str:
    if line.kind == "word":
        return f"with the word “{line.end}”"
    if isinstance(line.start, str) or isinstance(line.end, str):
        return f"{line.end}, against {line.start}"
    if (line.start, line.end) == (0, 1):
        return "1, against 0"
    unit = study.schema.unit_of(line.column)
    return f"from {as_typed(line.start)} to {as_typed(line.end)} {unit}".strip()


def worth(study: BriefStudy) -> str | None:
    rows: list[list[Cell]] = []
    for line in study.brief.listed:
        margin = "± " + amount(0 if study.brief.is_exact else rough(line.margin), study.unit)
        sizes = _money(line.amount, study), margin, _percent(line.percent)
        rows.append([bold(line.column), _change(line, study), *sizes])
    headings = {"Column": 24, "Change": 38, "Worth": -14, "Margin": -14, "In percent": -11}
    return pipe_table(headings, rows) if rows else None


def group(segment: Segment, study: BriefStudy) -> str:
    """A group of rows, in words."""
    if segment.low is None or segment.high is None:
        return f"{segment.column}: {'any other' if segment.level is None else segment.level}"
    ends = segment.low, segment.high
    if segment.column is None:
        low, high = (amount(rough(end), study.unit) for end in ends)
    elif any(
        column.name == segment.column and column.role == "date" for column in study.schema.columns
    ):
        low, high = map(as_date, ends)
    else:
        low, high = (as_typed(rough(end, 5)) for end in ends)
    span = low if low == high else f"{low} to {high}"
    return f"{segment.column}: {span}" if segment.column else f"expected at {span}"


def segments(study: BriefStudy) -> str | None:
    """The bands of price, and any other group that has a fault."""
    rows: list[list[Cell]] = []
    for segment in (
        segment for segment in study.brief.segments if segment.column is None or segment.faults
    ):
        accuracy, name = segment.accuracy, group(segment, study)
        cells = (
            number(accuracy.rows),
            amount(accuracy.mae, study.unit),
            share(accuracy.share),
            _percent(accuracy.bias),
        )
        rows.append([bold(name) if segment.faults else name, *cells, share(accuracy.coverage)])
    headings = {"Test rows": 42, "Rows": -8, "Average miss": -15, "As a share": -12, "Bias": -10}
    return pipe_table(headings | {"In range": -10}, rows) if rows else None


def reason(cause: Reason, study: BriefStudy) -> str:
    name = driver_name(cause.column, study)
    if cause.value:
        cell = f"{name} {cause.value}"
    else:
        roles = (column.role for column in study.schema.columns if column.name == cause.column)
        cell = f"a rare value of {name}" if "categorical" in roles else f"its {name}"
    return f"{cell} ({_money(cause.amount, study)})"


def reading(study: BriefStudy, wording: Path = WORDING) -> str:
    """The columns by how they were read, and those that were left out by their cause."""
    columns, rows = study.schema.columns, []
    for role, name in _ROLES.items():
        if names := [column.name for column in columns if column.role == role]:
            rows.append([name, listing(names, MOST_NAMES)])
    if names := [column.name for column in columns if column.role != "dropped" and column.missing]:
        rows.append(["With gaps, filled in", listing(names, MOST_NAMES)])
    left_out = defaultdict(list)
    for column in (column for column in columns if column.role == "dropped"):
        left_out[worded(column.notes, wording)].append(column.name)
    for why, names in list(left_out.items())[:MOST_CAUSES]:
        rows.append(["Left out", f"{listing(names, MOST_CAUSES)} ({why})"])
    return pipe_table({"Read as": 20, "Columns": 80}, rows)
