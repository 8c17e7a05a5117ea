"""Tell our files in an output folder from the user's, which are never overwritten."""

import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from analysis.errors import InputError
from analysis.files.swap import JOURNAL, digest, locked
from analysis.settings import Settings

NOTEBOOK = "report.ipynb"
DOCUMENTS = ("report.html", "report.pdf", NOTEBOOK, "brief.html", "brief.pdf")
LAB = "lab.ipynb"  # made from the notebook
RUNTIME, PAGE_ROWS = "report-python.js", "report-rows.js"  # which report.html loads
WORD_FILES = ("report.docx", "brief.docx")  # made only when asked for by name
DATA_FILES = ("results.json", "results.csv", "predictions.csv", "brief.xlsx", "model.json")
PREVIOUS, ROWS = "previous", ".price-report-rows.npy"
OVERTAKEN = ".price-report-overtaken"  # marks a run whose table changed before it had ended
RECORD = ".price-report.json"  # the checksum of each file that we wrote
CLAIM = ".price-report-claim"  # the documents that Quarto itself is moving into the folder


def at_rest(out: Path) -> AbstractContextManager[None]:
    """For reading a folder that another render may be publishing to. A new one is not touched."""
    return locked(out) if (out / RECORD).exists() or (out / JOURNAL).exists() else nullcontext()


def our_files(out: Path) -> dict[str, str]:
    """The checksums of what an earlier render wrote and nobody has changed since, by name."""
    try:
        record = dict(json.loads((out / RECORD).read_bytes()))
    except OSError, TypeError, ValueError:
        record = {}
    files = (*out.glob("*"), *out.glob("*/*.svg"), *out.glob(f"{PREVIOUS}/*"))
    names = (file.relative_to(out).as_posix() for file in files if file.is_file())
    return {
        name: record[name]
        for name in names
        if name in record and digest(out / name) == record[name]
    }


def claim(out: Path, names: Iterable[str]) -> None:
    """For the length of this render, what appears under these names is Quarto's work."""
    out.mkdir(parents=True, exist_ok=True)
    (out / CLAIM).write_text("\n".join(names), encoding="utf-8")


def claimed(out: Path) -> set[Path]:
    names = (out / CLAIM).read_text("utf-8").splitlines() if (out / CLAIM).is_file() else []
    return {file for file in out.glob("*") if file.name in names and file.is_file()}


def refuse_foreign(targets: Iterable[Path], ours: set[Path]) -> None:
    for file in targets:
        if os.path.lexists(file) and file not in ours:
            raise InputError(
                f"{file} was not written by price-report, or has been changed since; "
                "move it, or choose another output folder"
            )


def refuse_overwrite(output: Path, *inputs: Path) -> None:
    for given in inputs:
        if output.exists() and given.exists() and output.samefile(given):
            raise InputError(f"the output would overwrite the input {given}; choose another --out")


def check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder; choose another --out")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OSError(f"cannot write in {nearest}: {error.strerror}") from None


def check_destination(out: Path, settings: Settings, names: Iterable[str]) -> None:
    """Check, before any training, that these files can be written."""
    targets = [out / name for name in names]
    for file in targets:
        refuse_overwrite(file, *settings.files().values())
    check_writable(out)
    if os.path.lexists(out / PREVIOUS) and not (out / PREVIOUS).is_dir():
        refuse_foreign([out / PREVIOUS], set())
    with at_rest(out):
        refuse_foreign(targets, {out / name for name in our_files(out)})
