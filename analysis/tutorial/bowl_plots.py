"""Descent on small made-up bowls, which look the same whatever the study's table is."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from analysis.core import warmup as warm_up
from analysis.core.arrays import Array
from analysis.core.batches import minibatches
from analysis.core.bowl import measure, stability_limit
from analysis.core.descent import iterate
from analysis.core.rules import conjugate, fixed_rate, momentum
from analysis.core.scaling import Scaling
from analysis.core.spectrum import bottom
from analysis.study.study import Study
from analysis.tutorial.looks import colour
from analysis.typeset.canvas import GREY, INK, NARROW, hues, legend_below, log_scale, panel
from analysis.typeset.text import number

RACE_EPOCHS, BETA = 150, 0.92  # as in the paper's listing of momentum
BATCH = 20  # rows; few enough for their noise to show
BLUE, RED, GREEN = hues(3)


def warmup(study: Study) -> list[Axes]:
    run = warm_up.run()
    loss = panel("The loss soon looks flat", "epoch", "loss")
    loss.plot(run.losses, color=colour("warmup"))
    weights = panel("The intercept is still moving", "epoch", "value")
    names = "first weight", "second weight", "intercept"
    for path, planted, name, hue in zip(run.path.T, warm_up.PLANTED, names, hues(3), strict=True):
        weights.axhline(planted, color=hue, lw=0.7, ls=":")
        weights.plot(path, color=hue)
        above = run.epochs, max(planted, path[-1])
        weights.annotate(name, above, (0, 4), "data", "offset points", ha="right", fontsize=7.5)
    weights.set_ylim(0, 6.6)
    return [loss, weights]


def three_rates(study: Study) -> list[Axes]:
    """The paper's three rows, with one weight."""
    bowl = measure([[-1], [0], [1]], [-2, -2, 4])

    def loss(w: Array) -> Array:
        return bowl.loss(np.column_stack([w, 0 * w]))

    panels, grid = [], np.linspace(-4.5, 10.5, 100)
    for rate, fate, hue in ((0.5, "creeps", BLUE), (2.7, "swings", GREEN), (3.3, "explodes", RED)):
        w = _path(bowl.H[:1, :1], bottom(bowl)[:1], rate, 4)[:, 0]
        axes = panel(f"Rate {rate}: it {fate}", "weight w", "loss", width=NARROW)
        axes.plot(grid, loss(grid), color=GREY, lw=1)
        axes.plot(w, loss(w), "o-", ms=3.5, lw=1, color=hue)
        axes.annotate("start", (0, loss(w)[0]), (-4, -8), "data", "offset points", ha="right")
        panels.append(axes)
    return panels


def axes_of_a_bowl(study: Study) -> list[Axes]:
    """The paper's two-by-two H, whose bottom is put at zero."""
    H, start, rate = np.array([[2.0, 1.0], [1.0, 2.0]]), np.array([2.6, -1.0]), 0.6
    path = iterate(lambda d: H @ d, start, fixed_rate(rate), 10)
    plane = panel("The bowl from above", "first parameter", "second parameter")
    _contours(plane, H, np.zeros(2), start)
    plane.plot(*path.T, "o-", ms=3, lw=0.9, color=INK)
    plane.annotate("start", (start[0], start[1]), (4, -8), "data", "offset points")
    parts = panel("The way still to go, along each axis", "epoch", "distance")
    parts.axhline(0, color=GREY, lw=0.6)
    for v, name, hue, mark in (([1, 1], "steep", RED, "o-"), ([1, -1], "flat", BLUE, "s--")):
        axis = np.array(v) / np.sqrt(2)
        plane.axline((0, 0), slope=v[1], color=hue, lw=1.2, ls=mark[1:], label=f"{name} axis")
        parts.plot(path @ axis, mark, ms=3, lw=1, color=hue, label=f"λ = {axis @ H @ axis:.0f}")
    plane.set(xlim=(-4.2, 4.2), ylim=(-2.7, 2.7), aspect="equal")
    legend_below(plane)
    legend_below(parts)
    return [plane, parts]


def cures(study: Study) -> list[Axes]:
    """The warm-up's two weights, with the intercept held at its best."""
    bowl = measure(*warm_up.load())
    both = Scaling.of(bowl)
    panels = []
    for title, own in (
        ("Raw", bowl),
        ("Centred", replace(both, spread=np.ones(2)).reshape(bowl)),
        ("Standardised", both.reshape(bowl)),
    ):
        H, end = own.H[:2, :2], bottom(own)[:2]
        reach = float(np.linalg.norm(end))
        start = end - reach * np.array([0.1, 0.7])  # the same corner of each, for a fair race
        title = f"{title}: κ = {number(np.linalg.cond(H), 2)}"
        axes = panel(title, "first weight", "second weight", width=NARROW)
        _contours(axes, H, end, start)
        path = start + _path(H, end - start, stability_limit(H) / 2, 5)
        axes.plot(*path.T, "o-", ms=3, lw=1, color=RED)
        x, y = end
        axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
        panels.append(axes)
    return panels


def race(study: Study) -> list[Axes]:
    """Four step rules on the warm-up's bowl."""
    X, y = warm_up.load()
    bowl, rate, steps = measure(X, y), warm_up.RATE, len(y) // BATCH  # of minibatches, in an epoch
    start, batches = bowl.origin, minibatches(X, y, BATCH)
    paths = {
        "fixed rate": iterate(bowl.gradient, start, fixed_rate(rate), RACE_EPOCHS),
        "momentum": iterate(bowl.gradient, start, momentum(rate, BETA), RACE_EPOCHS),
        "conjugate steps": iterate(bowl.gradient, start, conjugate(bowl.H), len(start)),
        "minibatches": iterate(batches, start, fixed_rate(rate), steps * RACE_EPOCHS)[::steps],
    }
    axes = panel("Four step rules", "epoch", "loss above its lowest")
    for name, hue, dash in zip(paths, hues(4), ("-", "--", ".-", ":"), strict=True):
        excess = bowl.loss(paths[name]) - bowl.loss(bottom(bowl))
        axes.plot(np.maximum(excess, 1e-8), dash, color=hue, label=name)
    log_scale(axes, "y")
    legend_below(axes)
    return [axes]


def _path(H: Array, end: Array, rate: float, epochs: int) -> Array:
    return iterate(lambda theta: H @ (theta - end), 0 * end, fixed_rate(rate), epochs)


def _contours(axes: Axes, H: Array, end: Array, start: Array) -> None:
    """Rings of equal loss round the bottom. The outermost passes through the start."""
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ring = circle @ np.linalg.inv(np.linalg.cholesky(H))
    radius = np.sqrt((start - end) @ H @ (start - end))
    for share in (1, 0.75, 0.5, 0.25):
        axes.plot(*(end + share * radius * ring).T, color=GREY, lw=0.5)
    axes.plot(*end, "+", color=INK, ms=8, zorder=5)
