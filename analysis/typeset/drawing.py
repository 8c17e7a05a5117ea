"""Draw each figure once in a render, however many formats run its chunk."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.typeset import canvas

type Panels = Axes | Figure | Sequence[Axes | Figure] | None


class Gallery:
    """One document's figures.

    Each format runs the chunks in the same order. So a plot's name, and how many plots of that
    name came before it, identify a figure that an earlier format has drawn.
    """

    def __init__(self, folder: Path, document: str) -> None:
        self._folder, self._document = folder, document
        self._turns = Counter[str]()

    def draw(self, name: str, plot: Callable[[], Panels]) -> dict[str, float]:
        """The width of each of a plot's panels in inches, by the name of its file."""
        name = re.sub(r"\W", "", name)
        self._turns[name] += 1
        record = self._folder / f"{self._document}-{name}-{self._turns[name]}.json"
        if not record.exists():
            record.write_text(json.dumps(self._save(plot, self._free_stem(name))))
        return dict(json.loads(record.read_text()))

    def _free_stem(self, name: str) -> str:
        stems = (name if turn == 1 else f"{name}_{turn}" for turn in count(1))
        return next(stem for stem in stems if not (self._folder / f"{stem}-1.svg").exists())

    def _save(self, plot: Callable[[], Panels], stem: str) -> dict[str, float]:
        widths = {}
        with canvas.styled():
            panels = np.array(plot(), dtype=object).flat
            # Axes that share a figure share its file.
            figures = dict.fromkeys(panel.figure for panel in panels if panel is not None)
            for number, figure in enumerate(figures, 1):
                file = self._folder / f"{stem}-{number}.svg"
                widths[file.name] = float(figure.get_figwidth())
                canvas.save(figure, file)
                pyplot.close(figure)  # or pyplot would show a figure of its own a second time
        return widths
