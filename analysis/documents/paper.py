"""What the chunks of a document call."""

import gc
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from analysis.brief.calculator.page import calculator_html
from analysis.documents.stage import ASSETS, FIGURES, Stage
from analysis.documents.whole_study import WholeStudy
from analysis.documents.wording import Show, Wording
from analysis.tutorial.play import Playable, live_html
from analysis.typeset.drawing import Gallery, Panels
from analysis.typeset.text import Markdown

_ABSENT = Markdown(
    "::: absent\n:::"
)  # assets/filters/paper.lua removes the caption or the passage too
_ROW_INCHES = 6.6  # two panels of the usual width fill a row of the page
# paper.lua puts the file that `live` names into a web page. In print, `calculator-only` is hidden.
_CALCULATOR = """\
:::: {{.content-visible when-format="html"}}
# Price an item {{#price-an-item .calculator-only}}

::: {{.play .calculator-only live="{live}"}}
{opening}
:::
::::"""


def _image(name: str, inches: float, alt: str) -> str:
    # Escape a quote or a last backslash, and leave alone what is escaped already.
    quoted = re.sub(r"(\\.)|([\"\\])", lambda found: found[1] or f"\\{found[2]}", alt)
    percent = min(100, int(100 * inches / _ROW_INCHES))
    return f'![]({(FIGURES / name).as_posix()}){{width={percent}% fig-alt="{quoted}"}}'


def _panels(widths: dict[str, float], alt: Iterable[object]) -> str:
    lines = (line for text in alt for line in str(text).splitlines() if line)
    images = (_image(*panel, next(lines, "A plot. See its caption.")) for panel in widths.items())
    # The zero-width space stops Pandoc from making a lone image a figure of its own.
    return f"::: panels\n{' '.join(images)}\u200b\n:::"


class Paper:
    def __init__(self, study: WholeStudy, project: Path, documents: list[str]) -> None:
        self.study, self._project, self._documents = study, project, documents
        self.wording = project / "wording"
        self.say, self.show = Wording(study, self.wording), Show(study, self.wording)
        self._gallery = Gallery(project / FIGURES, os.environ.get("QUARTO_DOCUMENT_FILE", ""))

    @classmethod
    def open(cls) -> Paper:
        """The study that was run for this render."""
        project = Path(os.environ.get("QUARTO_PROJECT_DIR", "."))
        # As HTML, a DataFrame in a chunk would make the page load scripts from the network.
        pd.set_option("display.notebook_repr_html", False)
        # Quarto collects garbage twice for each format. This spares it the libraries' objects.
        gc.freeze()
        study, documents = Stage(project).open()
        return cls(study, project, documents)

    def figure(self, plot: Callable[[WholeStudy], Panels], *alt: object) -> Markdown:
        """A plot's panels, side by side. Each line of `alt` describes one."""
        name = getattr(plot, "__name__", "figure")
        widths = self._gallery.draw(name, lambda: plot(self.study))
        return Markdown(_panels(widths, alt)) if widths else _ABSENT

    def play(self, figure: Playable, *alt: object) -> Markdown:
        """A figure to play with on a screen, and its still picture everywhere else."""
        widths = self._gallery.draw(f"{type(figure).__name__.lower()}_still", figure.still)
        # The frames are longer than the paper, and every format would parse them if they were
        # in its Markdown. So they wait in a file, which paper.lua puts into the web page.
        live = (FIGURES / next(iter(widths))).with_suffix(".html")
        if not (self._project / live).exists():
            page = live_html(figure, self._project / ASSETS)
            (self._project / live).write_text(page, encoding="utf-8")
        still = f":::: play-still\n{_panels(widths, alt)}\n::::"
        return Markdown(f'::::: {{.play live="{live.as_posix()}"}}\n{still}\n:::::')

    def calculator(self) -> Markdown:
        """A section with a form that prices an item. Only a web page has it."""
        live = FIGURES / "calculator.html"
        if not (self._project / live).exists():
            page = calculator_html(self.study, self._project / ASSETS)
            (self._project / live).write_text(page, encoding="utf-8")
        opening = self.say.calculator_opening()
        return Markdown(_CALCULATOR.format(live=live.as_posix(), opening=opening))

    def table(self, make: Callable[..., str | None], *more: object) -> Markdown:
        table = make(self.study, *more)
        return Markdown(table) if table else _ABSENT

    def only_if(self, finding: object) -> Markdown:
        """In an `::: optional` passage, which is left out whole unless the finding holds."""
        return Markdown("") if finding else _ABSENT

    def link(self, document: str, words: str) -> Markdown:
        """To the other document in the same format, if this render makes it."""
        if document not in self._documents:
            return Markdown("")
        spans = (
            f'[[{words}]({document}.{ending})]{{.content-visible when-format="{made}"}}'
            for made, ending in (("typst", "pdf"), ("html", "html"), ("docx", "docx"))
        )
        return Markdown("".join(spans))
