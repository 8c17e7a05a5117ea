"""Keep what a render would otherwise destroy: in previous/, or in a dated folder inside it."""

import json
import os
from datetime import datetime
from itertools import count
from pathlib import Path

from analysis.files.ownership import CLAIM, OVERTAKEN, PREVIOUS, ROWS, claimed, our_files
from analysis.files.swap import digest, locked


def run_files(folder: Path) -> list[Path]:
    """What a later run compares with."""
    files = (folder / name for name in ("model.json", "results.json", ROWS))
    return [file for file in files if file.is_file()]


def table_of(folder: Path) -> str | None:
    """The checksum of the table that a folder's run studied, if its results still say."""
    try:
        return str(json.loads((folder / "results.json").read_bytes())["data"]["sha256"])
    except OSError, ValueError, LookupError, TypeError:
        return None


def mark_if_overtaken(finished: Path, table: Path | None) -> None:
    """A preview starts while the table is still being saved. No later run may compare with that."""
    if table and not (table.is_file() and digest(table) == table_of(finished)):
        (finished / OVERTAKEN).touch()


def to_keep(out: Path, finished: Path) -> dict[Path, Path]:
    """The copies to make before `finished` replaces the run in `out`: each target's source."""
    model, previous = out / "model.json", out / PREVIOUS
    if not model.is_file():
        return {}
    if (out / OVERTAKEN).exists():
        return _into_dated_folder(run_files(out), previous)
    table = table_of(finished)
    other_data = table_of(out) not in (None, table)
    if not other_data and digest(model) == digest(finished / "model.json"):
        return {}
    # The last run on other data stays where it is, for the brief to go on comparing with.
    if not other_data and table_of(previous) not in (None, table):
        return _into_dated_folder(run_files(out), previous)
    make_way = _into_dated_folder(run_files(previous), previous)
    return make_way | {previous / file.name: file for file in run_files(out)}


def release_claim(out: Path) -> dict[Path, Path]:
    """End the claim of a render that failed, and return each moved file's source by its target.

    A file under a claimed name may be Quarto's or, by now, the user's. So it is moved aside.
    """
    if not (out / CLAIM).exists():
        return {}
    with locked(out):
        doubtful = claimed(out) - {out / name for name in our_files(out)}
        moves = _into_dated_folder(sorted(doubtful), out / PREVIOUS)
        for target, source in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
        (out / CLAIM).unlink(missing_ok=True)
    return moves


def _into_dated_folder(files: list[Path], previous: Path) -> dict[Path, Path]:
    """The folder is named for the time at which the run was made."""
    if not files:
        return {}
    made = f"{datetime.fromtimestamp(files[0].stat().st_mtime):%Y-%m-%d-%H%M%S}"
    folders = (previous / (made if number == 1 else f"{made}-{number}") for number in count(1))
    folder = next(path for path in folders if not os.path.lexists(path))
    return {folder / file.name: file for file in files}
