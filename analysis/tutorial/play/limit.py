"""Descent on the study's whole raw model, at rates on both sides of its stability limit."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from analysis.core.descent import iterate
from analysis.core.rules import fixed_rate
from analysis.study.study import Study
from analysis.tutorial.play.scene import Frame, Mark, Panel, Scene, draw
from analysis.typeset.canvas import WIDE, hues
from analysis.typeset.text import number

EPOCHS = 20  # few enough to tell one from the next
# Rates as multiples of the limit. They are closer together near it, where 1% decides.
SHARES = (*(k / 10 for k in range(1, 10)), 0.95, 0.98, 0.99, 1.0, 1.01, 1.02, 1.05, 1.1, 1.2)
LOSS_HEADROOM = 2.5  # times the first loss: a rise is plain, and a fall is not squashed flat
STABLE, UNSTABLE = hues(2)


class Limit:
    under, over = 0.9, 1.02  # the two shares of the limit that the still picture shows

    def __init__(self, study: Study) -> None:
        self.bowl, self.limit = study.bowl, study.spectra["none"].limit

    @cached_property
    def scene(self) -> Scene:
        highest = LOSS_HEADROOM * float(self.bowl.loss(self.bowl.origin))
        panel = Panel("The whole model's loss", "epoch", "loss J", (0, EPOCHS), (0, highest))
        frames = [self._frame(stop, share) for stop, share in enumerate(SHARES)]
        return Scene("Learning rate", (panel,), frames, SHARES.index(self.under))

    def still(self) -> list[Axes]:
        under, over = (self.scene.frames[SHARES.index(share)] for share in (self.under, self.over))
        return [draw(self.scene.panels[0], under.marks[0] + over.marks[0], WIDE)]

    def _frame(self, stop: int, share: float) -> Frame:
        rate, of_limit = share * self.limit, f"{number(share)} × the limit"
        path = iterate(self.bowl.gradient, self.bowl.origin, fixed_rate(rate), EPOCHS)
        epochs, losses = np.arange(EPOCHS + 1.0), self.bowl.loss(path)
        if share < 1:
            curve = Mark("line", epochs, losses, STABLE, of_limit)
        else:
            curve = Mark("dashed", epochs, losses, UNSTABLE, of_limit)
        state = "Stable" if share < 1 else "On the limit" if share == 1 else "Unstable"
        readout = (
            f"{state}. In {EPOCHS} epochs the loss goes "
            f"from {number(losses[0])} to {number(losses[-1])}."
        )
        return Frame(stop, f"{number(rate)} ({of_limit})", readout, ([curve],))
