"""The loss curves of the study's own runs."""

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.models.experiments import Experiment, on_the_table
from analysis.tutorial.looks import colour
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.canvas import WIDE, label_ends, log_scale, panel
from analysis.typeset.text import number

ROUNDING = 1e-12  # of the first loss; a smaller one is only rounding error
HEADROOM = 4  # times the first loss; a run that passes this has plainly exploded
_SCALES = {"plain": "On the price", "log": "On its log"}
_DASHES = ("-", "--", "-.", ":")
# An experiment's own description can lean on the row above it in the table.
_PLAIN_WORDS = {
    "raw": "raw features",
    "raw_safe": "raw, at the safe rate",
    "two_scaled": "two standardised",
    "two_scaled_log": "two standardised",
    "scaled": "all standardised",
    "log": "all standardised",
    "grouped": "with a group's slopes",
    "log_grouped": "with a group's slopes",
}


def explosion(study: TutorialStudy) -> list[Axes]:
    run = study.findings.explosion
    cured = run.cured_losses(study.bowl)
    before = panel(f"The table as it is, at rate {number(run.rate)}", "steps taken", "loss")
    before.plot(run.losses, "o-", ms=3, lw=1, color=colour("raw"))
    after = panel(f"After the cure, at rate {number(run.cured_rate)}", "steps taken", "loss")
    after.plot(np.maximum(cured, ROUNDING * cured[0]), color=colour("scaled"))
    for axes in (before, after):
        axes.locator_params(axis="x", integer=True)
        log_scale(axes, "y")
    return [before, after]


def losses(study: TutorialStudy) -> list[Axes]:
    """Each run's epochs at a fixed rate."""
    panels = []
    for scale, title in _SCALES.items():
        curves = {
            experiment: run.losses[: study.settings.epochs]
            for experiment in on_the_table()
            if (run := study.experiments[experiment.id].attempt).scale == scale
            and run.learning_rate
            and len(run.losses)
        }
        if curves:
            panels.append(_loss_panel(title, curves))
    return panels


def _loss_panel(title: str, curves: dict[Experiment, Array]) -> Axes:
    axes, labels = panel(title, "epoch + 1", "loss", WIDE), {}
    start = max(curve[0] for curve in curves.values())
    top = HEADROOM * start
    foot = max(min(curve.min() for curve in curves.values()), ROUNDING * start)
    for at, (experiment, curve) in enumerate(curves.items()):
        explodes = curve.max() > top
        shown = curve[: np.argmax(curve > top) + 1] if explodes else curve
        (line,) = axes.plot(
            np.arange(1, len(shown) + 1),
            np.clip(shown, foot, top),
            linestyle=_DASHES[at % len(_DASHES)],
            color=colour(experiment.id),
            label=experiment.id,
        )
        words = _PLAIN_WORDS.get(experiment.id, experiment.description)
        labels[line] = f"{words}: explodes" if explodes else words
    axes.set(xlim=(0.9, 1.05 * max(map(len, curves.values()))), ylim=(foot / 1.5, 1.5 * top))
    log_scale(axes, "x")
    log_scale(axes, "y")
    label_ends(axes, labels)
    return axes
