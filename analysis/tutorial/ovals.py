"""A bowl over two parameters, seen from above."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from analysis.core.arrays import Array
from analysis.typeset.canvas import GREY, hues
from analysis.typeset.text import number

FLAT, STEEP, PATH = hues(3)


def draw_ovals(axes: Axes, H: Array, bottom: Array, sizes: ArrayLike) -> None:
    """Rings of equal loss. One of size s lies s**2 / 2 above the bottom."""
    angles = np.linspace(0, 2 * np.pi, 181)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ring = circle @ np.linalg.inv(np.linalg.cholesky(H))
    for size in np.asarray(sizes):
        axes.plot(*(bottom + size * ring).T, color=GREY, lw=0.5)


def draw_axes(axes: Axes, H: Array, bottom: Array) -> None:
    """The eigenvectors through the bottom, labelled for a legend."""
    curvatures, directions = np.linalg.eigh(H)
    names = "flat", "steep"
    if np.isclose(*curvatures):  # any two directions would do, and rounding would choose them
        names, directions = ("other", "one"), np.eye(2)[::-1]
    for at, hue, dash in ((1, STEEP, "--"), (0, FLAT, "-.")):
        label = f"{names[at]} axis, λ = {number(round(curvatures[at], 9))}"
        # Either sign is an eigenvector, and the dashes must not depend on which one came.
        direction = directions[:, at] * np.sign(directions[:, at] @ [2, 1])
        axes.axline(tuple(bottom), tuple(bottom + direction), color=hue, lw=1, ls=dash, label=label)
