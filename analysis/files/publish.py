"""Move a finished render into place: all of it, or none of it."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from analysis.errors import writing
from analysis.files import quarto
from analysis.files.archive import mark_if_overtaken, to_keep
from analysis.files.ownership import (
    CLAIM,
    DATA_FILES,
    OVERTAKEN,
    PREVIOUS,
    RECORD,
    ROWS,
    claimed,
    our_files,
    refuse_foreign,
)
from analysis.files.project import is_site
from analysis.files.swap import digest, locked, swap
from analysis.paper.stage import Stage, is_our_figure

_HIDDEN = (ROWS, OVERTAKEN)  # of no interest to the user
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
    made = sorted((file for file in files if file.name not in _HIDDEN), key=_documents_first)
    made += [figures] if drawn else []
    recorded = files if project else files | drawn
    record = {file.relative_to(out).as_posix(): digest(own) for file, own in recorded.items()}
    files |= drawn
    out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        earlier = our_files(out)  # name -> digest, of those that nobody has edited
        ours = {out / name for name in earlier} | claimed(out)
        if project:  # its figures lie outside `out` and its record, so they carry a signature
            ours |= set(filter(Path.is_file, drawn))
            # In a fresh clone, nothing says that the other document's figures are out of date.
            if earlier or quarto.renders_every_document():
                ours |= set(filter(is_our_figure, figures.glob("*.svg")))
        refuse_foreign(files, ours)
        # What this render does not replace may stay only if it came from the same study.
        same_study = earlier.get("results.json") == record["results.json"]
        staying = {
            name: own for name, own in earlier.items() if same_study or name.startswith(PREVIOUS)
        }
        staying.pop(OVERTAKEN, None)
        may_go = claimed(out) | (ours & {out / OVERTAKEN}) if same_study else ours
        removed = sorted(may_go - files.keys() - {out / name for name in staying})

        archiving, staying = _keep_old_run(out, finished, staying)
        (finished / RECORD).write_text(json.dumps(staying | record, sort_keys=True))
        # Old models are safe before anything replaces them, and the new model comes last.
        steps = archiving | dict.fromkeys(removed) | {out / RECORD: finished / RECORD}
        for file in sorted(files, key=lambda file: file.name == "model.json"):
            steps[file] = files[file]
        swap(out, steps)
        (out / CLAIM).unlink(missing_ok=True)
    return Published(made, [file for file in removed if file.name not in _HIDDEN])


def _keep_old_run(
    out: Path, finished: Path, record: dict[str, str]
) -> tuple[dict[Path, Path | None], dict[str, str]]:
    """The steps of a swap that keep the run in `out`, and the record once they are taken."""
    kept, record = to_keep(out, finished), dict(record)
    refuse_foreign(kept, set(kept.values()))
    steps: dict[Path, Path | None] = {}
    for number, (target, source) in enumerate(kept.items()):
        steps[target] = Path(shutil.copy2(source, finished / f".kept-{number}"))
        if target.parent == out / PREVIOUS:
            record[f"{PREVIOUS}/{target.name}"] = digest(source)
    for source in kept.values():
        if source.parent == out / PREVIOUS and source not in kept:  # nothing takes its place
            steps[source] = None
            record.pop(f"{PREVIOUS}/{source.name}", None)
    return steps, record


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


def after_render(project: Path) -> Published:
    """Publish what Quarto has just made, with the staged data files and figures."""
    stage, out = Stage(project), quarto.output_folder(project)
    documents = [] if is_site(project) else quarto.documents_made()
    # `quarto publish` makes one document and `quarto preview` one format. Both then look for
    # their files beside the sources, so only a render of more than that may take them away.
    names = {document.stem for document in documents}
    several_documents, several_formats = len(names) > 1, len(documents) > len(names)
    tidy = several_documents and several_formats and not quarto.writes_into(out)
    for document in documents:
        (shutil.move if tidy else shutil.copy)(document, stage.outputs / document.name)
    # `--to ipynb` makes a notebook of every document, but the brief has no code to run.
    (stage.outputs / "brief.ipynb").unlink(missing_ok=True)
    if out / "brief.ipynb" in claimed(out):
        (out / "brief.ipynb").unlink()
    stage.collect_figures()
    mark_if_overtaken(stage.outputs, stage.table())
    with writing(out):
        return publish(stage.outputs, out, project)


def _documents_first(file: Path) -> tuple[bool, str]:
    return file.name in DATA_FILES, file.name
