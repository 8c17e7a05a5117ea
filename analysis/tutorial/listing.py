"""Listings that come from the package or the study, and are not typed in the paper."""

import inspect
import shlex
from collections.abc import Callable
from typing import Any

from analysis.settings import BUNDLED_TABLE
from analysis.tutorial.study import TutorialStudy
from analysis.typeset.text import Markdown, printable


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


def show_and_run(names: dict[str, Any], *lines: str) -> None:
    """A listing that holds a value of the study's, and so cannot be written in the document."""
    from IPython.display import display

    display(code_block(*lines))  # type: ignore[no-untyped-call]
    exec("\n".join(lines), names)
