"""A study's options, written as code that a reader can paste."""

import shlex
from typing import Any

from analysis.paper.text import code_block, printable
from analysis.results.study import Study, shown_rows
from analysis.settings import BUNDLED_TABLE


def _options(study: Study) -> dict[str, Any]:
    """A path from the root of the disk is cut to its file's name, as it says who ran the study."""
    files = {
        name: file.name if file.is_absolute() else file.as_posix()
        for name, file in study.settings.files().items()
        if file != BUNDLED_TABLE
    }
    return files | {"target": study.schema.target.name} | study.settings.chosen()


def command(study: Study) -> str:
    options = _options(study)
    words = ["price-report", "render", *filter(None, [options.pop("data", None)])]
    for name, given in options.items():
        for value in given if isinstance(given, tuple) else [given]:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return code_block([printable(shlex.join(words))], "command")


def loading_code(study: Study) -> str:
    options = {name: own for name, own in _options(study).items() if name not in ("title", "unit")}
    arguments = [f"{name}={own!r}" for name, own in options.items()]
    whole = f"settings = analysis.Settings({', '.join(arguments)})"
    spread = ["settings = analysis.Settings(", *(f"    {one}," for one in arguments), ")"]
    rows = shown_rows(len(study.schema.terms))
    sample = f", rows={rows}" if max(study.train_rows, study.test_rows) > rows else ""
    lines = ["import numpy as np", "import analysis", "", *([whole] if len(whole) < 85 else spread)]
    return code_block([*lines, f"data = analysis.load(settings{sample})"], "python")
