"""The pictures of what each thing is worth: curves, dots and the map."""

from itertools import permutations
from math import dist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from analysis.brief.shapes.effects import Effect, Line
from analysis.brief.study import BriefStudy
from analysis.core.arrays import Array
from analysis.features.term_names import as_typed
from analysis.typeset.canvas import (
    GREY,
    HEIGHT,
    INK,
    WIDE,
    WIDTH,
    hues,
    legend_below,
    panel,
    rows_panel,
    tick,
)
from analysis.typeset.text import plural, shorten, with_unit

EXTREME = 0.02  # the share of rows at each end whose colour is not told apart
LEAD_HEIGHT = 2.6  # inches: the main picture, which must still fit on the first screen
MAP_HEIGHT = 3.8  # inches: room for five names down each side, and for the streets between
ROOM_FOR_NAMES = 0.25  # of the map's width, on each side
LONGEST_PLACE = 18  # letters; a longer name would cover the map
MOST_TICKS = 7  # values of a number that can each be named along the foot
CLOSEST_TICKS = 0.08  # of the foot's width; closer labels would touch
YEARS = 1000, 2200  # a number that stays between these may be a year, which is never "2k"
BESIDE = 0.3  # of a row's height, between the dots of two groups


def lead(study: BriefStudy) -> list[Axes]:
    effect = study.brief.picture.lead
    if effect is None:
        return _map(study) if study.brief.picture.map_leads else []
    if effect.is_curve:
        return [_curve(effect, study.unit, WIDE, LEAD_HEIGHT)]
    return [_dots(effect, study.unit, WIDE)]


def curves(study: BriefStudy) -> list[Axes]:
    picture = study.brief.picture
    return [_curve(effect, study.unit, WIDTH) for effect in picture.besides_lead(picture.shapes)]


def levels(study: BriefStudy) -> list[Axes]:
    picture = study.brief.picture
    return [_dots(effect, study.unit, WIDTH) for effect in picture.besides_lead(picture.dot_plots)]


def _curve(effect: Effect, unit: str, width: float, height: float = HEIGHT) -> Axes:
    name = with_unit(effect.column, effect.unit)
    title = f"Price by {effect.column}, compared with {_start(effect)}"
    axes = panel(title, name, _difference(effect, unit), width, height)
    axes.locator_params(axis="y", nbins=6)
    axes.axhline(0, color=GREY, lw=0.6)
    for line, colour in zip(effect.lines, hues(2), strict=False):
        x, (y, margins) = [float(point.end) for point in line.points], _sizes(effect, line)
        axes.fill_between(x, y - margins, y + margins, color=colour, alpha=0.2, lw=0)
        axes.plot(x, y, "o-" if effect.is_dotted else "-", ms=3, color=colour, label=line.when)
    values = sorted({float(point.end) for line in effect.lines for point in line.points})
    has_room = len(values) <= MOST_TICKS and np.diff(values).min() > CLOSEST_TICKS * np.ptp(values)
    if effect.is_dotted and has_room:
        axes.set_xticks(values)
    if values[0] >= YEARS[0] and values[-1] <= YEARS[1]:
        axes.xaxis.set_major_formatter("{x:g}")
    if effect.is_split:
        legend_below(axes)
    return axes


def _dots(effect: Effect, unit: str, width: float) -> Axes:
    shown = effect.ends
    points = [point for line in effect.lines for point in line.points]
    rows = [
        effect.rows.get(str(level))
        or sum(point.rows or 0 for point in points if point.end == level)
        for level in shown
    ]
    counts = (plural(count, "row").replace(" ", "\u00a0") for count in rows)
    names = [f"{_name(level)} ({count})" for level, count in zip(shown, counts, strict=True)]
    subject = f"the first word of {effect.column}" if effect.is_of_makes else effect.column
    axes = rows_panel(
        f"Price by {subject}, compared with {_start(effect)}", names, _difference(effect, unit)
    )
    assert isinstance(axes.figure, Figure)
    axes.figure.set_figwidth(width)
    axes.axvline(0, color=GREY, lw=0.6)
    for place, (line, colour) in enumerate(zip(effect.lines, hues(2), strict=False)):
        at = [at for at, point in enumerate(line.points) if point.end in shown]
        lines = np.array([shown.index(line.points[index].end) for index in at])
        heights = lines + BESIDE * (place - 0.5) * effect.is_split
        x, margins = (sizes[at] for sizes in _sizes(effect, line))
        lowest = np.maximum(x - margins, -100 if effect.in_percent else -np.inf)  # which is free
        axes.hlines(heights, lowest, x + margins, color=colour, lw=1)
        axes.plot(x, heights, "o", ms=3.5, color=colour, label=line.when)
    if effect.is_split:
        legend_below(axes)
    return axes


