"""A document's text and plots, quickly and without Quarto."""

import ast
import re

from helpers import ROOT

from analysis.documents.wording import Show, Wording
from analysis.tutorial import bowl_plots, play
from analysis.typeset import canvas

ABSENT = "(absent)"
BOWL_PLOTS = (
    bowl_plots.warmup,
    bowl_plots.three_rates,
    bowl_plots.axes_of_a_bowl,
    bowl_plots.race,
)


class Reader:
    """Stands in for the `paper` of a document's chunks."""

    def __init__(self, study, with_tables=True, with_plots=False):
        self.study, self.say, self.panels = study, Wording(study), []
        self.show = Show(study)
        self.with_tables, self.with_plots = with_tables, with_plots
        self.wording = ROOT / "wording"

    def figure(self, plot, *alt):
        # The made-up bowls are the same for every study, and test_drawing.py looks at them.
        if not self.with_plots or plot in BOWL_PLOTS:
            return ""
        with canvas.styled():
            panels = plot(self.study)
        self.panels += panels
        return "" if panels else ABSENT

    def play(self, figure, *alt):
        return "" if isinstance(figure, play.Bowl) else self.figure(lambda study: figure.still())

    def only_if(self, finding):
        return "" if finding else ABSENT

    def table(self, make, *arguments):
        table = make(self.study, *arguments)
        return table * self.with_tables if table else ABSENT

    def calculator(self):
        return ""

    def link(self, *words):
        return ""

    def read(self, document):
        names = {"paper": self}

        def run(found):
            code = found[1] or found[2]
            if code.startswith(("#| echo: true", "listing.show_and_run")):
                return ""
            *steps, last = ast.parse(code.replace("Paper.open()", "paper")).body
            is_value = isinstance(last, ast.Expr)
            exec(ast.unparse(ast.Module(steps if is_value else [*steps, last], [])), names)
            return str(eval(ast.unparse(last), names)) if is_value else ""

        source = (ROOT / document).read_text(encoding="utf-8")
        text = re.sub(r"```{python}\n(.*?)```|`{python} (.*?)`", run, source, flags=re.S)
        text = re.sub(rf":::: optional\n{re.escape(ABSENT)}.*?\n::::\n", "", text, flags=re.S)
        text = re.sub(rf"::: {{#\S+}}\n{re.escape(ABSENT)}.*?:::", "", text, flags=re.S)
        return " ".join(text.replace("\\", "").replace("\u2060", "").split())


def prose(study, document="report.qmd", with_tables=True):
    return Reader(study, with_tables).read(document)


def about_the_table(text):
    """Less the last exercise, which is set on the bundled table whatever the paper is about."""
    return re.sub(r"\*\*Find the missing feature.*?::: :::", "", text)
