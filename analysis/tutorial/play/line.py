"""One line through the point of means, its misses, and its loss."""

from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.features.sample import spread_over
from analysis.features.terms import is_switch
from analysis.study.study import Study
from analysis.tutorial.far import is_far
from analysis.tutorial.play.scene import Frame, Mark, Panel, Scene, draw, padded, strokes
from analysis.typeset.canvas import GREY, hues
from analysis.typeset.text import number, printable, with_unit

ROWS = 60  # few enough to see each miss
REACH = 12  # stops of the slider on each side of the best weight
START = -8  # far enough from the best weight for the line to look plainly wrong
ARRIVED = 1 / 16  # of a stop: a further step would be too small to see
LINE, MISS = hues(2)


class Line:
    """The model mean(y) + w (x - mean(x)), on a few training rows."""

    def __init__(self, study: Study) -> None:
        """With the feature most correlated with the target: a number, if the table has one."""
        bowl, terms, train = study.bowl, study.schema.terms, study.shown_train
        strength = np.abs(bowl.cross) / np.where(bowl.spread > 0, bowl.spread, np.inf)
        ranked = sorted(range(len(terms)), key=lambda j: (is_switch(terms[j]), -strength[j]))
        columns = ((j, train.design([terms[j]])[:][:, 0]) for j in ranked)
        chosen, x = next((j, x) for j, x in columns if np.ptp(x) > 0)
        near = np.flatnonzero(~is_far(x) & ~is_far(train.y))
        rows = near[spread_over(len(near), ROWS)]
        if np.ptp(x[rows]) == 0:  # a line needs two different values of x
            rows[0] = np.argmax(x != x[rows[0]])
        self.x, self.y = x[rows], train.y[rows]
        self.feature = printable(study.feature_names[chosen])
        self.target, self.unit = printable(study.schema.target.name), study.unit
        self.rate = float(0.5 / self.x.var())  # each step closes half the gap to the best weight
        self.best = float(-self.slope(0) / self.x.var())
        self.start = self._weight(START)

    def predict(self, w: float, x: Array) -> Array:
        return np.asarray(self.y.mean() + w * (x - self.x.mean()))

    def loss(self, w: float) -> float:
        residuals = self.predict(w, self.x) - self.y
        return float(np.mean(residuals**2) / 2)

    def slope(self, w: float) -> float:
        residuals = self.predict(w, self.x) - self.y
        return float(np.mean(residuals * (self.x - self.x.mean())))

    def step(self, w: float) -> float:
        return w - self.rate * self.slope(w)

    def after(self, steps: int) -> float:
        """The weight after so many steps from the start."""
        return self.step(self.after(steps - 1)) if steps else self.start

    @cached_property
    def scene(self) -> Scene:
        # A step halves the offset from the best weight, which can leave it between two stops.
        offsets = [float(stop) for stop in range(-REACH, REACH + 1)]
        for offset in offsets:
            if abs(offset) > ARRIVED and offset / 2 not in offsets:
                offsets.append(offset / 2)
        frames = [self._frame(offset, offsets) for offset in offsets]
        return Scene("Weight w", self._panels(), frames, REACH + START, "Take one step")

    def still(self) -> list[Axes]:
        start = self.scene.frames[self.scene.start]
        return list(map(draw, self.scene.panels, start.marks, strict=True))

    def _weight(self, offset: float) -> float:
        """So many stops from the best weight. The start is one spread of y per spread of x away."""
        return self.best + offset / abs(START) * float((self.y.std() or 1) / self.x.std())

    def _panels(self) -> tuple[Panel, Panel]:
        weights = np.array([self._weight(at) for at in np.linspace(-REACH, REACH, 49)])
        losses = np.array([self.loss(w) for w in weights])
        heights = np.array([self.y, *(self.predict(w, self.x) for w in (self.start, self.best))])
        target = with_unit(self.target, self.unit)
        rows = Mark("dots", self.x, self.y, label="row")
        across, up = padded(self.x), padded(heights)
        from_zero = padded(np.append(losses, 0))
        parabola = Mark("line", weights, losses, GREY, "every line")
        return (
            Panel("The line and its misses", self.feature, target, across, up, [rows]),
            Panel("Its loss", "weight w", "loss J", padded(weights), from_zero, [parabola]),
        )

    def _frame(self, offset: float, offsets: list[float]) -> Frame:
        w, ends = self._weight(offset), np.array(padded(self.x))
        misses = np.column_stack([self.y, self.predict(w, self.x)])
        on_rows = [
            Mark("thin", strokes(np.column_stack([self.x, self.x])), strokes(misses), MISS, "miss"),
            Mark("line", ends, self.predict(w, ends), LINE),
        ]
        on_loss = [Mark("point", np.array([w]), np.array([self.loss(w)]), LINE, "this line")]
        after_step = offsets.index(offset / 2) if abs(offset) > ARRIVED else None
        stop = REACH + round(offset)
        return Frame(stop, number(w), self._readout(offset), (on_rows, on_loss), after_step)

    def _readout(self, offset: float) -> str:
        w = self._weight(offset)
        loss = f"The loss is {number(self.loss(w))}"
        if offset == 0:
            return f"{loss}, and its slope is 0. This is the best line, so descent stays here."
        if abs(offset) <= ARRIVED:
            return f"{loss}. Descent has all but reached the best weight, {number(self.best)}."
        return f"{loss}, and its slope is {number(self.slope(w))}."
