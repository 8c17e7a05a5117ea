"""Move a finished render into place: all of it, or none of it."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from analysis.documents.stage import Stage
from analysis.errors import writing
from analysis.files import quarto
from analysis.files.archive import mark_if_overtaken
from analysis.files.lab import write_lab
from analysis.files.ownership import (
    CLAIM,
    DATA_FILES,
    LAB,
    NOTEBOOK,
    OVERTAKEN,
    PAGE_ROWS,
    RECORD,
    ROWS,
    RUNTIME,
    claimed,
)
from analysis.files.plan import Plan, make_plan
from analysis.files.project import is_site
from analysis.files.swap import locked, swap

_HIDDEN = (ROWS, OVERTAKEN)  # of no interest to the user
_OTHER_FORMATS = re.compile(rb'<div class="quarto-alternate-formats">.*?</div>', re.DOTALL)


@dataclass(frozen=True)
class Published:
    made: list[Path]
    removed: list[Path]  # an earlier study's files, which no longer match


def publish(finished: Path, out: Path, project: Path | None = None) -> Published:
    _drop_links_to_unmade_formats(finished)
    out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        plan = make_plan(finished, out, project)
        _carry_out(plan, finished, out)
    shown = [file for file in plan.new if file.name not in _HIDDEN]
    files = sorted((file for file in shown if file.parent == out), key=_documents_first)
    folders = {file.parent for file in shown} - {out}
    return Published(
        [*files, *folders], [file for file in plan.outdated if file.name not in _HIDDEN]
    )


def _carry_out(plan: Plan, finished: Path, out: Path) -> None:
    """Old models are safe before anything replaces them, and the new model comes last."""
    (finished / RECORD).write_text(json.dumps(plan.record, sort_keys=True))
    model_last = sorted(plan.new.items(), key=lambda step: step[0].name == "model.json")
    record = {out / RECORD: finished / RECORD}
    swap(out, plan.archive | dict.fromkeys(plan.outdated) | record | dict(model_last))
    (out / CLAIM).unlink(missing_ok=True)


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


def collect_companions(stage: Stage) -> None:
    """Add to the finished documents what goes with them."""
    stage.collect_figures()
    if (stage.outputs / "report.html").exists():
        shutil.copytree(stage.beside_page, stage.outputs, dirs_exist_ok=True)
    if (stage.outputs / NOTEBOOK).exists():
        write_lab(stage.outputs / NOTEBOOK, stage.outputs / LAB)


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
    collect_companions(stage)
    if is_site(project) and (site := quarto.site_folder()).joinpath(NOTEBOOK).exists():
        write_lab(site / NOTEBOOK, site / LAB)
    if tidy or is_site(project) or quarto.writes_into(out):
        for name in (RUNTIME, PAGE_ROWS):
            (project / name).unlink(missing_ok=True)
    mark_if_overtaken(stage.outputs, stage.table())
    with writing(out):
        return publish(stage.outputs, out, project)


def _documents_first(file: Path) -> tuple[bool, str]:
    return file.name in DATA_FILES, file.name
