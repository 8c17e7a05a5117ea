"""The one pipeline: run the study, render, publish.

`quarto render` calls `before_render`, and then publish.py's `after_render`.
`price-report render` takes the same steps in a private copy of the project.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from analysis.brief.changes import compare_runs
from analysis.documents.stage import Stage
from analysis.documents.whole_study import WholeStudy, study_whole
from analysis.errors import InputError, writing
from analysis.features.dataset import Dataset, prepare
from analysis.files import quarto
from analysis.files.archive import mark_if_overtaken, release_claim
from analysis.files.brief_sheets import brief_sheets
from analysis.files.classroom import prepare_code
from analysis.files.outputs import write_outputs
from analysis.files.ownership import (
    DATA_FILES,
    DOCUMENTS,
    PAGE_ROWS,
    RUNTIME,
    WORD_FILES,
    check_destination,
    claim,
)
from analysis.files.previous import earlier_run, save_rows
from analysis.files.project import project_settings
from analysis.files.publish import Published, collect_companions, publish
from analysis.files.runtime import find_runtime
from analysis.files.template import copy_project, require_up_to_date
from analysis.files.workbook_out import save_workbook
from analysis.settings import Settings

type Progress = Callable[[str], None]
_QUARTO_FORMATS = ("html", "pdf", "ipynb", "docx")


def run_study(settings: Settings | None = None) -> WholeStudy:
    """Read the table, run every experiment, and return the results without writing a file."""
    if not isinstance(settings, Settings | None):
        raise InputError("run_study takes Settings; wrap the table, as in Settings(table)")
    return study_whole(prepare(settings or Settings()))[0]


def _warn(line: str) -> None:
    sys.stderr.write(f"Warning: {line}\n")


def _make_way(out: Path, settings: Settings, names: list[str]) -> None:
    """Before any training, see that the data files and these documents can be written."""
    for target, source in release_claim(out).items():
        _warn(f"{source} appeared during or after a render that failed; it is now {target}")
    check_destination(out, settings, [*DATA_FILES, *names])


def stage_study(
    data: Dataset, stage: Stage, out: Path, documents: list[str], progress: Progress
) -> WholeStudy:
    """Run the study, once for every document and format, and leave it where the chunks look."""
    study, predictions = study_whole(data, progress)
    progress("Writing the data files")
    if earlier := earlier_run(out, data, _warn):
        study = replace(study, changes=compare_runs(earlier, data, predictions.final.honest))
    with writing(f"{stage.outputs}, on the way to {out}"):
        stage.clear()
        stage.gather_assets()
        write_outputs(study, predictions, stage.outputs, stage.project / "wording")
        save_workbook(brief_sheets(study, data, predictions), stage.outputs / "brief.xlsx")
        save_rows(data.table, study.pricer, stage.outputs)
        stage.hand_over(study, documents)
        quarto.write_metadata(stage, study.settings)
    return study


def before_render(project: Path, progress: Progress) -> None:
    require_up_to_date(project)
    settings, stage = project_settings(project), Stage(project)
    out, documents = quarto.output_folder(project), quarto.documents_to_render()
    # Quarto overwrites what is in an --output-dir, and does not say which formats it will make.
    # So every name that it might write is checked now.
    moved_by_quarto = [f"{name}.{ending}" for name in documents for ending in _QUARTO_FORMATS]
    moved_by_quarto += [RUNTIME, PAGE_ROWS] if "report" in documents else []
    if not quarto.writes_into(out):
        moved_by_quarto = []
    _make_way(out, settings, moved_by_quarto)
    study = stage_study(prepare(settings), stage, out, documents, progress)
    if "report" in documents:
        prepare_code(study, stage, find_runtime(progress, _warn))
        stage.lay_out_for_preview()
    if moved_by_quarto:
        claim(out, moved_by_quarto)
    quarto.forget_earlier_renders(project)


def render(
    settings: Settings, out: Path, to: str, only: str | None, progress: Progress
) -> tuple[WholeStudy, Published]:
    wanted = [
        name
        for name in (WORD_FILES if to == "docx" else DOCUMENTS)
        if name.startswith(only or "") and to in ("all", Path(name).suffix[1:])
    ]
    _make_way(out, settings, wanted)
    data = prepare(settings)
    if wanted:
        quarto.find_quarto()
    # Renders in one folder corrupt each other, so each has a project of its own.
    with tempfile.TemporaryDirectory(prefix="price-report-", ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder))
        with writing(f"{folder}, on the way to {out}"):
            copy_project(stage.project)
        study = stage_study(data, stage, out, [Path(name).stem for name in wanted], progress)
        del data  # a large table would hold its memory while Quarto runs
        if any(name.startswith("report.") for name in wanted):
            runtime = find_runtime(progress, _warn) if "report.html" in wanted else None
            prepare_code(study, stage, runtime)
        if wanted:
            progress("Rendering with Quarto")
            quarto.render(stage.project, to, "report" if to == "ipynb" else only)
            for name in wanted:
                (stage.project / name).replace(stage.outputs / name)
            collect_companions(stage)
        mark_if_overtaken(stage.outputs, stage.table())
        with writing(out):
            return study, publish(stage.outputs, out)
