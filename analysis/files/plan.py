"""Decide what a finished render changes in an output folder. publish.py then does it."""

from dataclasses import dataclass
from pathlib import Path

from analysis.files import quarto
from analysis.files.archive import to_keep
from analysis.files.ownership import OVERTAKEN, PREVIOUS, claimed, our_files, refuse_foreign
from analysis.files.swap import digest
from analysis.typeset.signature import is_our_figure


@dataclass(frozen=True)
class Plan:
    archive: dict[Path, Path | None]  # target -> the old file that is kept there; None empties it
    outdated: list[Path]  # an earlier study's files, which nothing replaces
    new: dict[Path, Path]  # target -> the finished file
    record: dict[str, str]  # the checksum of each of our files in the folder afterwards, by name


def make_plan(finished: Path, out: Path, project: Path | None) -> Plan:
    """Figures go to `out`/figures, or to a Quarto project's own folder. It changes nothing."""
    figures = (project or out) / "figures"
    files = {out / file.name: file for file in finished.iterdir() if file.is_file()}
    drawn = {figures / file.name: file for file in finished.glob("figures/*.svg")}
    earlier = our_files(out)
    ours = {out / name for name in earlier} | claimed(out)
    if project:
        ours |= _our_figures(figures, drawn, has_rendered=bool(earlier))
    refuse_foreign(files | drawn, ours)

    to_record = files if project else files | drawn
    record = {file.relative_to(out).as_posix(): digest(new) for file, new in to_record.items()}
    # What this render does not replace may stay only if it came from the same study.
    if earlier.get("results.json") == record["results.json"]:
        staying = {name: checksum for name, checksum in earlier.items() if name != OVERTAKEN}
        ours -= set(figures.glob("*.svg"))
    else:
        staying = {name: checksum for name, checksum in earlier.items() if _is_archived(name)}
    outdated = sorted(ours - files.keys() - drawn.keys() - {out / name for name in staying})
    archive = _archive(out, finished)
    return Plan(archive, outdated, files | drawn, _after_archiving(staying, archive, out) | record)


def _is_archived(name: str) -> bool:
    return name.startswith(PREVIOUS)


def _our_figures(folder: Path, drawn: dict[Path, Path], has_rendered: bool) -> set[Path]:
    """A project's figures lie outside the output folder and its record, so each is signed."""
    ours = set(filter(Path.is_file, drawn))
    # In a fresh clone, nothing says that the other document's figures are out of date.
    if has_rendered or quarto.renders_every_document():
        ours |= set(filter(is_our_figure, folder.glob("*.svg")))
    return ours


def _archive(out: Path, finished: Path) -> dict[Path, Path | None]:
    kept = to_keep(out, finished)
    refuse_foreign(kept, set(kept.values()))
    moved_on = (old for old in kept.values() if old.parent == out / PREVIOUS and old not in kept)
    return {**kept, **dict.fromkeys(moved_on)}


def _after_archiving(
    record: dict[str, str], archive: dict[Path, Path | None], out: Path
) -> dict[str, str]:
    """Only previous/ itself is on record. Its dated folders are never touched again."""
    record = dict(record)
    for target, old in archive.items():
        if target.parent == out / PREVIOUS:
            record.pop(f"{PREVIOUS}/{target.name}", None)
            record |= {f"{PREVIOUS}/{target.name}": digest(old)} if old else {}
    return record
