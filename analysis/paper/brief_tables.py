"""The brief's tables, as Markdown. A function returns None if a study has no such table."""

from collections import defaultdict

from analysis.paper.tables import pipe_table
from analysis.paper.text import NO_VALUE, amount, escape, fixed, listing, number, share, shorten
from analysis.results.findings.drivers import label
from analysis.results.segments import Segment
from analysis.results.study import Study

NOTED_COLUMNS = 10
_ROLES = {"numeric": "Numbers", "date": "Dates", "categorical": "Categories", "text": "Words"}


def group(segment: Segment, study: Study) -> str:
    """A group of rows, in words."""
    if segment.low is None or segment.high is None:
        return f"{segment.column}: {'any other' if segment.level is None else segment.level}"
    if segment.column is None:
        low, high = (amount(end, study.unit) for end in (segment.low, segment.high))
    else:
        kind = next((one.role for one in study.schema.columns if one.name == segment.column), "")
        low, high = (label(kind, end, digits=7) for end in (segment.low, segment.high))
    return f"{segment.column or 'predicted'}: {low if low == high else f'{low} to {high}'}"


def segments(study: Study) -> str | None:
    rows = []
    for one in study.brief.segments:
        own, name = one.accuracy, escape(group(one, study))
        bias = NO_VALUE if own.bias is None else f"{'+' * (own.bias >= 0.05)}{fixed(own.bias, 1)}%"
        cells = [number(own.rows), escape(amount(own.mae, study.unit)), share(own.share), bias]
        rows.append([f"**{name}**" if one.faults else name, *cells, share(own.coverage)])
    headings = {
        "Test rows with": 46,
        "Rows": -8,
        "Average miss": -15,
        "As a share": -11,
        "Bias": -9,
    }
    return pipe_table(headings | {"In range": -10}, rows) if rows else None


def surprises(study: Study) -> str | None:
    found = [*study.brief.surprises.dear, *study.brief.surprises.cheap]
    if not found:
        return None
    # Long names leave room for fewer.
    names = list(found[0].inputs)
    names = names if len("".join(names)) < 120 else names[:3]
    rows = [
        [
            f"{one.row}{' (test file)' * one.in_test_file}",
            *(escape(amount(price, study.unit)) for price in (one.actual, one.predicted)),
            escape("; ".join(f"{name}: {shorten(one.inputs[name], 60)}" for name in names)),
        ]
        for one in found
    ]
    return pipe_table({"Row": 8, "Actual": 12, "Expected": 12, "Leading inputs": 68}, rows)


def reading(study: Study) -> str:
    """The columns by how they were read, then those in which something was filled in or changed."""
    columns, rows = study.schema.columns, []
    for role, name in _ROLES.items():
        if names := [one.name for one in columns if one.role == role]:
            rows.append([name, listing(names, 12)])
    left_out = defaultdict(list)
    for one in (one for one in columns if one.role == "dropped"):
        left_out[one.note].append(one.name)
    for why, names in list(left_out.items())[:8]:
        rows.append(["Left out", f"{listing(names, 6)} ({why})"])
    rank = {driver.column: at for at, driver in enumerate(study.brief.drivers)}
    noted = [one for one in columns if one.role != "dropped" and (one.missing or one.number.unit)]
    noted = [
        study.schema.target,
        *sorted(noted, key=lambda one: rank.get(one.name, 0))[:NOTED_COLUMNS],
    ]
    rows += [[one.name, one.note] for one in noted if one.note]
    return pipe_table(
        {"Columns": 24, "How they were read": 76}, ([escape(c) for c in row] for row in rows)
    )
