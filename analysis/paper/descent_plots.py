"""Plots of descent itself: loss curves, and paths over the loss's contours."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from analysis import warmup as warm_up
from analysis.core.arrays import Array
from analysis.core.bowl import Bowl, measure
from analysis.core.spectrum import bottom
from analysis.models.experiments import on_the_table
from analysis.paper.canvas import (
    GREY,
    INK,
    PLOT_HEIGHT,
    colour,
    hues,
    legend_below,
    log_scale,
    named,
    panel,
)
from analysis.paper.explorer import EPOCHS
from analysis.paper.plane import Plane, ellipse_axes
from analysis.paper.text import number
from analysis.results.findings.descent import Race
from analysis.results.study import Study

_SCALES = {"plain": "Plain target", "log": "Log target"}
_DASHES = {"raw_safe": "--", "two_scaled": "-.", "two_scaled_log": "-.", "raw": ":"}


def warmup(study: Study) -> list[Axes]:
    run, bowl = warm_up.run(), measure(*warm_up.load())
    loss = panel("Loss", "epoch", "loss J", legend_rows=1)
    loss.plot(run.losses, color=colour("warmup"), label=named(study, "warmup"))
    loss.axhline(float(bowl.loss(bottom(bowl))), color=INK, lw=0.8, ls=":", label="minimum")
    log_scale(loss, "y")
    legend_below(loss)

    path = panel("Path", "weight of x1", "intercept", legend_rows=1)
    _contours(path, bowl, (0, 2), reach=0.45)
    path.plot(*run.path[:, [0, 2]].T, color=colour("warmup"))
    path.plot(
        *run.path[::200, [0, 2]].T, "o", ms=3, color=colour("warmup"), label="every 200 epochs"
    )
    path.set(xlim=(-0.3, 5.3), ylim=(-0.4, 7))
    legend_below(path)
    return [loss, path]


def explosion(study: Study) -> list[Axes]:
    raw = study.experiments["raw"].trained
    rate = study.settings.learning_rate
    first = panel(f"Rate {number(rate)}", "epoch", "loss J", legend_rows=2)
    first.plot(
        raw.losses,
        "o" if len(raw.losses) < 40 else "-",
        color=colour("raw"),
        label=named(study, "raw"),
    )
    if raw.outcome == "diverged":
        growth = study.spectra["none"].growth(rate)
        epochs = np.arange(len(raw.losses))
        first.plot(raw.losses[0] * growth**epochs, color=INK, lw=0.8, label="predicted slope")
        first.locator_params(axis="x", integer=True)
    second = panel("Half the stability limit", "epoch", "loss J", legend_rows=2)
    safe = study.experiments["raw_safe"].trained.losses
    second.plot(safe, color=colour("raw_safe"), label=named(study, "raw_safe"))
    lowest = (study.experiments["exact"].train.rmse or 0) ** 2 / 2
    if lowest > 1e-12 * safe[0]:
        second.axhline(lowest, color=INK, lw=0.8, ls=":", label="minimum")
    for axes in (first, second):
        log_scale(axes, "y")
        legend_below(axes, columns=1)
    return [first, second]


def tipping(study: Study) -> list[Axes]:
    """The printed twin of the interactive figure."""
    plane = Plane.of(study)
    loss = panel("Loss", "epoch", "loss J", legend_rows=2)
    panels = []
    for share, like, dash in ((0.5, "scaled", "-"), (0.95, "raw_safe", "--"), (1.02, "raw", ":")):
        label, path = f"{share} × limit", plane.path(share, EPOCHS)
        axes = panel(label, *plane.labels, legend_rows=2 * (share > 1))
        _contours(axes, plane.bowl, (0, 1))
        axes.plot(*path[:, :2].T, ".-", ms=3.5, lw=0.7, color=colour(like))
        _frame(axes, np.vstack([plane.path(1, 1), bottom(plane.bowl)])[:, :2])
        panels.append(axes)
        losses = plane.bowl.loss(path)
        loss.plot(np.maximum(losses, 1e-12 * losses[0]), dash, color=colour(like), label=label)
    log_scale(loss, "y")
    legend_below(loss)
    return [*panels, loss]


def contours(study: Study) -> list[Axes]:
    before = Plane.of(study, narrowest=True)
    panels = []
    for title, plane, like in (
        ("Unscaled", before, "raw_safe"),
        ("Standardised", before.standardised(), "scaled"),
    ):
        axes = panel(title, *plane.labels)
        _contours(axes, plane.bowl, (0, 1))
        axes.plot(*plane.path(0.5, 20)[:, :2].T, ".-", ms=5, lw=1, color=colour(like))
        end = bottom(plane.bowl)[:2]
        reach = 0.9 * (np.abs(end).max() or 1.0)
        (x, y), aspect = end / 2, 2.44 / PLOT_HEIGHT  # equal units on both axes show the true shape
        axes.set(xlim=(x - aspect * reach, x + aspect * reach), ylim=(y - reach, y + reach))
        axes.set_aspect("equal")
        panels.append(axes)
    return panels


def race(study: Study) -> list[Axes]:
    runs = Race.of()
    loss = panel("Four step rules", "epoch", "loss above its minimum", legend_rows=2)
    way = panel("Their paths", "weight of x1", "intercept", legend_rows=2)
    _contours(way, runs.bowl, (0, 2), reach=0.45)
    for (name, path), hue, dash in zip(
        runs.paths.items(), hues(4), ("-", "--", ".-", ":"), strict=True
    ):
        loss.plot(
            np.maximum(runs.excess(name)[: runs.DRAWN + 1], 1e-9), dash, color=hue, label=name
        )
        way.plot(*path[: runs.DRAWN + 1, [0, 2]].T, dash, color=hue, lw=2.6 if dash == "-" else 1.1)
    loss.set_ylim(1e-8, 1e3)
    way.set(xlim=(-0.3, 7), ylim=(-0.4, 7))
    log_scale(loss, "y")
    legend_below(loss)
    return [loss, way]


def losses(study: Study) -> list[Axes]:
    runs = {one.id: study.experiments[one.id].trained for one in on_the_table()}
    panels = []
    for scale, title in _SCALES.items():
        if names := [name for name, run in runs.items() if run.scale == scale and len(run.losses)]:
            panels.append((title, names))
    rows = max(len(names) for _, names in panels)
    return [curves(study, title, names, rows) for title, names in panels]


def scaling_curves(study: Study) -> Axes:
    return curves(study, "Loss", ("raw_safe", "two_scaled", "scaled"), legend_rows=3)


def curves(study: Study, title: str, names: Iterable[str], legend_rows: int) -> Axes:
    axes = panel(title, "epoch + 1", "loss", legend_rows=legend_rows)
    runs = {name: study.experiments[name].trained.losses for name in names}
    start = max(losses[0] for losses in runs.values())
    for name, losses in runs.items():
        shown = np.maximum(losses, 1e-12 * start)  # below this, a loss is rounding error
        epochs, dash = np.arange(1, len(losses) + 1), _DASHES.get(name, "-")
        marker = "." * (len(losses) < 5)
        axes.plot(epochs, shown, dash + marker, color=colour(name), label=named(study, name))
    lowest = max(min(losses.min() for losses in runs.values()), 1e-12 * start)
    axes.set(xlim=(0.9, 1.2 * max(map(len, runs.values()))), ylim=(lowest / 1.5, 4 * start))
    log_scale(axes, "x")
    log_scale(axes, "y")
    legend_below(axes, columns=1)
    return axes


def _contours(axes: Axes, bowl: Bowl, plane: tuple[int, int], reach: float = 1.0) -> None:
    """The loss's ellipses over two parameters, with any others at their best."""
    shape, lowest = ellipse_axes(bowl, plane), bottom(bowl)
    angles = np.linspace(0, 2 * np.pi, 361)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(shape)] @ shape
    radius = reach * np.sqrt(2 * max(float(bowl.loss(0 * lowest) - bowl.loss(lowest)), 0))
    for share in (1, 0.7, 0.45, 0.25, 0.12, 0.05):
        axes.plot(*(lowest[list(plane)] + share * radius * ring).T, color=GREY, lw=0.5)
    axes.plot(*lowest[list(plane)], "+", color=INK, ms=8, zorder=5, label="bottom")


def _frame(axes: Axes, points: Array) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.4 * np.where(high > low, high - low, 1.0)
    (left, foot), (right, top) = low - margin, high + margin
    axes.set(xlim=(left, right), ylim=(foot, top))
