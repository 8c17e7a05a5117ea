"""The market's figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.brief.market.market import Market
from analysis.brief.study import BriefStudy
from analysis.typeset.canvas import GREY, WIDTH, hues, legend_below, panel

BLUE, *OTHER_HUES = hues(5)


def market(study: BriefStudy) -> list[Axes]:
    found = study.brief.market
    if found is None:
        return []
    if found.season is None:
        return [_index(found, 1.7 * WIDTH)]
    return [_index(found, WIDTH), _season(found.season)]


def _index(found: Market, width: float) -> Axes:
    names = [period.period for period in found.periods]
    levels, margins = np.array([(period.level, period.margin) for period in found.periods]).T
    axes = panel(f"Prices by {found.column}", "", f"{found.trend.start} = 100", width)
    at = range(len(names))
    axes.axhline(100, color=GREY, lw=0.6)
    axes.fill_between(at, levels - margins, levels + margins, color=BLUE, alpha=0.2, lw=0)
    axes.plot(at, levels, "o-", ms=3, color=BLUE, label="like for like")
    for group, hue in zip(found.groups, OTHER_HUES, strict=False):
        axes.plot(at, np.array(group.path, float), ".-", ms=3, lw=1, color=hue, label=group.level)
    first_median = found.median_in(found.trend.start)
    if first_median > 0 and not found.groups:
        medians = [100 * period.median / first_median for period in found.periods]
        axes.plot(at, medians, "--", lw=1, color=GREY, label="median price")
    labelled = MaxNLocator(3, integer=True).tick_values(0, len(names) - 1)
    labelled = [int(place) for place in labelled if 0 <= place < len(names)]
    axes.set_xticks(labelled, [names[place] for place in labelled])
    legend_below(axes, 3)
    return axes


def _season(season: dict[str, float]) -> Axes:
    axes = panel("What each month adds", "", "against the year (%)")
    axes.axhline(0, color=GREY, lw=0.6)
    axes.bar(range(len(season)), list(season.values()), 0.7, color=BLUE)
    axes.set_xticks(range(len(season)), [month[0] for month in season])
    return axes
