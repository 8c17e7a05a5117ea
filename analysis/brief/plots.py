"""The ranking of the drivers. The pictures of their effects are in shapes/plots.py."""

from matplotlib.axes import Axes

from analysis.brief.study import BriefStudy
from analysis.brief.tables import driver_name
from analysis.typeset.canvas import hues, rows_panel
from analysis.typeset.text import with_unit

BARS = 8  # as many as have room for their names


def drivers(study: BriefStudy) -> list[Axes]:
    shown = study.brief.clear[:BARS]
    if not shown:
        return []
    names = [driver_name(driver.column, study) for driver in shown]
    axes = rows_panel("What moves the price most", names, with_unit("average move", study.unit))
    axes.barh(range(len(shown)), [driver.importance for driver in shown], 0.6, color=hues(1)[0])
    return [axes]
