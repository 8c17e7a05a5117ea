"""The bowl of the paper's three rows, which changes shape as their feature does."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from analysis.core.arrays import Array
from analysis.core.bowl import measure
from analysis.core.descent import iterate
from analysis.core.rules import fixed_rate
from analysis.core.spectrum import bottom, spectrum
from analysis.tutorial.ovals import FLAT, PATH, STEEP, draw_axes, draw_ovals
from analysis.typeset.canvas import GREY, INK, legend_below, panel
from analysis.typeset.text import number

X, Y = np.array([1.0, 2.0, 3.0]), np.array([3.0, 3.0, 9.0])
OFFSET = (-3.0, 1.0)  # from the bottom to the start, which on the raw feature is w = b = 0
RATE, EPOCHS = 0.3, 20  # near enough to the raw limit to zigzag, and few enough to count
REACH = 4.5  # from the bottom to the edge of the view
RINGS = (0.5, 1, 2, 3, 4, 6, 9, 14, 20, 30)  # the same losses at every setting
PRICES = (-4, 12)  # the view of the rows, with room for the intercept
CENTRING, RESCALING = -float(X.mean()), 1 / float(X.std())
STOPS = {
    "shift": [half / 2 for half in range(-8, 9)],
    "stretch": [0.1, 0.2, 0.3, 0.5, 0.75, 1, RESCALING, 1.5, 2, 3, 5, 10],
    "rate": [
        *(0.001, 0.003, 0.01, 0.02, 0.025, 0.03, 0.04, 0.1, 0.2),
        *(0.3, 0.35, 0.4, 0.5, 0.75, 1, 1.5, 1.9, 2, 2.1),
    ],
}


class Bowl:
    rate, epochs = RATE, EPOCHS

    @property
    def setup(self) -> dict[str, Any]:
        """What assets/scripts/bowl.js starts from."""
        first = {"shift": 0, "stretch": 1, "rate": RATE, "offset": OFFSET}
        cures = {"centre": {"shift": CENTRING}, "rescale": {"stretch": RESCALING}}
        return {
            "x": X.tolist(),
            "y": Y.tolist(),
            "epochs": EPOCHS,
            "reach": REACH,
            "rings": RINGS,
            "prices": PRICES,
            "stops": STOPS,
            "first": first,
            "buttons": cures | {"reset": first},
            "colours": {"steep": STEEP, "flat": FLAT, "path": PATH, "rings": GREY},
        }

    def still(self) -> list[Axes]:
        return [*_panels("Raw", X), *_panels("Standardised", (X + CENTRING) * RESCALING)]


def _panels(title: str, x: Array) -> tuple[Axes, Axes]:
    bowl = measure(x[:, None], Y)
    lowest, shape = bottom(bowl), spectrum(bowl)
    path = iterate(bowl.gradient, lowest + OFFSET, fixed_rate(RATE), EPOCHS)

    rows = panel(f"{title}: the rows and the line", "feature x", "price y", height=2.5)
    ends = np.array([-REACH, REACH])
    rows.axvline(0, color=GREY, lw=0.5)
    rows.plot(ends, np.polyval(path[0], ends), "--", color=GREY, label="at the start")
    rows.plot(ends, np.polyval(path[-1], ends), color=PATH, label=f"after {EPOCHS} epochs")
    rows.plot(x, Y, "o", ms=5, color=INK)
    rows.set(xlim=ends, ylim=PRICES)
    legend_below(rows)

    facts = f"κ = {number(round(shape.condition, 9))}, limit = {number(round(shape.limit, 9))}"
    above = panel(f"Its bowl: {facts}", "weight w", "intercept b", height=2.5)
    draw_ovals(above, bowl.H, lowest, RINGS)
    draw_axes(above, bowl.H, lowest)
    above.plot(*path.T, "o-", color=PATH, lw=0.8, ms=2.5, mfc=INK, mew=0)
    above.annotate("start", tuple(path[0]), (0, 5), "data", "offset points", ha="center")
    above.set(xlim=lowest[0] + 0.85 * ends, ylim=lowest[1] + 0.62 * ends, aspect="equal")
    legend_below(above)
    return rows, above
