"""Plots of the table and of the models' errors."""

from itertools import groupby
from types import ModuleType

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from analysis.core.arrays import Array
from analysis.features.encoding import Category
from analysis.features.sample import Sample
from analysis.paper.canvas import (
    INK,
    colour,
    hues,
    legend_below,
    log_scale,
    named,
    panel,
    target_label,
)
from analysis.paper.descent_plots import curves, scaling_curves
from analysis.paper.tables import BARS
from analysis.paper.text import shorten
from analysis.results.diagnostics import PLOTTED_ROWS, Residuals
from analysis.results.findings.table import TableFindings
from analysis.results.study import Study


def overview(study: Study) -> list[Axes]:
    """The target against its leading numbers, coloured by its leading category."""
    found, train = TableFindings.of(study), study.sample.train.at_most(PLOTTED_ROWS)
    groups, order = _groups(study, found.category, train)
    if not found.numbers:
        axes = panel("Training rows", target_label(study), "", left=0.45)
        rows = [order.index(group) for group in groups]
        _dots(axes, train.y, rows + np.random.default_rng(0).uniform(-0.25, 0.25, len(train)))
        _name_rows(axes, order)
        return [axes]
    panels = []
    for name in found.numbers:
        legend_rows = (len(order) + 1) // 2
        axes = panel("Training rows", name, target_label(study), legend_rows=legend_rows)
        for group, hue in zip(order, hues(len(order)), strict=True):
            own = groups == group
            label = shorten(f"{shorten(found.category or '', 10)} = {group}", 22)
            _dots(axes, train.inputs[name][own], train.y[own], hue, len(train), f" {label}")
        if order:
            legend_below(axes)
        else:
            _dots(axes, train.inputs[name], train.y)
        panels.append(axes)
    return panels


def _groups(study: Study, name: str | None, train: Sample) -> tuple[NDArray[np.str_], list[str]]:
    """Each row's level, with all but the five commonest together; and those levels in order."""
    feature = next((one for one in study.schema.features if one.name == name), None)
    if not isinstance(feature, Category):
        return np.full(len(train), ""), []
    codes = train.inputs[feature.name]
    common = np.argsort(-np.bincount(codes), kind="stable")[:5]
    labels = [label if at in common else "(the rest)" for at, label in enumerate(feature.labels)]
    groups = np.array(labels)[codes]
    return groups, [
        one for one in dict.fromkeys([*(labels[at] for at in common), *labels]) if one in groups
    ]


def log_link(study: Study) -> list[Axes]:
    if not len(study.experiments["log_link"].trained.losses):
        return []
    axes = panel(
        "Bias", "fifth of the predictions, lowest first", "predicted / actual", legend_rows=3
    )
    axes.axhline(1, color=INK, lw=0.8)
    for (name, ratios), mark in zip(study.band_ratios.items(), "os^", strict=False):
        fifths = np.arange(1, len(ratios) + 1)
        axes.plot(fifths, ratios, f"{mark}-", ms=4, color=colour(name), label=named(study, name))
    axes.set_xticks(range(1, 6))
    legend_below(axes, columns=1)
    runs = [name for name, own in study.experiments.items() if own.trained.scale == "poisson"]
    loss = curves(study, "Poisson loss, less a perfect fit's", runs, legend_rows=3)
    return [axes, loss]


