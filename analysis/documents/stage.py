"""The hidden folder through which a study reaches the chunks, and their figures come back."""

import json
import os
import pickle
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.errors import RenderError
from analysis.settings import PROJECT
from analysis.typeset.text import printable

if TYPE_CHECKING:  # publishing needs only the paths, and should not wait for numpy
    import pandas as pd

    from analysis.documents.whole_study import WholeStudy

_FOLDER = Path(".quarto", "price-report")
ASSETS = Path(".quarto", "price-report-assets")  # as _quarto.yml names them
_KINDS_OF_ASSET = ("filters", "styles", "scripts", "fonts")
FIGURES = _FOLDER / "figures"  # as a document links to them


class Stage:
    def __init__(self, project: Path) -> None:
        self.project, self._folder = project, project / _FOLDER
        self.outputs = self._folder / "outputs"  # published if the whole render succeeds
        self.metadata = self._folder / "metadata.yml"
        self.code = self._folder / "code.json"  # for the filters: the package, as it travels
        self.beside_page = self._folder / "beside-page"  # published only if report.html is made
        self._study = self._folder / "study.pickle"
        self._table = self._folder / "table-path"

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        (self.project / FIGURES).mkdir(parents=True)
        self.outputs.mkdir()

    def gather_assets(self) -> None:
        """The package's filters, styles and scripts. A project's own file of the same name wins."""
        files = {
            file.relative_to(folder): file
            for folder in (PROJECT / "assets", self.project / "assets")
            for file in folder.glob("*/*.*")
            if file.parent.name in _KINDS_OF_ASSET and file.is_file()
        }
        for name, file in files.items():
            _copy_if_changed(file, self.project / ASSETS / name)

    def lay_out_for_preview(self) -> None:
        """`quarto preview` and `quarto publish` look for the page's files beside its source."""
        for file in self.beside_page.iterdir():
            _copy_if_changed(file, self.project / file.name)

    def collect_figures(self) -> None:
        """As copies, since `quarto publish` goes on to upload each file that a document links."""
        shutil.copytree(self.project / FIGURES, self.outputs / "figures")

    def hand_over(self, study: WholeStudy, documents: list[str]) -> None:
        """Save the study without its predictions, which are large: a chunk reads them if asked."""
        lazily = partial(_read_predictions, self.outputs.absolute() / "predictions.csv")
        names = {  # for assets/filters/title.lua
            "title": study.settings.title or "",
            "target": study.schema.target.name,
            "table": study.schema.source.file,
        }
        plain = {key: printable(name) for key, name in names.items()}
        (self._folder / "names.json").write_text(json.dumps(plain), encoding="utf-8")
        if table := study.settings.files().get("data"):
            self._table.write_bytes(bytes(table.absolute()))
        self._study.write_bytes(pickle.dumps((replace(study, load_predictions=lazily), documents)))

    def table(self) -> Path | None:
        """The file that was studied, unless it was a DataFrame."""
        return Path(os.fsdecode(self._table.read_bytes())) if self._table.exists() else None

    def open(self) -> tuple[WholeStudy, list[str]]:
        """The study, and the documents that are being made of it."""
        if not self._study.exists():
            raise RenderError("no study has been run here; run `quarto render` in the project")
        study, documents = pickle.loads(self._study.read_bytes())
        return study, documents


def _copy_if_changed(file: Path, copy: Path) -> None:
    """A preview would take any write for an edit, and render again."""
    content = file.read_bytes()
    if not (copy.exists() and copy.read_bytes() == content):
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)


def _read_predictions(file: Path) -> pd.DataFrame:
    import pandas as pd

    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    prices = frame.loc[:, "actual":"upper"].replace("", "nan").astype(float)
    return frame.assign(**prices).astype({"row": int})
