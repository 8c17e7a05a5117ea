"""Draw each figure once: in its chunk, or ahead of it by `python -m analysis.paper.drawing`."""

import re
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock
from matplotlib.axes import Axes

from analysis.paper import canvas
from analysis.paper.stage import Stage
from analysis.results.study import Study

Plot: TypeAlias = Callable[[Study], list[Axes]]


def draw(plot: Plot, study: Study, folder: Path) -> list[Path]:
    """The files of a plot's panels, which the other format or process may have drawn already."""
    name = plot.__name__
    with FileLock(folder / f"{name}.lock"):
        if not (folder / f"{name}-1.svg").exists():
            with canvas.styled():
                # The first is saved last, so that it stands for the whole set.
                for at, axes in reversed(list(enumerate(plot(study), 1))):
                    canvas.save(axes, folder / f"{name}-{at}.svg")
    return sorted(folder.glob(f"{name}-?.svg"))


def plots_in(document: Path) -> list[Plot]:
    """Those of this package that a document asks for."""
    found = re.findall(
        r"paper\.figure\(\s*(\w+_plots)\.(\w+)", document.read_text(encoding="utf-8")
    )
    return [getattr(import_module(f"analysis.paper.{module}"), name) for module, name in found]


if __name__ == "__main__":
    project = Path(sys.argv[1])
    staged, documents = Stage(project).open()
    for own in (plot for name in documents for plot in plots_in(project / f"{name}.qmd")):
        # Into the working folder: if a later render clears the stage, this ends with an error.
        draw(own, staged, Path())
