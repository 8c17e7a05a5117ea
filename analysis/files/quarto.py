"""Run Quarto, and tell it what only this run can know."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from analysis.errors import RenderError
from analysis.files.project import config_files
from analysis.paper.stage import Stage
from analysis.settings import Settings


def find_quarto() -> str:
    quarto = shutil.which("quarto", path=os.pathsep.join(_search_path()))
    if quarto is None:
        raise RenderError(
            "Quarto is not installed, or its environment is not activated. Install it from "
            "https://quarto.org/docs/get-started/ or with `conda install -c conda-forge quarto`, "
            "or use --to none for the data files alone."
        )
    return quarto


def _search_path() -> list[str]:
    folders = os.get_exec_path()
    # pip's quarto-cli lands beside this Python. conda's does too, but needs activating.
    conda = Path(sys.prefix, "conda-meta").exists()
    return folders if conda else [*folders, str(Path(sys.executable).parent)]


def render(project: Path, to: str, only: str | None = None) -> None:
    """Make the documents of a project whose study is already staged, beside their sources."""
    # Not --quiet, which hides Typst's errors.
    files, options = [f"{only}.qmd"] if only else [], ["--log-level", "warning"]
    formats = [] if to == "all" else ["--to", to.replace("pdf", "typst")]
    command = [find_quarto(), "render", *files, *formats, *options]
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    done = subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        cause = done.stderr.split("\nStack trace:")[0][-3000:]
        raise RenderError(f"Quarto failed; earlier output is untouched.\n{cause}")


def documents_to_render() -> list[str]:
    """Their names, as Quarto tells a pre-render script."""
    return [Path(file).stem for file in os.environ["QUARTO_PROJECT_INPUT_FILES"].splitlines()]


def writes_into(folder: Path) -> bool:
    """Whether Quarto has this folder as its `output-dir`."""
    return Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]).resolve() == folder.resolve()


def write_metadata(stage: Stage, settings: Settings) -> None:
    """The file that each document names under `metadata-files`."""
    project, metadata = stage.project, dict[str, Any]()
    if share := os.environ.get("QUARTO_SHARE_PATH"):
        # The `pdf` format would take LaTeX's template. Give it the one that `typst` has.
        template = Path(share, "formats", "typst", "pandoc", "quarto", "template.typ")
        metadata["format"] = {"pdf": {"template": str(template)}}
    # A preview renders again when a notebook filter changes, and never runs one on a .qmd file.
    # No other key makes it watch the options, the wording and the table.
    watched = [*config_files(project), *project.glob("wording/*.md"), *settings.files().values()]
    with suppress(ValueError):  # on Windows, a table on another drive has no relative path
        metadata["ipynb-filters"] = [os.path.relpath(file, project) for file in watched]
    stage.metadata.write_text(yaml.safe_dump(metadata), encoding="utf-8")


def forget_earlier_renders(project: Path) -> None:
    """A project-wide preview would reuse their results, even with `freeze: false`."""
    shutil.rmtree(project / ".quarto" / "_freeze", ignore_errors=True)
