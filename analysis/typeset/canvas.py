"""One look for every plot. Each panel is its own file, so that panels can stack on a phone."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, Locator, LogLocator, MaxNLocator, NullLocator

from analysis.core.arrays import Array
from analysis.typeset.signature import signature
from analysis.typeset.text import number, power_of_ten, wrap

WIDTH, HEIGHT = 3.3, 2.1  # of a panel, in inches, where two stand side by side
NARROW = 2.2  # its width where three do
WIDE = 4.8  # and where it stands alone; any wider, and a phone would shrink its text too far
LINE = 0.135  # inches for a line of text
LETTERS_AN_INCH = 13  # of a label, on average
FRAME = 0.7  # inches of a panel's height that its title and its foot take
LEGEND_LETTERS = 40  # across a panel
INK, GREY = "#222222", "#999999"
LONG_TICK = 6  # letters; along the foot of a panel, longer labels would touch
PLAIN_TICKS = 1e-3, 1e6  # outside these sizes, a tick's zeros are hard to count
PLAIN_DECADES = range(-2, 4)  # from 0.01 to 1,000, digits are hardly longer than a power of ten
_SUFFIXES = {"T": 1e12, "B": 1e9, "M": 1e6, "k": 1e3}
BEYOND_SUFFIXES = 1e15  # a thousand trillion has no letter that a reader would know
# A log axis whose top is so many times its foot has room for these ticks in each power of ten.
MANY_DECADES = 100
_TICKS_A_DECADE = {20: (1, 3), 5: (1, 2, 5)}

_HASHED_ID = re.compile(r' id="(\w+[\da-f]{10})"')
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # a $ in a column's name is a dollar sign
    "svg.fonttype": "none",  # text stays text, drawn in whichever font has its script
    "svg.hashsalt": "price-report",  # the same data gives the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "lines.linewidth": 1.5,
    "legend.fontsize": 7.5,
    "legend.title_fontsize": 7.5,
    "legend.frameon": False,
    "legend.labelspacing": 0.35,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.0,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
}


def hues(count: int) -> list[str]:
    """From Okabe and Ito's colour-blind-safe palette."""
    return ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", GREY][:count]


@contextmanager
def styled() -> Iterator[None]:
    # From matplotlib's defaults, so that a user's matplotlibrc changes nothing.
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer supplies the glyphs
        yield


