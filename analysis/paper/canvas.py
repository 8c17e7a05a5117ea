"""One look for every plot. Each panel is its own file, so that panels can stack on a phone."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from analysis.models.experiments import EXPERIMENTS
from analysis.paper.stage import signature
from analysis.paper.text import number, power_of_ten, shorten
from analysis.results.study import Study

# From Okabe and Ito's and Paul Tol's colour-blind-safe palettes. Experiments take them in order.
_PALETTE = (
    *("#44AA99", "#777777", "#D55E00", "#E69F00", "#56B4E9", "#CC79A7", "#0072B2"),
    *("#882255", "#999933", "#332288", "#AA4499", "#009E73", "#661100", "#6699CC"),
)
PLOT_HEIGHT = 1.55  # inches
INK, GREY = "#222222", "#999999"

_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # a $ in a column's name is a dollar sign
    "svg.fonttype": "none",  # text stays text, drawn in whichever font has its script
    "svg.hashsalt": "price-report",  # the same data gives the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.02,
    "axes.edgecolor": "#666666",
    "lines.linewidth": 1.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "legend.labelspacing": 0.35,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.0,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


def hues(count: int) -> list[str]:
    """For things that are not experiments."""
    return ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", GREY][:count]


def colour(experiment: str) -> str:
    return _PALETTE[[one.id for one in EXPERIMENTS].index(experiment) % len(_PALETTE)]


@contextmanager
def styled() -> Iterator[None]:
    # From matplotlib's defaults, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer supplies the glyphs
        yield


def panel(title: str, x: str, y: str, left: float = 0.21, legend_rows: int = 0) -> Axes:
    """Fixed margins: labels are cut to fit them, and automatic layout draws a figure twice."""
    height = PLOT_HEIGHT + 0.73 + 0.155 * legend_rows
    bottom = (0.45 + 0.155 * legend_rows) / height
    axes = Figure(figsize=(3.3, height)).add_axes((left, bottom, 0.95 - left, PLOT_HEIGHT / height))
    axes.set(title=title, xlabel=shorten(x, 38), ylabel=shorten(y, 29))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(tick))
    return axes


def legend_below(axes: Axes, columns: int = 2) -> None:
    """Outside the plot, where no data can run under it."""
    scale = 2 if axes.collections else 1  # a scatter plot's dots are too small to show a colour
    axes.figure.legend(
        loc="lower center", ncols=columns, borderaxespad=0, borderpad=0.1, markerscale=scale
    )


def log_scale(axes: Axes, which: str) -> None:
    axis: Axis = getattr(axes, f"{which}axis")
    axes.set(**{f"{which}scale": "log"})
    low, high = axis.get_view_interval()
    if high > 100 * low:
        axis.set_major_locator(LogLocator(numticks=6))
        axis.set_major_formatter(FuncFormatter(_decade))
    else:
        narrow = MaxNLocator(4, steps=[1, 2, 5, 10])
        axis.set_major_locator(
            LogLocator(subs=(1, 3) if high > 20 * low else (1, 2, 5)) if high > 5 * low else narrow
        )
        axis.set_major_formatter(FuncFormatter(tick))
    axis.set_minor_locator(NullLocator())


def named(study: Study, experiment: str) -> str:
    return f"{study.experiments[experiment].name} ({experiment})"


def target_label(study: Study, prefix: str = "", log: bool = False) -> str:
    name, unit = shorten(study.schema.target.name, 14 if prefix or log else 22), study.unit
    label = f"log(1 + {name})" if log else f"{name} ({unit})" if unit else name
    return f"{prefix} {label}".strip()


def make_room(axes: Axes) -> Axes:
    """Where tick labels are long, use fewer along the foot and widen the left margin."""
    if axes.figure.get_layout_engine():
        return axes
    widest = max(len(label.get_text()) for label in axes.get_xticklabels())
    if widest > 6 and axes.get_xscale() == "linear":
        axes.locator_params(axis="x", nbins=2)
    longest = max(len(label.get_text()) for label in axes.get_yticklabels())
    box = axes.get_position(original=True)
    left = max(box.x0, 0.09 + 0.0235 * longest) if axes.get_ylabel() else box.x0
    axes.set_position((left, box.y0, box.x1 - left, box.height))
    return axes


def save(axes: Axes, path: Path) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(path, dpi=220, metadata={"Date": None, "Creator": signature(path)})


def tick(value: float, position: int) -> str:
    value = float(f"{value:.12g}")  # a locator's 0.30000000000000004 is 0.3
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1e15 and value % (size / 100) == 0:
            return number(value / size, 5) + suffix
    plain = 1e-3 <= abs(value) < 1e6 or value == 0
    return number(value, 6) if plain else f"{value:.3g}".replace("e+", "e").replace("-", "−")


def _decade(value: float, position: int) -> str:
    exponent = round(np.log10(value))
    return number(10.0**exponent) if -2 <= exponent <= 3 else power_of_ten(exponent)
