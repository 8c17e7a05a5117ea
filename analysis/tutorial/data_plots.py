"""Plots of the table, and of the log model's misses."""

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array, Mask
from analysis.features.encoding import Category
from analysis.tutorial.far import is_far
from analysis.tutorial.group import PLOTTED_ROWS
from analysis.tutorial.looks import colour, target_label
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.canvas import INK, hues, legend_below, panel, rows_panel
from analysis.typeset.text import number, plural

LEVEL_ROWS = 10  # the most levels that get a row of a panel each
HUES = 6  # the most levels that colours can tell apart
CROWDED = 300  # dots; more than this are drawn small and faint
_COMPARED = {
    "scaled": "plain",
    "log": "log",
    "grouped": "plain, own slopes",
    "log_grouped": "log, own slopes",
}


def leading_columns(study: TutorialStudy) -> tuple[list[str], Category | None]:
    """Of those that vary, the two numbers and the one category that drive the price most."""
    inputs = study.shown_train.inputs
    features = {feature.name: feature for feature in study.schema.features}
    numbers, categories = [], []
    for name in study.ranking:
        feature = features.get(name)
        if name in inputs.numbers and np.ptp(inputs.numbers[name].values):
            numbers.append(name)
        elif isinstance(feature, Category) and np.ptp(inputs.read(name, "level")):
            categories.append(feature)
    if numbers:  # then the category is shown by colour
        categories = [kind for kind in categories if inputs.read(kind.name, "level").max() < HUES]
    return numbers[:2], next(iter(categories), None)


def overview(study: TutorialStudy) -> list[Axes]:
    """The target against its leading numbers, coloured by its leading category."""
    numbers, category = leading_columns(study)
    train = study.shown_train.at_most(PLOTTED_ROWS)
    labels = category.labels if category else [""]
    codes = train.inputs.read(category.name, "level") if category else np.zeros(len(train), int)
    counts = np.bincount(codes)
    commonest = np.argsort(-counts, kind="stable")[: min(LEVEL_ROWS, np.count_nonzero(counts))]
    if not numbers:
        names = [labels[code] for code in commonest]
        far = is_far(train.y)
        title = _title(category.name if category else "Training rows", far)
        axes = rows_panel(title, names, target_label(study))
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(train))
        for row, code in enumerate(commonest):
            rows = (codes == code) & ~far
            _dots(axes, train.y[rows], row + jitter[rows], INK, len(train))
        return [axes]
    panels = []
    for name in numbers:
        x = train.inputs.numbers[name].values
        far = is_far(x) | is_far(train.y)
        axes = panel(_title("Training rows", far), name, target_label(study))
        for code, hue in zip(commonest, hues(len(commonest)), strict=True):
            rows = (codes == code) & ~far
            # The space keeps a label that starts with _ in the legend.
            _dots(axes, x[rows], train.y[rows], hue, len(train), f" {labels[code]}")
        if category:
            legend_below(axes, 3, category.name)
        panels.append(axes)
    return panels


def distribution(study: TutorialStudy) -> list[Axes]:
    import seaborn  # slow to load, and a render's second format reuses the first one's figures

    panels = []
    for log in (False, True) if study.target.has_log else (False,):
        values = np.log1p(study.target.sample) if log else study.target.sample
        axes = panel("Its log" if log else "The target", target_label(study, log=log), "% of rows")
        bins = min(40, len(values) // 5 + 4)
        # A density narrower than a bar would tower over it, and pass 100% of the rows.
        usual = values.std() * len(values) ** -0.2
        widening = max(1, np.ptp(values) / bins / 2 / (usual or 1))
        seaborn.histplot(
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


def mispriced(study: TutorialStudy) -> list[Axes]:
    """The log model's one factor for a group, and each model's error in and outside the group."""
    group = study.group
    if not (group and group.gains):
        return []
    quotes, (other_hue, group_hue) = group.quotes_without_factor, hues(2)
    far = is_far(quotes) | is_far(group.prices)
    why = panel(_title("Training rows", far), "quote from the other features", target_label(study))
    tested = "The other test rows" if group.leaves_rows_out else "Test rows"
    errors = rows_panel(tested, [_COMPARED[name] for name in group.rmse], "RMSE")
    sides = (
        (group.inside & ~far, group.factor, group_hue, "the group"),
        (~group.inside & ~far, 1.0, other_hue, "other rows"),
    )
    for side, (rows, factor, hue, label) in enumerate(sides):
        _dots(why, quotes[rows], group.prices[rows], hue, len(quotes))
        ends = np.array([quotes[rows].min(), quotes[rows].max()]) if rows.any() else np.zeros(0)
        line = f"{label}: × {number(factor)}"
        why.plot(ends, factor * (ends + 1) - 1, ("-", "--")[side], color=hue, label=line)
        sizes = [pair[side] for pair in group.rmse.values()]
        errors.barh(np.arange(len(sizes)) + 0.36 * side - 0.18, sizes, 0.34, color=hue, label=label)
    legend_below(why)
    legend_below(errors)
    return [why, errors]


def _title(rows: str, far: Mask) -> str:
    return f"{rows} ({plural(int(far.sum()), 'far dot')} off the plot)" if far.any() else rows


def _dots(axes: Axes, x: Array, y: Array, hue: str, among: int, label: str | None = None) -> None:
    import seaborn

    size, alpha = (5, 0.5) if among > CROWDED else (12, 0.75)
    look = {"s": size, "linewidth": 0, "alpha": alpha, "color": hue, "label": label}
    seaborn.scatterplot(x=x, y=y, **look, legend=False, rasterized=True, ax=axes)
