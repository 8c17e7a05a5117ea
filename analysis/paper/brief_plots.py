"""The brief's figures. Their labels are wrapped, never cut, and each panel grows to hold them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import TwoSlopeNorm
from matplotlib.ticker import FuncFormatter, MaxNLocator

from analysis.core.arrays import Array
from analysis.features.term_names import as_typed
from analysis.paper.canvas import GREY, INK, hues, panel, rows_panel, tick
from analysis.paper.text import wrap
from analysis.reading.dates import as_date
from analysis.results.effects import CURVES, Effect
from analysis.results.pair_map import Side
from analysis.results.study import Study

BARS = 8
[BLUE] = hues(1)


def drivers(study: Study) -> list[Axes]:
    shown = study.brief.drivers[: min(BARS, len(study.brief.leading))]
    if not shown:
        return []
    unit = f" ({study.unit})" if study.unit else ""
    axes = rows_panel("What moves the price most", [one.column for one in shown])
    axes.barh(range(len(shown)), [one.importance for one in shown], 0.6, color=BLUE)
    axes.set_xlabel(wrap(f"average move{unit}", 26))
    return [axes, *_pair_map(study)]


def effects(study: Study) -> list[Axes]:
    return [_effect(study, one) for one in study.brief.effects]


def _in_units(study: Study, added: Array) -> Array:
    return 100 * np.expm1(np.minimum(added, 50)) if study.pricer.formula.multiplies else added


def _scale_name(study: Study) -> str:
    unit = "%" if study.pricer.formula.multiplies else study.unit
    return wrap(f"change in price ({unit})" if unit else "change in price", 26)


def _effect(study: Study, effect: Effect) -> Axes:
    middle, low, high = (
        _in_units(study, effect.added + sign * effect.margin) for sign in (0, -1, 1)
    )
    if effect.kind in CURVES:
        title = f"The hour of {effect.column}" if effect.kind == "hour" else effect.column
        x = [int(value[:2]) for value in effect.values] if effect.kind == "hour" else effect.values
        axes = panel(title)
        axes.axhline(0, color=GREY, lw=0.6)
        axes.fill_between(x, low, high, color=BLUE, alpha=0.2, lw=0)
        axes.plot(x, middle, color=BLUE)
        axes.plot(
            x, [0.03] * len(x), "|", color=INK, ms=6, mew=0.6, transform=axes.get_xaxis_transform()
        )
        axes.set_ylabel(_scale_name(study))
        axes.margins(y=0.12)
        _label_numbers(axes.xaxis, effect.kind == "date")
        return axes
    titles = {"levels": "{}", "words": "Words in {}"}
    title = titles.get(effect.kind, f"The {effect.kind} of {{}}").format(effect.column)
    title += f" ({effect.more:,} more not shown)" if effect.more else ""
    labels = [
        f"{value} ({rows:,.0f})" for value, rows in zip(effect.values, effect.rows, strict=True)
    ]
    axes = rows_panel(title, labels)
    axes.axvline(0, color=GREY, lw=0.6)
    axes.hlines(range(len(labels)), low, high, color=BLUE, alpha=0.35, lw=7)
    axes.plot(middle, range(len(labels)), "o", color=BLUE, ms=4)
    axes.set_xlabel(_scale_name(study))
    return axes


def _pair_map(study: Study) -> list[Axes]:
    found = study.brief.pair_map
    if found is None:
        return []
    across, up, title = found.across, found.up, "The leading pair, together"
    axes = rows_panel(title, up.labels) if up.labels else panel(title)
    added = _in_units(study, found.added)
    reach = float(np.nanquantile(np.abs(found.added), 0.98)) or 1.0
    low, high = _in_units(study, np.array([-reach, reach]))
    norm = TwoSlopeNorm(0, low, high)
    cells = axes.pcolormesh(
        across.edges, up.edges, added, cmap="RdBu_r", norm=norm, rasterized=True
    )
    axes.set_facecolor("#cccccc")
    scale = axes.figure.colorbar(
        cells,
        format=FuncFormatter(tick),
        ticks=[float(f"{0.7 * end:.1g}") for end in (low, 0, high)],
        pad=0.02,
    )
    scale.set_label(_scale_name(study), fontsize=7.5)
    axes.set(xlabel=wrap(across.column, 28), ylabel=wrap(up.column, 26))
    _label_side(axes.xaxis, across)
    if not up.labels:
        _label_numbers(axes.yaxis, up.is_date)
    return [axes]


def _label_side(axis: Axis, side: Side) -> None:
    if side.labels:
        axis.set_ticks(
            range(len(side.labels)), [wrap(one, 12) for one in side.labels], rotation=90, fontsize=7
        )
    else:
        _label_numbers(axis, side.is_date)


def _label_numbers(axis: Axis, is_date: bool) -> None:
    if is_date:
        axis.set_major_locator(MaxNLocator(2))
        axis.set_major_formatter(FuncFormatter(lambda years, position: as_date(years)))
    elif max(map(abs, axis.get_data_interval())) < 1e4:  # or a year would read 2.01k
        axis.set_major_formatter(FuncFormatter(lambda value, position: as_typed(round(value, 12))))
