"""The loss curves of the study's own runs."""

import numpy as np
from matplotlib.axes import Axes

from analysis.models.experiments import on_the_table
from analysis.tutorial.looks import colour
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.canvas import legend_below, log_scale, panel
from analysis.typeset.text import number

ROUNDING = 1e-12  # of the first loss; a smaller one is only rounding error
FIRST_EPOCHS = 20  # enough to show which way a run is going
_SCALES = {"plain": "On the price", "log": "On its log"}
_DASHES = ("-", "--", "-.", ":")


def explosion(study: TutorialStudy) -> list[Axes]:
    run = study.findings.explosion
    mended = study.experiments["scaled"].attempt.losses[: FIRST_EPOCHS + 1]
    panels = []
    for title, losses, name in (
        (f"The table as it is, at rate {number(run.rate)}", run.losses, "raw"),
        ("After the cure", np.maximum(mended, ROUNDING * mended[0]), "scaled"),
    ):
        axes = panel(title, "steps taken", "loss")
        axes.plot(losses, "o-", ms=3, lw=1, color=colour(name))
        axes.locator_params(axis="x", integer=True)
        log_scale(axes, "y")
        panels.append(axes)
    return panels


def losses(study: TutorialStudy) -> list[Axes]:
    """Each run's epochs at a fixed rate."""
    runs = {one.id: study.experiments[one.id].attempt for one in on_the_table()}
    panels = []
    for scale, title in _SCALES.items():
        curves = {
            name: run.losses[: study.settings.epochs]
            for name, run in runs.items()
            if run.scale == scale and run.learning_rate and len(run.losses)
        }
        if not curves:
            continue
        axes = panel(title, "epoch + 1", "loss")
        start = max(own[0] for own in curves.values())
        top, foot = 4 * start, max(min(own.min() for own in curves.values()), ROUNDING * start)
        for at, (name, own) in enumerate(curves.items()):
            shown = own[: np.argmax(own > top) + 1] if own.max() > top else own
            axes.plot(
                np.arange(1, len(shown) + 1),
                np.clip(shown, foot, top),
                linestyle=_DASHES[at % len(_DASHES)],
                marker="^" if own.max() > top else "",
                markevery=[-1],
                markersize=max(10 - 2 * at, 3),  # so that one triangle cannot hide another
                fillstyle="none",
                color=colour(name),
                label=name,
            )
        axes.set(xlim=(0.9, 1.2 * max(map(len, curves.values()))), ylim=(foot / 1.5, 1.5 * top))
        log_scale(axes, "x")
        log_scale(axes, "y")
        legend_below(axes, 3)
        panels.append(axes)
    return panels