def panel(
    title: str, x: str = "", y: str = "", width: float = WIDTH, height: float = HEIGHT
) -> Axes:
    """Labels are wrapped, never cut, and the panel grows to hold them."""
    letters = int(LETTERS_AN_INCH * width)
    title, x, y = wrap(title, letters), wrap(x, letters - 9), wrap(y, 24)
    height += LINE * (title + x).count("\n")
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, x=0.02, ha="left", fontsize=9)
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(_RoomyTicks(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(tick))
    return axes


def rows_panel(title: str, labels: list[str], x: str = "") -> Axes:
    """A panel with one named row for each label, the first at the top."""
    axes, wrapped = panel(title, x), [wrap(label, 25) for label in labels]
    lines = 1 + max(label.count("\n") for label in wrapped)
    _grow(axes, max(0, 0.8 + len(labels) * (0.04 + LINE * lines * 0.9) - HEIGHT))
    axes.set_yticks(range(len(labels)), wrapped, fontsize=7.5, linespacing=0.95)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.locator_params(axis="x", nbins=3)
    return axes


class _RoomyTicks(MaxNLocator):
    """Only the two ends are labelled along the foot, where long labels would touch."""

    def __call__(self) -> Any:
        ticks = super().__call__()
        assert isinstance(self.axis, Axis)
        if isinstance(self.axis, YAxis) or max(len(tick(at, 0)) for at in ticks) <= LONG_TICK:
            return ticks
        low, high = sorted(self.axis.get_view_interval())
        shown = [at for at in ticks if low <= at <= high]
        return shown[:: max(1, len(shown) - 1)]


def _grow(axes: Axes, inches: float) -> None:
    assert isinstance(axes.figure, Figure)
    axes.figure.set_figheight(axes.figure.get_figheight() + inches)


def legend_below(axes: Axes, columns: int = 2, title: str = "") -> None:
    """Outside the plot, where no data can run under it."""
    handles, labels = axes.get_legend_handles_labels()
    if max(map(len, labels), default=0) > LEGEND_LETTERS // columns:
        columns = 1
    labels, title = [wrap(label, 42) for label in labels], wrap(title, 42)
    lines = sum(len(text.splitlines()) for text in labels)
    _grow(axes, LINE * (-(-lines // columns) + len(title.splitlines())) + 0.05)
    scale = 2 if axes.collections else 1  # a scatter plot's dots are too small to show a colour
    axes.figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=columns,
        title=title,
        borderpad=0,
        markerscale=scale,
    )


def label_ends(axes: Axes, labels: dict[Line2D, str]) -> None:
    """Beside the end of each line, in its colour, and moved apart. Call it once the view is set."""
    assert isinstance(axes.figure, Figure)
    to_shares = axes.transScale + axes.transLimits
    ends = {line: to_shares.transform(np.asarray(line.get_xydata())[-1]) for line in labels}
    lines = sorted(labels, key=lambda line: ends[line][1])
    gap = LINE / (axes.figure.get_figheight() - FRAME)
    heights = _moved_apart(np.array([ends[line][1] for line in lines]), gap)
    for line, height in zip(lines, heights, strict=True):
        look = {"color": line.get_color(), "lw": 0.5, "shrinkA": 1, "shrinkB": 3}
        axes.annotate(
            labels[line],
            tuple(ends[line]),
            (ends[line][0] + 0.06, height),
            "axes fraction",
            arrowprops={"arrowstyle": "-", "relpos": (0, 0.5), **look},
            color=line.get_color(),
            fontsize=8,
            va="center",
        )


def _moved_apart(heights: Array, gap: float) -> Array:
    """Rising heights from 0 to 1, each at least a gap over the last."""
    room = gap * np.arange(len(heights))
    return np.asarray(np.minimum(np.maximum.accumulate(heights - room), 1 - room[-1]) + room)


def log_scale(axes: Axes, which: str) -> None:
    axis: Axis = getattr(axes, f"{which}axis")
    axes.set(**{f"{which}scale": "log"})
    low, high = axis.get_view_interval()
    axis.set_major_locator(_log_ticks(low, high))
    axis.set_major_formatter(FuncFormatter(_decade if high > MANY_DECADES * low else tick))
    axis.set_minor_locator(NullLocator())


def _log_ticks(low: float, high: float) -> Locator:
    if high > MANY_DECADES * low:
        return LogLocator(numticks=6)
    for span, multiples in _TICKS_A_DECADE.items():
        if high > span * low:
            return LogLocator(subs=multiples)
    return MaxNLocator(4, steps=[1, 2, 5, 10])


def save(figure: Figure, path: Path) -> None:
    picture = io.StringIO()
    metadata = {"Date": None, "Creator": signature(path)}
    figure.savefig(picture, format="svg", dpi=220, metadata=metadata)
    # matplotlib's ids hash unrounded coordinates, whose last digits differ between processors.
    svg = picture.getvalue()
    for count, hashed in enumerate(dict.fromkeys(_HASHED_ID.findall(svg))):
        svg = svg.replace(hashed, f"{path.stem}-{count}")
    path.write_text(svg, encoding="utf-8", newline="\n")


def tick(value: float, position: int) -> str:
    value = float(f"{value:.12g}")  # a locator's 0.30000000000000004 is 0.3
    for suffix, size in _SUFFIXES.items():
        has_two_decimals_at_most = value % (size / 100) == 0
        if size <= abs(value) < BEYOND_SUFFIXES and has_two_decimals_at_most:
            return number(value / size, 5) + suffix
    smallest, too_large = PLAIN_TICKS
    plain = smallest <= abs(value) < too_large or value == 0
    return number(value, 6) if plain else f"{value:.3g}".replace("e+", "e").replace("-", "−")


def _decade(value: float, position: int) -> str:
    exponent = round(np.log10(value))
    return number(10.0**exponent) if exponent in PLAIN_DECADES else power_of_ten(exponent)
