"""What lets a class run the paper: Python and the rows beside the page, and the lab notebook."""

import base64
import json
import shutil
from pathlib import Path

from analysis.documents.stage import Stage
from analysis.files.ownership import PAGE_ROWS, RUNTIME
from analysis.tutorial.arrays import FEATURES
from analysis.tutorial.bundle import bundle, rows_are_public, setup_cell
from analysis.tutorial.study import TutorialStudy


def prepare_code(study: TutorialStudy, stage: Stage, runtime: Path | None) -> None:
    """For the filters to put into the page and the notebook, and for the files beside those."""
    package, rows = bundle(study), study.arrays().as_bytes()
    (stage.outputs / FEATURES).write_bytes(rows)
    stage.beside_page.mkdir()
    if runtime:
        shutil.copyfile(runtime, stage.beside_page / RUNTIME)
    has_own_rows = not rows_are_public(study)
    if runtime and has_own_rows:
        script = f'globalThis.priceReportRows = "{base64.b64encode(rows).decode()}";\n'
        (stage.beside_page / PAGE_ROWS).write_text(script, encoding="ascii")
    page = {"bundle": package, "runtime": runtime and RUNTIME, "rows": has_own_rows and PAGE_ROWS}
    stage.code.write_text(json.dumps({"page": page, "setup": setup_cell(package)}))
