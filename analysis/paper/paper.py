"""What the chunks of a document call."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from analysis.features.arrays import Arrays
from analysis.paper import play
from analysis.paper.drawing import Gallery, Plot
from analysis.paper.listing import loading_code
from analysis.paper.notebook import readable
from analysis.paper.stage import FIGURES, Stage
from analysis.paper.text import Markdown
from analysis.paper.wording import Wording
from analysis.results.study import Study

_ABSENT = Markdown("::: absent\n:::")  # assets/paper.lua removes its caption too
_ROW_INCHES = 6.6  # two panels of the usual width fill a row of the page


def _image(name: str, inches: float, alt: str) -> str:
    # Escape a quote or a last backslash, and leave alone what is escaped already.
    quoted = re.sub(r"(\\.)|([\"\\])", lambda found: found[1] or f"\\{found[2]}", alt)
    percent = min(100, int(100 * inches / _ROW_INCHES))
    return f'![]({(FIGURES / name).as_posix()}){{width={percent}% fig-alt="{quoted}"}}'


class Paper:
    def __init__(self, study: Study, project: Path, documents: list[str]) -> None:
        self.study, self._project, self._documents = study, project, documents
        self.wording = project / "wording"
        self.say = Wording(study, self.wording)
        self._gallery = Gallery(project / FIGURES, os.environ.get("QUARTO_DOCUMENT_FILE", ""))

    @classmethod
    def open(cls) -> "Paper":
        """The study that was run for this render."""
        project = Path(os.environ.get("QUARTO_PROJECT_DIR", "."))
        # As HTML, a DataFrame in a chunk would make the page load scripts from the network.
        pd.set_option("display.notebook_repr_html", False)
        study, documents = Stage(project).open()
        return cls(readable(study), project, documents)

    def figure(self, plot: Plot, *alt: object) -> Markdown:
        """A plot's panels, side by side. Each line of `alt` describes one."""
        widths = self._gallery.draw(plot, self.study)
        if not widths:
            return _ABSENT
        lines = (line for text in alt for line in str(text).splitlines() if line)
        images = (
            _image(*panel, next(lines, "A plot. See its caption.")) for panel in widths.items()
        )
        # The zero-width space stops Pandoc from making a lone image a figure of its own.
        return Markdown(f"::: panels\n{' '.join(images)}\u200b\n:::")

    def play(self, name: str, *alt: object) -> Markdown:
        """A figure to play with on a screen, and its still picture everywhere else."""
        scene = play.FACTS[name].of(self.study).scene()
        return play.playable(scene, self.figure(play.STILLS[name], *alt), self._project / "assets")

    def table(self, make: Callable[..., str | None], *more: object) -> Markdown:
        table = make(self.study, *more)
        return Markdown(table) if table else _ABSENT

    def link(self, document: str, words: str) -> Markdown:
        """To the other document in the same format, if this render makes it."""
        if document not in self._documents:
            return Markdown("")
        spans = (
            f'[[{words}]({document}.{ending})]{{.content-visible when-format="{made}"}}'
            for made, ending in (("typst", "pdf"), ("html", "html"), ("docx", "docx"))
        )
        return Markdown("".join(spans))

    def loading_code(self) -> Markdown:
        """The listing that a reader runs to get `loaded()`, with this study's own options."""
        return Markdown(loading_code(self.study))

    def loaded(self) -> Arrays:
        return self.study.arrays()
