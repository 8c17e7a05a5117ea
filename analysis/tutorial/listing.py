"""A study's options, written as code that a reader can paste."""

import hashlib
import inspect
import shlex
from collections.abc import Callable
from typing import Any

from analysis.settings import BUNDLED_TABLE
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.text import Markdown, printable

FEATURES = "features.npz"
_LINE = 85  # characters that fit across the PDF


def code_block(*lines: str, kind: str = "python") -> Markdown:
    """Lines that can be copied exactly. Only a line of backticks could end the block."""
    return Markdown("\n".join([f"```{{.{kind} shortcodes=false}}", *lines, "```"]))


def source_of(function: Callable[..., object]) -> Markdown:
    """A function of the package as a listing: with its comments, but no types or docstring."""
    body = inspect.getsource(function).split('"""\n')[-1]
    return code_block(
        f"def {function.__name__}({', '.join(inspect.signature(function).parameters)}):",
        body.rstrip(),
    )


def _options(study: TutorialStudy) -> dict[str, Any]:
    """A path from the root of the disk is cut to its file's name, as it says who ran the study."""
    files = {
        name: file.name if file.is_absolute() else file.as_posix()
        for name, file in study.settings.files().items()
        if file != BUNDLED_TABLE
    }
    return files | {"target": study.schema.target.name} | study.settings.chosen()


def command(study: TutorialStudy) -> Markdown:
    options = _options(study)
    words = ["price-report", "render", *filter(None, [options.pop("data", None)])]
    for name, given in options.items():
        for value in given if isinstance(given, tuple) else [given]:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return code_block(printable(shlex.join(words)), kind="command")


def is_bundled(study: TutorialStudy) -> bool:
    """Whether every reader has this study's rows, since they come with the package."""
    bundled = hashlib.sha256(BUNDLED_TABLE.read_bytes()).hexdigest()
    return study.schema.source.sha256 == bundled and study.settings.test is None


def loading_code(study: TutorialStudy) -> Markdown:
    """A listing that gives `study.arrays()` in the output folder, wherever the table is."""
    imports = "import numpy as np", "import analysis", ""
    if not is_bundled(study):
        return code_block(*imports, f'data = analysis.load("{FEATURES}")')
    options = _options(study).items()
    arguments = [
        f"{name}={own!r}" for name, own in options if name not in ("data", "title", "unit")
    ]
    start = "data = analysis.load(analysis.Settings("
    whole = f"{start}{', '.join(arguments)}))"
    if len(whole) < _LINE:
        return code_block(*imports, whole)
    return code_block(*imports, start, *(f"    {one}," for one in arguments), "))")
