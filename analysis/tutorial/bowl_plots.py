"""Descent on small made-up bowls, which look the same whatever the study's table is."""

import numpy as np
from matplotlib.axes import Axes

from analysis.core import warmup as warm_up
from analysis.core.arrays import Array
from analysis.core.batches import minibatches
from analysis.core.bowl import measure
from analysis.core.descent import iterate
from analysis.core.rules import conjugate, fixed_rate, momentum
from analysis.core.spectrum import bottom
from analysis.study.study import Study
from analysis.tutorial.looks import colour
from analysis.tutorial.ovals import FLAT, PATH, STEEP, draw_axes, draw_ovals
from analysis.typeset.canvas import (
    GREY,
    INK,
    NARROW,
    WIDE,
    hues,
    label_ends,
    legend_below,
    log_scale,
    panel,
)

RACE_EPOCHS, BETA = 150, 0.92  # as in the paper's listing of momentum
BATCH = 20  # rows; few enough for their noise to show
ARRIVED = 1e-3  # from the bottom; nearer than this is too near for the race to show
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
    bowl = measure([[-1], [0], [1]], [-2, -2, 4])  # centred, so the intercept stays at 0

    def loss(w: Array) -> Array:
        return bowl.loss(np.column_stack([w, 0 * w]))

    panels, best = [], bottom(bowl)[0]
    for rate, fate, hue in ((0.5, "creeps", BLUE), (2.7, "swings", GREEN), (3.3, "explodes", RED)):
        w = iterate(bowl.gradient, bowl.origin, fixed_rate(rate), 4)[:, 0]
        grid = best + 1.1 * np.abs(w - best).max() * np.linspace(-1, 1, 100)
        axes = panel(f"Rate {rate}: it {fate}", "weight w", "loss", width=NARROW)
        axes.plot(grid, loss(grid), color=GREY, lw=1)
        axes.plot(w, loss(w), "o-", ms=3.5, lw=1, color=hue)
        beside = (5, -9) if fate == "explodes" else (4, 4)  # clear of the path
        axes.annotate("start", (0, loss(w)[0]), beside, "data", "offset points")
        panels.append(axes)
    return panels


def axes_of_a_bowl(study: Study) -> list[Axes]:
    """The paper's two-by-two H, with its bottom at zero, and the start that it steps by hand."""
    H, start, lowest = np.array([[2.0, 1.0], [1.0, 2.0]]), np.array([6.0, -2.0]), np.zeros(2)
    path = iterate(lambda d: H @ d, start, fixed_rate(0.5), 6)
    axes = panel("The bowl from above", "first number of d", "second number of d", WIDE, 3.1)
    draw_ovals(axes, H, lowest, np.sqrt(start @ H @ start) * np.array([0.25, 0.5, 0.75, 1]))
    draw_axes(axes, H, lowest)
    for part, words, hue in (((2, 2), "2 × (1, 1)", STEEP), ((4, -4), "4 × (1, −1)", FLAT)):
        axes.plot(*np.array([lowest, part]).T, "o-", color=hue, lw=2.5, ms=5, markevery=[1])
        axes.plot(*np.array([part, start]).T, ":", color=INK, lw=0.8)
        axes.annotate(words, part, (9, -3), "data", "offset points", color=hue)
    axes.plot(*path.T, "o-", color=PATH, lw=1.5, ms=4, mfc=INK, mew=0)
    stops = ("start", (6, -3)), ("epoch 1", (-38, -5)), ("epoch 2", (6, 0))
    for point, (words, beside) in zip(path, stops, strict=False):
        axes.annotate(words, tuple(point), beside, "data", "offset points")
    axes.set(xlim=(-4.5, 8), ylim=(-4.8, 2.8), aspect="equal")
    legend_below(axes)
    return [axes]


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
    axes = panel("Four step rules", "epoch", "distance to the bottom", WIDE, 2.4)
    labels = {}
    for (name, path), hue in zip(paths.items(), hues(4), strict=True):
        distances = np.linalg.norm(path - bottom(bowl), axis=1)
        (line,) = axes.plot(np.maximum(distances, ARRIVED), color=hue, lw=1.2)
        labels[line] = name
    log_scale(axes, "y")
    label_ends(axes, labels)
    return [axes]
