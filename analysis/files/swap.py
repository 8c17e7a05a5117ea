"""Replace the files of an output folder: all of them, or none, even if the process is killed."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

LOCK = ".price-report.lock"
JOURNAL = ".price-report-swap.json"  # the steps of a swap that is under way


class Step(NamedTuple):
    """A file's checksum before and after a swap. None is no file."""

    name: str
    before: str | None
    after: str | None


def digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Have the folder to oneself, with any swap that was cut short undone."""
    with FileLock(out / LOCK):
        _settle(out)
        yield


def swap(out: Path, files: Mapping[Path, Path | None]) -> None:
    """Put each source at its target, in order, under the lock. The last step commits them all.

    A target with no source is removed.
    """
    steps = [Step(_name(file, out), _state(file), _state(new)) for file, new in files.items()]
    (out / JOURNAL).write_text(json.dumps(steps))
    try:
        # Each file comes beside its target first, so that every step of the swap is a rename.
        for target, source in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if source:
                # On Windows a move would keep the source's permissions, which may be private.
                shutil.copystat(source, shutil.copyfile(source, _beside(target, "new")))
        for name, before, after in steps:
            if before not in (None, after):
                shutil.copy2(out / name, _beside(out / name, "old"))
        for name, _, after in steps:
            if after is None:
                (out / name).unlink()
            else:
                _beside(out / name, "new").replace(out / name)
    finally:  # Ctrl-C too
        _settle(out)


def _settle(out: Path) -> None:
    """Undo a swap whose last move was not made, and clear its spare files away."""
    journal = out / JOURNAL
    if not journal.exists():
        return
    try:
        steps = [Step(*step) for step in json.loads(journal.read_bytes())]
    except TypeError, ValueError:  # cut short as it was written, before any step
        steps = []
    cut_short = steps and _beside(out / steps[-1].name, "new").exists()
    if cut_short:
        for step in reversed(steps):
            _undo(out / step.name, step)
    for step in steps:
        file = out / step.name
        for age in ("old", "new"):
            with suppress(OSError):
                _beside(file, age).unlink()
    for folder in sorted({(out / step.name).parent for step in steps}, reverse=True):
        with suppress(OSError):  # only a folder that the undoing has left empty goes
            folder.rmdir()
    journal.unlink()


def _undo(file: Path, step: Step) -> None:
    """A file that the swap did not reach, or that has been changed since, is left alone."""
    if step.before == step.after or _state(file) != step.after:
        return
    if step.before is None:
        file.unlink()
    elif _state(_beside(file, "old")) == step.before:
        _beside(file, "old").replace(file)


def _state(file: Path | None) -> str | None:
    return digest(file) if file and file.is_file() else None


def _name(file: Path, out: Path) -> str:
    """Relative where it can be, so that the folder may be moved."""
    return str(file.relative_to(out) if file.is_relative_to(out) else file.absolute())


def _beside(file: Path, age: str) -> Path:
    return file.with_name(f".price-report-{age}-{file.name}")
