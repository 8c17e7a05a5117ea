"""Descent on the study's whole raw model, at rates on both sides of its stability limit."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.core.descent import iterate
from analysis.core.rules import fixed_rate
from analysis.study.study import Study
from analysis.tutorial.play.scene import HEIGHT, WIDTH, Frame, Mark, Panel, Scene, draw, strokes
from analysis.typeset.canvas import GREY, hues
from analysis.typeset.text import number

EPOCHS = 20  # few enough to tell one swing from the next
# Rates as multiples of the limit. They are closer together near it, where 1% decides.
SHARES = (*(k / 10 for k in range(1, 10)), 0.95, 0.98, 0.99, 1.0, 1.01, 1.02, 1.05, 1.1, 1.2)
VIEW = (0.6, 0.9)  # half the view, in lengths of the path: a margin along it, and room to swing
LOSS_HEADROOM = 2.5  # times the first loss: a rise is plain, and a fall is not squashed flat
RINGS = np.arange(1, 5) / 4.5  # the contours' widths, as shares of the view, so the last fits in it
STABLE, UNSTABLE = hues(2)


class Limit:
    under, over = 0.9, 1.02  # the two shares of the limit that the still picture shows

    def __init__(self, study: Study) -> None:
        """With the steepest axis, and the other one along which descent sets off fastest."""
        self.bowl, self.limit = study.bowl, study.spectra["none"].limit
        curvatures, axes = np.linalg.eigh(study.bowl.H)
        pulls = study.bowl.g @ axes
        chosen = [int(np.argmax(np.abs(pulls[:-1]))), -1]
        self.curvatures = curvatures[chosen]  # a gentle one, then the largest
        # Their eigenvectors, as columns, pointing downhill from the start.
        self.axes = axes[:, chosen] * np.where(pulls[chosen] < 0, -1, 1)
        # Where the loss is lowest along the steepest axis.
        self._floor = float(self.bowl.g @ self.axes[:, 1] / self.curvatures[1])

    @staticmethod
    def factor(share: float) -> float:
        """What a step multiplies the distance by along the steepest axis: 1 - rate * lambda_max."""
        return 1 - 2 * share

    def path(self, share: float) -> Array:
        rule = fixed_rate(share * self.limit)
        return iterate(self.bowl.gradient, self.bowl.origin, rule, EPOCHS)

    @cached_property
    def scene(self) -> Scene:
        frames = [self._frame(stop, share) for stop, share in enumerate(SHARES)]
        return Scene("Learning rate", self._panels(), frames, SHARES.index(self.under))

    def still(self) -> list[Axes]:
        under, over = (self.scene.frames[SHARES.index(share)] for share in (self.under, self.over))
        layers = zip(self.scene.panels, over.marks, under.marks, strict=True)
        return [draw(panel, behind + in_front) for panel, behind, in_front in layers]

    def _panels(self) -> tuple[Panel, Panel]:
        """The view holds the path at the limit, with room for the swings to grow."""
        seen = self.path(1.0) @ self.axes
        centre = (seen.min(axis=0) + seen.max(axis=0)) / 2
        half = np.ptp(seen, axis=0) * VIEW
        half = np.where(half > 0, half, half.max() or 1)
        along, across = zip(centre - half, centre + half, strict=True)
        # At one scale, the swings would hide each other: descent hardly moves along the valley.
        stretch = (half[1] / HEIGHT) / (half[0] / WIDTH)
        along_label = f"along the valley (zoom × {number(stretch, 2)})"
        floor = Mark("dashed", np.array(along), np.full(2, self._floor), GREY, "valley floor")
        valley = [self._contours(np.linspace(*along, 200), float(half[1])), floor]
        highest = LOSS_HEADROOM * float(self.bowl.loss(self.bowl.origin))
        return (
            Panel("The path", along_label, "steepest axis", along, across, valley),
            Panel("The whole model's loss", "epoch", "loss J", (0, EPOCHS), (0, highest)),
        )

    def _marks(self, share: float) -> tuple[list[Mark], list[Mark]]:
        path = self.path(share)
        along, across = (path @ self.axes).T
        colour, label = STABLE if share < 1 else UNSTABLE, f"{number(share)} × limit"
        on_bowl = [Mark("thin", along, across, colour), Mark("dots", along, across, colour, label)]
        return on_bowl, [Mark("line", np.arange(EPOCHS + 1.0), self.bowl.loss(path), colour, label)]

    def _contours(self, along: Array, reach: float) -> Mark:
        """Curves of equal loss, found without dividing by a curvature that may be nearly zero."""
        gentle, steep = self.curvatures
        on_floor = gentle * along**2 / 2 - (self.bowl.g @ self.axes[:, 0]) * along
        widths = reach * RINGS[:, None]
        squares = widths**2 - 2 * (on_floor - on_floor.min()) / steep
        inside = squares >= 0
        # One point past each end lies on the floor, where the two halves of a ring meet.
        drawn = inside | np.pad(inside[:, 1:], ((0, 0), (0, 1)))
        drawn |= np.pad(inside[:, :-1], ((0, 0), (1, 0)))
        heights = np.where(drawn, np.sqrt(np.maximum(squares, 0)), np.nan)
        halves = self._floor + np.vstack([heights, -heights])
        return Mark("thin", strokes(np.broadcast_to(along, halves.shape)), strokes(halves), GREY)

    def _frame(self, stop: int, share: float) -> Frame:
        marks = self._marks(share)
        losses = marks[1][0].y
        setting = f"{number(share * self.limit)} ({number(share)} × the limit)"
        readout = (
            f"{self._verdict(share)} In {EPOCHS} epochs the loss goes "
            f"from {number(losses[0])} to {number(losses[-1])}."
        )
        return Frame(stop, setting, readout, marks)

    def _verdict(self, share: float) -> str:
        factor = self.factor(share)
        if factor > 0:
            return "Stable. Descent nears the floor of the valley without crossing it."
        if factor == 0:
            return "Stable. The first step lands on the floor of the valley."
        if factor == -1:
            return "On the limit. The swings neither shrink nor grow."
        state = "Stable" if factor > -1 else "Exploding"
        return f"{state}. Each swing is {number(round(-factor, 2))} times as wide as the last."
