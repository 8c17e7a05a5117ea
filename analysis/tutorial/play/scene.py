"""What a figure to play with shows, in the data's own units, and its still picture."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from analysis.core.arrays import Array
from analysis.typeset import canvas

MARGIN = 0.06  # of a range, at each end, so that no dot sits on an axis

type Range = tuple[float, float]
type Kind = Literal["line", "dashed", "thin", "dots", "rings", "point"]

# assets/styles/play.css gives each kind the same look.
_LOOKS: dict[Kind, dict[str, Any]] = {
    "line": {},
    "dashed": {"linestyle": "--"},
    "thin": {"linewidth": 0.6},
    "dots": {"linestyle": "", "marker": "o", "markersize": 2.5, "markeredgewidth": 0},
    "rings": {"linestyle": "", "marker": "o", "markersize": 3, "fillstyle": "none", "mew": 0.6},
    "point": {"linestyle": "", "marker": "o", "markersize": 6},
}


@dataclass(frozen=True)
class Mark:
    kind: Kind
    x: Array  # a NaN lifts the pen
    y: Array
    colour: str = canvas.INK
    label: str = ""  # for the legend


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    x_range: Range
    y_range: Range
    backdrop: list[Mark] = field(default_factory=list)  # the same in every frame


@dataclass(frozen=True)
class Frame:
    """The figure at one setting."""

    stop: int  # where the slider stands
    setting: str
    readout: str
    marks: tuple[list[Mark], ...]  # for each panel
    after_step: int | None = None  # the frame that the button leads to


@dataclass(frozen=True)
class Scene:
    slider: str
    panels: tuple[Panel, ...]
    frames: list[Frame]  # first one for each stop of the slider, then any that lie between stops
    start: int
    button: str = ""


def padded(values: Array) -> Range:
    """A range that holds the values, with a margin."""
    low, high = float(values.min()), float(values.max())
    margin = MARGIN * (high - low or abs(high) or 1)
    return low - margin, high + margin


def strokes(pieces: ArrayLike) -> Array:
    """One coordinate of several strokes, each a row, with the pen lifted between them."""
    rows = np.asarray(pieces, dtype=float)
    return np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()


def draw(panel: Panel, marks: list[Mark], width: float = canvas.WIDTH) -> Axes:
    axes = canvas.panel(panel.title, panel.x_label, panel.y_label, width)
    for mark in (*panel.backdrop, *marks):
        axes.plot(mark.x, mark.y, color=mark.colour, label=mark.label, **_LOOKS[mark.kind])
    axes.set(xlim=panel.x_range, ylim=panel.y_range)
    canvas.legend_below(axes)
    return axes
