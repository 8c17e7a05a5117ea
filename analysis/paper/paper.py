"""What the chunks of a document call."""

import os
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from analysis.features.arrays import Arrays
from analysis.paper import canvas
from analysis.paper.explorer import explorer
from analysis.paper.listing import loading_code
from analysis.paper.notebook import readable
from analysis.paper.stage import FIGURES, Stage
from analysis.paper.text import Markdown
from analysis.paper.wording import Wording
from analysis.results.study import Study

Plot = Callable[[Study], list[Axes]]
_ABSENT = Markdown("::: absent\n:::")  # assets/paper.lua removes its caption too


class Paper:
    def __init__(self, study: Study, project: Path) -> None:
        self.study, self._project = study, project
        self.say = Wording(study, project / "wording")

    @classmethod
    def open(cls) -> "Paper":
        """The study that was run for this render."""
        project = Path(os.environ.get("QUARTO_PROJECT_DIR", "."))
        # As HTML, a DataFrame in a chunk would make the page load scripts from the network.
        pd.set_option("display.notebook_repr_html", False)
        return cls(readable(Stage(project).study()), project)

    def figure(self, plot: Plot, *alt: object) -> Markdown:
        """A plot's panels, side by side. Each line of `alt` describes one."""
        folder, name = self._project / FIGURES, plot.__name__
        if not (folder / f"{name}-1.svg").exists():  # the other format has drawn it already
            folder.mkdir(parents=True, exist_ok=True)
            with canvas.styled():
                for at, axes in enumerate(plot(self.study), 1):
                    canvas.save(canvas.make_room(axes), folder / f"{name}-{at}.svg")
        if not (folder / f"{name}-1.svg").exists():
            return _ABSENT
        lines = [line for text in alt for line in str(text).splitlines() if line]
        images = (
            f'![]({(FIGURES / file.name).as_posix()}){{fig-alt="{line}"}}'
            for file, line in zip(sorted(folder.glob(f"{name}-?.svg")), lines, strict=False)
        )
        return Markdown(f"::: panels\n{' '.join(images)}\u200b\n:::")

    def table(self, make: Callable[[Study], str | None]) -> Markdown:
        table = make(self.study)
        return Markdown(table) if table else _ABSENT

    def explorer(self) -> Markdown:
        return Markdown(explorer(self.study, self._project / "assets"))

    def loading_code(self) -> Markdown:
        """The listing that a reader runs to get `loaded()`, with this study's own options."""
        return Markdown(loading_code(self.study))

    def loaded(self) -> Arrays:
        return Arrays.of(self.study.sample)
