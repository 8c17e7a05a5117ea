"""The one pipeline: run the study, render, publish.

`quarto render` calls `before_render`, and then publish.py's `after_render`.
`price-report render` takes the same steps in a private copy of the project.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from analysis.errors import InputError
from analysis.features.dataset import Dataset, prepare
from analysis.files import quarto
from analysis.files.outputs import write_outputs
from analysis.files.ownership import DATA_FILES, DOCUMENTS, check_destination
from analysis.files.project import copy_project, project_settings
from analysis.files.publish import Published, publish
from analysis.paper.notebook import readable
from analysis.paper.stage import Stage
from analysis.results.study import Study, conduct
from analysis.settings import Settings

Progress = Callable[[str], None]


def run_study(settings: Settings | None = None) -> Study:
    """Read the table, run every experiment, and return the results without writing a file."""
    if not isinstance(settings, Settings | None):
        raise InputError("run_study takes Settings; wrap the table, as in Settings(table)")
    return readable(conduct(prepare(settings or Settings()))[0])


def stage_study(data: Dataset, stage: Stage, progress: Progress) -> Study:
    """Run the study, once for every document and format, and leave it where the chunks look."""
    study, predictions = conduct(data, progress)
    progress("Writing the data files")
    stage.clear()
    write_outputs(study, predictions, stage.outputs)
    stage.hand_over(study)
    quarto.write_metadata(stage, study.settings)
    return study


def before_render(project: Path, out: Path, progress: Progress) -> None:
    settings, stage = project_settings(project), Stage(project)
    check_destination(out, settings, DATA_FILES)
    stage_study(prepare(settings), stage, progress)
    quarto.forget_earlier_renders(project)


def render(settings: Settings, out: Path, to: str, progress: Progress) -> tuple[Study, Published]:
    documents = [name for name in DOCUMENTS if to == "all" or name.endswith(to)]
    check_destination(out, settings, [*DATA_FILES, *documents])
    data = prepare(settings)
    if to != "none":
        quarto.find_quarto()
    # Renders in one folder corrupt each other, so each has a project of its own.
    with tempfile.TemporaryDirectory(prefix="price-report-", ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder))
        study = stage_study(data, stage, progress)
        del data
        if to != "none":
            progress("Rendering with Quarto")
            copy_project(stage.project)
            for document in quarto.render(stage.project, to):
                document.replace(stage.outputs / document.name)
        return study, publish(stage.outputs, out)
