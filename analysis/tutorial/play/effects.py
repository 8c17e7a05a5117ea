"""A made-up table that slides from effects that add to effects that multiply."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.core.fitting import fit
from analysis.tutorial.looks import colour
from analysis.tutorial.play.scene import Frame, Mark, Panel, Scene, draw, padded, strokes
from analysis.typeset.canvas import GREY
from analysis.typeset.text import number, share

ROWS = 50  # enough to show each curve, and few enough to see each row
STOPS = 21  # one for every 5%
SIZES = np.linspace(0, 10, 21)  # where the fitted curves are drawn


class Fits:
    """Both models, on one version of the table."""

    def __init__(self, mix: float) -> None:
        self.mix = mix  # 0 if the effects add, 1 if they multiply
        size, group = np.linspace(0, 10, ROWS), np.arange(ROWS) % 2
        noise = np.random.default_rng(0).normal(size=ROWS)
        added = 30 + 12 * size + 80 * group + 4 * noise
        multiplied = 25 * 1.18**size * 2.2**group * 1.04**noise
        X, y = np.column_stack([size, group]), (1 - mix) * added + mix * multiplied
        self.X, self.y = X, y
        self._on_price, self._on_log = fit(X, y), fit(X, np.log1p(y))
        self.plain_rmse = float(np.sqrt(np.mean((self.plain(X) - y) ** 2)))
        self.log_rmse = float(np.sqrt(np.mean((self.log(X) - y) ** 2)))
        self.log_wins = self.log_rmse < self.plain_rmse

    def plain(self, X: Array) -> Array:
        return self._on_price.predict(X)

    def log(self, X: Array) -> Array:
        return np.asarray(np.expm1(self._on_log.predict(X)))


class Effects:
    def __init__(self) -> None:
        self.versions = [Fits(stop / (STOPS - 1)) for stop in range(STOPS)]
        self.adding, self.multiplying = self.versions[0], self.versions[-1]
        self.turning_point = next(fits.mix for fits in self.versions if fits.log_wins)
        # The log fit's largest residual where the effects add.
        self.overshoot = float(np.max(self.adding.log(self.adding.X) - self.adding.y))

    @cached_property
    def scene(self) -> Scene:
        frames = [_frame(stop, fits) for stop, fits in enumerate(self.versions)]
        prices, residuals = (
            np.concatenate([mark.y for frame in frames for mark in frame.marks[side]])
            for side in (0, 1)
        )
        sizes = padded(SIZES)
        zero = Mark("thin", np.array(sizes), np.zeros(2), GREY)
        panels = (
            Panel("Both fits", "size", "price", sizes, padded(prices[np.isfinite(prices)])),
            Panel("Their errors", "size", "fit − price", sizes, padded(residuals), [zero]),
        )
        return Scene("From adding to multiplying", panels, frames, start=0)

    def still(self) -> list[Axes]:
        prices, frames = self.scene.panels[0], self.scene.frames
        ends = {"Effects add": frames[0], "Effects multiply": frames[-1]}
        return [draw(replace(prices, title=title), end.marks[0]) for title, end in ends.items()]


def _frame(stop: int, fits: Fits) -> Frame:
    size, member = fits.X[:, 0], fits.X[:, 1] == 1
    grids = [np.column_stack([SIZES, np.full_like(SIZES, group)]) for group in (0, 1)]
    across = strokes([SIZES, SIZES])
    on_prices = [
        Mark("dots", size[member], fits.y[member], label="in the group"),
        Mark("rings", size[~member], fits.y[~member], label="outside it"),
        Mark("line", across, strokes([*map(fits.plain, grids)]), colour("scaled"), "plain fit"),
        Mark("dashed", across, strokes([*map(fits.log, grids)]), colour("log"), "log fit"),
    ]
    on_residuals = []
    for model, curve in zip((fits.plain, fits.log), on_prices[2:], strict=True):
        residuals = model(fits.X) - fits.y
        on_residuals += [
            Mark("dots", size[member], residuals[member], curve.colour, curve.label),
            Mark("rings", size[~member], residuals[~member], curve.colour),
        ]
    winner, loser = ("log", "plain") if fits.log_wins else ("plain", "log")
    lower, higher = sorted([fits.plain_rmse, fits.log_rmse])
    readout = (
        f"The {winner} fit wins. Its RMSE is {number(lower)}, "
        f"against {number(higher)} for the {loser} fit."
    )
    ends = {0.0: " (effects add)", 1.0: " (effects multiply)"}
    return Frame(stop, share(fits.mix) + ends.get(fits.mix, ""), readout, (on_prices, on_residuals))
