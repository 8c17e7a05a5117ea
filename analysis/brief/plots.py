"""The brief's figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.ticker import FuncFormatter, MaxNLocator

from analysis.brief.study import BriefStudy
from analysis.brief.tables import driver_name
from analysis.typeset.canvas import GREY, WIDTH, hues, legend_below, panel, rows_panel, tick
from analysis.typeset.text import with_unit

BARS = 8  # as many as have room for their names
EXTREME = 0.02  # the share of rows at each end whose colour is not told apart
BLUE, RED = hues(2)


def drivers(study: BriefStudy) -> list[Axes]:
    shown = study.brief.clear[:BARS]
    if not shown:
        return []
    names = [driver_name(one.column, study) for one in shown]
    axes = rows_panel("What moves the price most", names, with_unit("average move", study.unit))
    axes.barh(range(len(shown)), [one.importance for one in shown], 0.6, color=BLUE)
    return [axes, *_place_map(study)]


def _place_map(study: BriefStudy) -> list[Axes]:
    found = study.brief.place_map
    if found is None or not len(found.added):
        return []
    axes = panel("What the place adds", "longitude", "latitude")
    low, high = np.quantile(found.added, [EXTREME, 1 - EXTREME])
    norm = TwoSlopeNorm(0, min(low, -1e-9), max(high, 1e-9))
    size = float(np.clip(6000 / len(found.added), 2, 14))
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
    return [axes]


def index(study: BriefStudy) -> list[Axes]:
    found = study.brief.index
    if found is None:
        return []
    names = [one.period for one in found.periods]
    levels, margins = np.array([(one.level, one.margin) for one in found.periods]).T
    axes = panel(f"Prices by {found.column}", "", f"{names[0]} = 100", 1.5 * WIDTH)
    at = range(len(names))
    axes.axhline(100, color=GREY, lw=0.6)
    axes.fill_between(at, levels - margins, levels + margins, color=BLUE, alpha=0.2, lw=0)
    axes.plot(at, levels, "o-", ms=3, color=BLUE, label="like for like")
    if found.raw_levels:
        axes.plot(at, found.raw_levels, "--", lw=1, color=RED, label="median price")
    labelled = MaxNLocator(4, integer=True).tick_values(0, len(names) - 1)
    labelled = [int(place) for place in labelled if 0 <= place < len(names)]
    axes.set_xticks(labelled, [names[place] for place in labelled])
    legend_below(axes)
    return [axes]
