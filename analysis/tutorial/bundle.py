"""The part of the package that a student needs, as a zip that travels in a page or a notebook."""

import base64
import hashlib
import io
import zipfile
from pathlib import Path

from analysis.settings import BUNDLED_TABLE
from analysis.tutorial.arrays import FEATURES, INSURANCE, load
from analysis.tutorial.study import TutorialStudy

_PACKAGE = Path(__file__).parent.parent
_SOURCES = (
    *("__init__.py", "errors.py", "core/*.py"),
    *(
        "tutorial/__init__.py",
        "tutorial/arrays.py",
        "tutorial/session.py",
        "tutorial/exercises/*.py",
    ),
)
_SETUP = """#@title Run this first. It unpacks the paper's package, so nothing needs installing.
import base64, pathlib, sys, tempfile

package = pathlib.Path(tempfile.mkdtemp(), "price-report.zip")
package.write_bytes(base64.b64decode("{bundle}"))
sys.path.insert(0, str(package))

import numpy as np
import analysis"""


def rows_are_public(study: TutorialStudy) -> bool:
    """Only the bundled table's are. A user's own rows are in no document."""
    bundled = hashlib.sha256(BUNDLED_TABLE.read_bytes()).hexdigest()
    return study.schema.source.sha256 == bundled and study.settings.test is None


def bundle(study: TutorialStudy) -> str:
    """In base64. Python can import from the zip as it is."""
    sources = (file for pattern in _SOURCES for file in sorted(_PACKAGE.glob(pattern)))
    files = {file.relative_to(_PACKAGE).as_posix(): file.read_bytes() for file in sources}
    files[f"tutorial/{INSURANCE}"] = load().as_bytes()
    if rows_are_public(study):
        files[f"tutorial/{FEATURES}"] = study.arrays().as_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            # A ZipInfo has a fixed date, so the same study gives the same bytes.
            archive.writestr(zipfile.ZipInfo(f"analysis/{name}"), data, zipfile.ZIP_DEFLATED)
    return base64.b64encode(content.getvalue()).decode()


def setup_cell(bundled: str) -> str:
    """The first cell of a notebook."""
    return _SETUP.format(bundle=bundled)
