"""Plots of the table and of the models' errors."""

from itertools import groupby
from types import ModuleType

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.paper.canvas import INK, colour, log_scale, panel, target_label
from analysis.paper.descent_plots import scaling_curves
from analysis.paper.tables import BARS
from analysis.paper.text import shorten
from analysis.results.diagnostics import Residuals
from analysis.results.study import Study


def spreads(study: Study) -> list[Axes]:
    order = np.argsort(-study.bowl.spread, kind="stable")
    shown = order if len(order) <= BARS else np.append(order[: BARS // 2], order[-BARS // 2 :])
    axes = panel("Spread", "standard deviation", "", left=0.45, legend_rows=2)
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
        _seaborn().histplot(
            x=values,
            bins=min(40, len(values) // 5 + 4),
            stat="percent",
            kde=bool(np.ptp(values)),
            element="step",
            linewidth=0,
            alpha=0.45,
            color=colour("log" if log else "scaled"),
            ax=axes,
        )
        panels.append(axes)
    return panels


def residuals(study: Study) -> list[Axes]:
    """Three views of each model, with the models side by side."""
    views = (_against_fitted, _quantile_plot, _against_actual)
    return [view(study, name, own) for view in views for name, own in study.residuals.items()]


def shaped(study: Study) -> list[Axes]:
    groups = groupby(study.shaped_weights, lambda one: (one.columns, one.effect))
    effects = [key for key, _ in groups][:BARS]
    scale = "log units" if study.formula("shaped").transform.log else "target units"
    axes = panel("Largest effects", f"effect ({scale})", "", left=0.45)
    axes.barh(range(len(effects)), [size for _, size in effects], 0.6, color=colour("shaped"))
    names = (
        [shorten(name, 20 // len(names) - len(names) + 1) for name in names] for names, _ in effects
    )
    _name_rows(axes, [" × ".join(pair) for pair in names])
    axes.locator_params(axis="x", nbins=3)
    return [axes, _against_actual(study, "shaped", study.shaped_residuals)]


def _against_fitted(study: Study, name: str, own: Residuals) -> Axes:
    axes = panel(f"{name}: residuals", target_label(study, "fitted", log=name == "log"), "residual")
    _scatter(axes, own.fitted, own.residual, name)
    axes.axhline(0, color=INK, lw=0.8)
    return axes


def _quantile_plot(study: Study, name: str, own: Residuals) -> Axes:
    axes = panel(f"{name}: Q-Q", "normal quantile", "standardised residual")
    _scatter(axes, own.normal_quantiles, own.quantiles, name)
    axes.axline((0, 0), slope=1, color=INK, lw=0.8)
    return axes


def _against_actual(study: Study, name: str, own: Residuals) -> Axes:
    labels = target_label(study, "actual"), target_label(study, "predicted")
    axes = panel(f"{name}: predictions", *labels)
    _scatter(axes, own.actual, study.formula(name).transform.back(own.fitted), name)
    axes.axline((own.actual.mean(),) * 2, slope=1, color=INK, lw=0.8)
    return axes


def _scatter(axes: Axes, x: Array, y: Array, name: str) -> None:
    size, alpha = (5, 0.45) if len(x) > 300 else (12, 0.75)
    _seaborn().scatterplot(
        x=x, y=y, s=size, linewidth=0, alpha=alpha, color=colour(name), rasterized=True, ax=axes
    )


def _seaborn() -> ModuleType:
    import seaborn  # slow to load, and a render's second format reuses the first one's figures

    module: ModuleType = seaborn
    return module


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), [shorten(name, 21) for name in names], fontsize=7.5)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y", color="#e8e8e8", lw=0.6)
    axes.set_axisbelow(True)
