"""Run Quarto, and tell it what only this run can know."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from analysis.documents.stage import Stage
from analysis.errors import InputError, RenderError
from analysis.files.ownership import PAGE_ROWS, RUNTIME
from analysis.files.project import config_files, is_site
from analysis.settings import Settings

_OUTPUT = Path("_output")
_ERROR_LETTERS = 3000  # the end of Quarto's log, which is enough for one traceback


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
    command = [find_quarto(), "render", *([f"{only}.qmd"] if only else [])]
    command += ["--log-level", "warning"]  # not --quiet, which hides Typst's errors
    if to != "all":
        command += ["--to", "typst" if to == "pdf" else to]
    # A kernel that waits for the next format is slower to start, and on Windows it stops its
    # folder from being removed.
    if to != "all" or sys.platform == "win32":
        command += ["--no-execute-daemon"]
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True)
    if done.returncode:
        log = done.stderr.decode("utf-8", errors="replace")
        cause = log.split("\nStack trace:")[0][-_ERROR_LETTERS:]
        raise RenderError(f"Quarto failed; earlier output is untouched.\n{cause}")


def documents_to_render() -> list[str]:
    """Their names, as Quarto tells a pre-render script."""
    return [Path(file).stem for file in os.environ["QUARTO_PROJECT_INPUT_FILES"].splitlines()]


def renders_every_document() -> bool:
    return os.environ.get("QUARTO_PROJECT_RENDER_ALL") == "1"


def documents_made() -> list[Path]:
    """Their files, as Quarto tells a post-render script."""
    return [Path(file) for file in os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()]


def output_folder(project: Path) -> Path:
    """Where the data files go: with the documents, unless those are a site for all to see."""
    chosen, usual = Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]), project / _OUTPUT
    if not is_site(project):
        return usual if writes_into(project) else chosen
    if usual.resolve().is_relative_to(chosen.resolve()):
        raise InputError(
            f"this site would upload {_OUTPUT}/, which gets your rows and the model; "
            "give it an output-dir of its own, such as _site"
        )
    return usual


def site_folder() -> Path:
    return Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"])


def writes_into(folder: Path) -> bool:
    """Whether Quarto has this folder as its `output-dir`."""
    return Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]).resolve() == folder.resolve()


def write_metadata(stage: Stage, settings: Settings) -> None:
    """The file that each document names under `metadata-files`."""
    project = stage.project
    metadata: dict[str, Any] = {
        "price-report": True
    }  # tells assets/filters/formats.lua that it is ours
    # What `quarto publish` uploads with the page. It passes over a file that is not there.
    metadata["resources"] = [RUNTIME, *[PAGE_ROWS] * settings.share_rows]
    if share := os.environ.get("QUARTO_SHARE_PATH"):
        # The `pdf` format would take LaTeX's template. Give it the one that `typst` has.
        template = Path(share, "formats", "typst", "pandoc", "quarto", "template.typ")
        metadata["format"] = {"pdf": {"template": str(template)}}
    # Quarto has no key for "render again when this file changes". A preview does that only for the
    # document, extensions, shortcodes and filters: not for `resources`, includes or _quarto.yml.
    # Of those, a notebook filter is the one that it never runs on a .qmd file.
    watched = [*config_files(project), *project.glob("wording/*.*"), *settings.files().values()]
    with suppress(ValueError):  # on Windows, a table on another drive has no relative path
        metadata["ipynb-filters"] = [os.path.relpath(file, project) for file in watched]
    stage.metadata.write_text(yaml.safe_dump(metadata), encoding="utf-8")


def forget_earlier_renders(project: Path) -> None:
    """A project-wide preview would reuse their results, even with `freeze: false`."""
    shutil.rmtree(project / ".quarto" / "_freeze", ignore_errors=True)
