"""Move a finished render into place: all of it, or none of it."""

import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil
from filelock import FileLock

from analysis.errors import InputError
from analysis.paper.stage import Stage, is_our_figure
from analysis.settings import Settings

DOCUMENTS = ("report.html", "report.pdf")
DATA_FILES = ("results.json", "results.csv", "predictions.csv", "model.json")
_RECORD = ".price-report.json"  # which files are ours, and from which study


@dataclass(frozen=True)
class Published:
    made: list[Path]
    removed: list[Path]  # an earlier study's files, which no longer match


def refuse_overwrite(output: Path, *inputs: Path) -> None:
    for given in inputs:
        if output.exists() and given.exists() and output.samefile(given):
            raise InputError(f"the output would overwrite the input {given}; choose another --out")


def check_destination(out: Path, settings: Settings) -> None:
    for name in (*DOCUMENTS, *DATA_FILES):
        refuse_overwrite(out / name, *settings.files().values())
        if (out / name).is_dir():
            raise InputError(f"{out / name} is a folder; choose another --out")
    nearest = next(folder for folder in (out, *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and --out must be a folder")


def publish(finished: Path, out: Path, project_figures: Path | None = None) -> Published:
    """Figures go to `out`/figures, or to a Quarto project's own folder."""
    figures = project_figures or out / "figures"
    files = {out / file.name: file for file in finished.iterdir() if file.is_file()}
    drawn = {figures / file.name: file for file in finished.glob("figures/*")}
    made = [*sorted(files, key=_rank), *([figures] if drawn else [])]
    files |= drawn
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".price-report.lock"):
        record = {
            _name(file, out): _digest(own) for file, own in files.items() if out in file.parents
        }
        earlier = _recorded(out)
        ours = {out / name for name in earlier}
        if project_figures:
            ours |= set(filter(is_our_figure, figures.glob("*.svg")))
        same_study = earlier.get("results.json") == record["results.json"]
        stale = [] if same_study else sorted(ours - files.keys())
        (finished / _RECORD).write_text(json.dumps(earlier | record if same_study else record))
        _swap(files | {out / _RECORD: finished / _RECORD}, stale)
    return Published(made, stale)


def after_render(project: Path, out: Path) -> Published:
    """Publish what Quarto has just made, with the staged data files and figures."""
    stage, finished = Stage(project), _is_plain_render()
    for document in map(Path, os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()):
        # A preview serves each document from where Quarto left it.
        spare = finished and document.parent.resolve() != out.resolve()
        (shutil.move if spare else shutil.copy)(document, stage.outputs / document.name)
    return publish(stage.outputs, out, project_figures=project / "figures")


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


def _name(file: Path, out: Path) -> str:
    return file.relative_to(out).as_posix()


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _recorded(out: Path) -> dict[str, str]:
    """What an earlier render wrote and nobody has changed since."""
    try:
        record = dict(json.loads((out / _RECORD).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
    present = {_name(file, out): file for file in (*out.iterdir(), *out.glob("figures/*"))}
    return {
        name: record[name]
        for name, file in present.items()
        if name in record and file.is_file() and record[name] == _digest(file)
    }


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