def _sizes(effect: Effect, line: Line) -> tuple[Array, Array]:
    scale = 100 / line.base if effect.in_percent else 1
    return scale * line.amounts, scale * line.margins


def _start(effect: Effect) -> str:
    return f"{_name(effect.lines[0].points[0].start)} {effect.unit}".strip()


def _difference(effect: Effect, unit: str) -> str:
    return with_unit("difference in price", "%" if effect.in_percent else unit)


def _name(value: float | str) -> str:
    return value if isinstance(value, str) else as_typed(value)


def place_map(study: BriefStudy) -> list[Axes]:
    return [] if study.brief.picture.map_leads else _map(study)


def _map(study: BriefStudy) -> list[Axes]:
    found = study.brief.picture.place_map
    if found is None:
        return []
    axes = panel("What the place adds", "longitude", "latitude", WIDE, MAP_HEIGHT)
    low, high = np.quantile(found.added, [EXTREME, 1 - EXTREME])
    norm = TwoSlopeNorm(0, min(low, -1e-9), max(high, 1e-9))
    size = float(np.clip(12_000 / len(found.added), 4, 18))
    dots = axes.scatter(
        found.east,
        found.north,
        size,
        found.added,
        cmap="coolwarm",
        norm=norm,
        lw=0,
        rasterized=True,
    )
    # A degree of longitude is shorter than one of latitude, away from the equator.
    axes.set_aspect(1 / max(np.cos(np.radians(found.north.mean())), 0.1), adjustable="datalim")
    unit = "%" if study.pricer.formula.multiplies else study.unit
    ticks = sorted({float(f"{0.7 * end:.1g}") for end in (low, 0, high)})
    scale = axes.figure.colorbar(dots, format=FuncFormatter(tick), ticks=ticks, pad=0.02)
    scale.set_label(with_unit("against the average", unit), fontsize=7.5)
    _name_places(axes, found.names)
    return [axes]


def _name_places(axes: Axes, places: dict[str, tuple[float, float]]) -> None:
    """Down the two sides, with a line to each, so that neighbours' names cannot overlap."""
    if places:
        axes.margins(x=ROOM_FOR_NAMES)
        assert isinstance(axes.figure, Figure)
        axes.figure.draw_without_rendering()  # which settles where each place is
    from_west, half = sorted(places, key=places.__getitem__), len(places) // 2
    for names, x, side in ((from_west[:half], 0.01, "left"), (from_west[half:], 0.99, "right")):
        for place, name in enumerate(_untangled(axes, places, names, x)):
            axes.annotate(
                shorten(name, LONGEST_PLACE),
                places[name],
                (x, (place + 0.5) / len(names)),
                textcoords="axes fraction",
                arrowprops={"arrowstyle": "-", "color": INK, "lw": 0.5, "shrinkB": 0},
                bbox={"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1},
                fontsize=7.5,
                ha=side,
                va="center",
            )


def _untangled(
    axes: Axes, places: dict[str, tuple[float, float]], names: list[str], x: float
) -> tuple[str, ...]:
    """From the foot up, in the order whose lines are shortest. No two of those can cross."""
    slots = [axes.transAxes.transform((x, (at + 0.5) / len(names))) for at in range(len(names))]
    spots = {name: axes.transData.transform(places[name]) for name in names}
    return min(
        permutations(names),
        key=lambda order: sum(
            dist(spots[name], slot) for name, slot in zip(order, slots, strict=True)
        ),
    )
