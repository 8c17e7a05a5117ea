"""Fill in the passages of wording/, the only place where prose depends on the data."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from analysis.brief import tables as brief_tables
from analysis.documents.fonts import lacks_font
from analysis.documents.whole_study import WholeStudy
from analysis.models import intervals
from analysis.notes import WORDING, worded
from analysis.settings import BUNDLED_TABLE
from analysis.typeset import text

_SHARED = "phrases.md"  # its passages can be used in every other file


class Wording:
    """Each passage, as a method. Every value that it inserts goes through `quote`."""

    def __init__(
        self,
        study: WholeStudy,
        folder: Path = WORDING,
        quote: Callable[[str], str] = text.escape,
    ) -> None:
        self._study, self._folder, self._quote = study, folder, quote

    def __getattr__(self, name: str) -> Callable[..., text.Markdown]:
        if name.startswith("_"):
            raise AttributeError(name)
        for file in sorted(self._folder.glob("*.md")):
            if f"% macro {name}(" in file.read_text(encoding="utf-8"):
                passage = getattr(self._environment.get_template(file.name).module, name)
                return lambda *values, **named: text.Markdown(passage(*values, **named).strip())
        raise AttributeError(f"no file in {self._folder} has a passage called {name!r}")

    def _source(self, name: str) -> tuple[str, str, None]:
        """With its path, so that an error names the file and the line."""
        file = self._folder / name
        # A % line swallows the blank line after it, unless something stands there.
        return file.read_text(encoding="utf-8").replace("\n\n", "\n<!-- -->\n"), str(file), None

    @cached_property
    def _environment(self) -> jinja2.Environment:
        def quoted(value: object) -> Markup:
            return value.strip() if isinstance(value, Markup) else Markup(self._quote(str(value)))

        environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._source),
            line_statement_prefix="%",
            comment_start_string="<!--",
            comment_end_string="-->",
            undefined=jinja2.StrictUndefined,
            autoescape=True,  # marks a passage's output as Markup, so that it is not quoted twice
            finalize=quoted,
        )
        environment.filters |= _filters(self._study, self._folder)
        environment.globals |= _values(self._study)
        shared = vars(environment.get_template(_SHARED).module)
        environment.globals |= {name: member for name, member in shared.items() if name[0] != "_"}
        return environment


class Show:
    """Each filter, as a method for a document's own sentences: `show.amount(study.target.mean)`."""

    def __init__(self, study: WholeStudy, folder: Path = WORDING) -> None:
        self._filters = _filters(study, folder) | {"text": str}

    def __getattr__(self, name: str) -> Callable[..., text.Markdown]:
        if name.startswith("_") or name not in self._filters:
            raise AttributeError(f"there is no filter called {name!r}")
        return lambda *values: text.Markdown(text.escape(self._filters[name](*values)))


def _filters(study: WholeStudy, folder: Path) -> dict[str, Any]:
    """The ways in which a value can be written."""
    amount = partial(text.amount, unit=study.unit)

    def sheet_rows(rows: list[int], of_test: bool = False, most: int = 20) -> str:
        numbering = study.schema.test_numbering if of_test else study.schema.numbering
        numbers = text.listing([str(row) for row in numbering(np.array(rows))], most)
        return f"rows {numbers}" if len(rows) > 1 else f"row {numbers}"

    return {
        "number": text.number,
        "percent": text.percent,
        "signed_percent": lambda value: text.signed(text.percent(value, 1), round(value, 1)),
        "share": text.share,
        "listing": text.listing,
        "plural": text.plural,
        "amount": amount,
        "rough_amount": lambda value: amount(text.rough(value)),
        "group": partial(brief_tables.group, study=study),
        "names": lambda drivers: [
            brief_tables.driver_name(driver.column, study) for driver in drivers
        ],
        "cells": lambda reasons: [brief_tables.reason(reason, study) for reason in reasons],
        "sheet_rows": sheet_rows,
        "worded": lambda notes: [worded([note], folder) for note in notes],
        "reasons": lambda left_out: text.listing(
            [f"{why.values['count']:,} ({worded([why], folder)})" for why in left_out]
        ),
        "score": lambda scores, metric: (
            text.percent(scores.mape, 1) if metric == "mape" else amount(getattr(scores, metric))
        ),
    }


def _values(study: WholeStudy) -> dict[str, Any]:
    """What a passage can insert, or branch on."""
    return {
        "study": study,
        "found": study.findings,
        "schema": study.schema,
        "target": study.schema.target.name,
        "best": study.pricer.experiment,
        "rate": study.settings.learning_rate,
        "epochs": study.settings.epochs,
        "runs": {name: result.attempt for name, result in study.experiments.items()},
        "test": {name: result.test for name, result in study.experiments.items()},
        "lacks_font": partial(lacks_font, study),
        "intervals": intervals,
    }


def summary(study: WholeStudy) -> tuple[list[str], list[str]]:
    """Warnings and an opening, as lines: the paper's for the bundled table, or the brief's."""
    say = Wording(study, quote=text.printable)

    def lines(passage: text.Markdown) -> list[str]:
        return [
            " ".join(part.replace("**", "").split())
            for part in passage.text.split("\n\n")
            if part.strip()
        ]

    if study.settings.files().get("data") == BUNDLED_TABLE:
        return lines(say.warnings()), lines(say.findings())
    return lines(say.brief_warnings()), lines(say.answer())
