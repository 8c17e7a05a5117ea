"""Move a finished render into place: all of it, or none of it."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
from filelock import FileLock

from analysis.files.ownership import (
    DATA_FILES,
    DOCUMENTS,
    NOTEBOOK,
    PREVIOUS,
    RECORD,
    ROWS,
    digest,
    our_files,
    refuse_foreign,
)
from analysis.paper.stage import Stage, is_our_figure

_OTHER_FORMATS = re.compile(rb'<div class="quarto-alternate-formats">.*?</div>', re.DOTALL)


@dataclass(frozen=True)
class Published:
    made: list[Path]
    removed: list[Path]  # an earlier study's files, which no longer match


def publish(finished: Path, out: Path, project: Path | None = None) -> Published:
    """Figures go to `out`/figures, or to a Quarto project's own folder."""
    _drop_links_to_unmade_formats(finished)
    figures = (project or out) / "figures"
    files = {out / file.name: file for file in finished.iterdir() if file.is_file()}
    drawn = {figures / file.name: file for file in finished.glob("figures/*.svg")}
    made = sorted((file for file in files if file.name != ROWS), key=_rank)
    made += [figures] if drawn else []
    files |= {out / PREVIOUS / file.name: file for file in finished.glob(f"{PREVIOUS}/*")}
    recorded = files if project else files | drawn
    record = {file.relative_to(out).as_posix(): digest(own) for file, own in recorded.items()}
    files |= drawn
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".price-report.lock"):
        earlier = our_files(out)
        ours = {out / name for name in earlier}
        if project:  # there, the documents are Quarto's to replace, and so are their figures
            own = [*(out / name for name in DOCUMENTS), *drawn]
            if _holds_other_work(out / NOTEBOOK, record):
                own.remove(out / NOTEBOOK)
            ours |= {*filter(Path.is_file, own), *filter(is_our_figure, figures.glob("*.svg"))}
        refuse_foreign(files, ours)
        same_study = earlier.get("results.json") == record["results.json"]
        lasting = {
            name: own for name, own in earlier.items() if same_study or name.startswith(PREVIOUS)
        }
        stale = [] if same_study else sorted(ours - files.keys() - {out / name for name in lasting})
        (finished / RECORD).write_text(json.dumps(lasting | record))
        _swap(files | {out / RECORD: finished / RECORD}, stale)
    return Published(made, stale)


def _holds_other_work(notebook: Path, record: dict[str, str]) -> bool:
    """A reader types answers into the notebook, so it is not Quarto's to replace."""
    return notebook.is_file() and digest(notebook) != record.get(notebook.name)


def _drop_links_to_unmade_formats(finished: Path) -> None:
    """Quarto lists a page's other formats whether or not this render makes them."""

    def checked(section: re.Match[bytes]) -> bytes:
        kept = section[0]
        for item, name in re.findall(rb'(<li><a href="([^"]+)".*?</li>)', kept):
            if not (finished / name.decode()).exists():
                kept = kept.replace(item, b"")
        return kept if b"<li>" in kept else b""

    for page in finished.glob("*.html"):
        page.write_bytes(_OTHER_FORMATS.sub(checked, page.read_bytes()))


def after_render(project: Path, out: Path) -> Published:
    """Publish what Quarto has just made, with the staged data files and figures."""
    stage, finished = Stage(project), _is_plain_render()
    for document in map(Path, os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()):
        # A preview serves each document from where Quarto left it.
        spare = finished and document.parent.resolve() != out.resolve()
        (shutil.move if spare else shutil.copy)(document, stage.outputs / document.name)
    # `--to ipynb` makes a notebook of every document, but the brief has no code to run.
    (stage.outputs / "brief.ipynb").unlink(missing_ok=True)
    return publish(stage.outputs, out, project)


def _is_plain_render() -> bool:
    """Whether this script runs under `quarto render`, and not `preview` or `publish`."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            for word, following in pairwise(process.cmdline()):
                if word.endswith(("quarto.js", "quarto.ts")):
                    return bool(following == "render")
    return False


def _rank(file: Path) -> tuple[bool, str]:
    return file.name in DATA_FILES, file.name


def _swap(files: dict[Path, Path], stale: list[Path]) -> None:
    """Bring each file beside its target first, so that every step of the swap is a rename."""

    def beside(target: Path, age: str) -> Path:
        return target.with_name(f".price-report-{age}-{target.name}")

    moves = [(file, beside(file, "old")) for file in (*files, *stale) if file.is_file()]
    moves += [(beside(file, "new"), file) for file in files]
    begun = []
    try:
        for target, source in files.items():
            target.parent.mkdir(exist_ok=True)
            shutil.move(source, beside(target, "new"))
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:  # Ctrl-C too
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise
    else:
        for file in (*files, *stale):
            beside(file, "old").unlink(missing_ok=True)
    finally:
        for file in files:
            with suppress(OSError):
                beside(file, "new").unlink()