def spreads(study: Study) -> list[Axes]:
    order = np.argsort(-study.bowl.spread, kind="stable")
    shown = order if len(order) <= BARS else np.append(order[: BARS // 2], order[-BARS // 2 :])
    axes = panel("Spread", "standard deviation", "", left=0.45, legend_rows=3)
    spread = study.bowl.spread[shown]
    axes.plot(spread, range(len(shown)), "o", color=INK, ms=4)
    _name_rows(axes, [study.feature_names[j] for j in shown])
    axes.set_xlim(
        10 ** np.floor(np.log10(spread.min() / 1.5)), max(spread.max() * 2, spread.min() * 101)
    )
    log_scale(axes, "x")
    axes.locator_params(axis="x", numticks=4)
    return [axes, scaling_curves(study)]


def distribution(study: Study) -> list[Axes]:
    panels = []
    for log in (False, True)[: 1 + (study.target.log_skew is not None)]:
        values = np.log1p(study.target.sample) if log else study.target.sample
        axes = panel("Its log" if log else "The target", target_label(study, log=log), "% of rows")
        bins = min(40, len(values) // 5 + 4)
        # A density narrower than a bar would tower over it, and pass 100% of the rows.
        usual = values.std() * len(values) ** -0.2
        widening = max(1, np.ptp(values) / bins / 2 / (usual or 1))
        _seaborn().histplot(
            x=values,
            bins=bins,
            stat="percent",
            kde=bool(np.ptp(values)),
            kde_kws={"bw_adjust": widening},
            element="step",
            linewidth=0,
            alpha=0.45,
            color=colour("log" if log else "scaled"),
            ax=axes,
        )
        panels.append(axes)
    return panels


def residuals(study: Study) -> list[Axes]:
    """Two views of each model, with the models side by side."""
    views = (_against_fitted, _quantile_plot)
    return [view(study, name, own) for view in views for name, own in study.residuals.items()]


def shaped(study: Study) -> list[Axes]:
    groups = groupby(study.shaped_weights, lambda one: (one.columns, one.effect))
    effects = [key for key, _ in groups][:BARS]
    scale = "log units" if study.formula("shaped").multiplies else "target units"
    axes = panel("Largest effects", f"effect ({scale})", "", left=0.45)
    axes.barh(range(len(effects)), [size for _, size in effects], 0.6, color=colour("shaped"))
    names = (
        [shorten(name, 20 // len(names) - len(names) + 1) for name in names] for names, _ in effects
    )
    _name_rows(axes, [" × ".join(pair) for pair in names])
    axes.locator_params(axis="x", nbins=3)
    return [axes, _against_actual(study, "shaped", study.shaped_residuals)]


def _against_fitted(study: Study, name: str, own: Residuals) -> Axes:
    axes = panel(
        f"{named(study, name)}: residuals",
        target_label(study, "fitted", log=name == "log"),
        "residual",
    )
    _scatter(axes, own.fitted, own.residual, name)
    axes.axhline(0, color=INK, lw=0.8)
    return axes


def _quantile_plot(study: Study, name: str, own: Residuals) -> Axes:
    axes = panel(f"{named(study, name)}: Q-Q", "normal quantile", "standardised residual")
    _scatter(axes, own.normal_quantiles, own.quantiles, name)
    axes.axline((0, 0), slope=1, color=INK, lw=0.8)
    return axes


def _against_actual(study: Study, name: str, own: Residuals) -> Axes:
    labels = target_label(study, "actual"), target_label(study, "predicted")
    axes = panel(named(study, name), *labels)
    _scatter(axes, own.actual, own.fitted, name)
    axes.axline((own.actual.mean(),) * 2, slope=1, color=INK, lw=0.8)
    return axes


def _scatter(axes: Axes, x: Array, y: Array, name: str) -> None:
    _dots(axes, x, y, colour(name))


def _dots(
    axes: Axes, x: Array, y: Array, hue: str = INK, among: int = 0, label: str | None = None
) -> None:
    size, alpha = (5, 0.5) if max(len(x), among) > 300 else (12, 0.75)
    look = {"s": size, "linewidth": 0, "alpha": alpha, "color": hue, "label": label}
    _seaborn().scatterplot(x=x, y=y, **look, legend=False, rasterized=True, ax=axes)


def _seaborn() -> ModuleType:
    import seaborn  # slow to load, and a render's second format reuses the first one's figures

    module: ModuleType = seaborn
    return module


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), [shorten(name, 21) for name in names], fontsize=7.5)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y", color="#e8e8e8", lw=0.6)
    axes.set_axisbelow(True)
