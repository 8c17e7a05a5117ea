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
from analysis.paper.text import printable

if TYPE_CHECKING:  # publishing needs only the paths, and should not wait for numpy
    import pandas as pd

    from analysis.results.study import Study

_FOLDER = Path(".quarto", "price-report")
FIGURES = _FOLDER / "figures"  # as a document links to them
_SVG_HEADER_BYTES = 2000  # matplotlib writes the metadata, with our signature, within these


class Stage:
    def __init__(self, project: Path) -> None:
        self.project, self._folder = project, project / _FOLDER
        self.outputs = self._folder / "outputs"  # published if the whole render succeeds
        self.metadata = self._folder / "metadata.yml"
        self._study = self._folder / "study.pickle"
        self._table = self._folder / "table-path"

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        (self.project / FIGURES).mkdir(parents=True)
        self.outputs.mkdir()

    def collect_figures(self) -> None:
        """As copies, since `quarto publish` goes on to upload each file that a document links."""
        shutil.copytree(self.project / FIGURES, self.outputs / "figures")

    def hand_over(self, study: "Study", documents: list[str]) -> None:
        """Save the study without its predictions, which are large: a chunk reads them if asked."""
        lazily = partial(_read_predictions, self.outputs.absolute() / "predictions.csv")
        names = {  # for assets/title.lua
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

    def open(self) -> tuple["Study", list[str]]:
        """The study, and the documents that are being made of it."""
        if not self._study.exists():
            raise RenderError("no study has been run here; run `quarto render` in the project")
        study, documents = pickle.loads(self._study.read_bytes())
        return study, documents


def _read_predictions(file: Path) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    prices = frame.loc[:, "actual":"upper"].replace("", "nan").astype(float)
    return frame.assign(**prices).astype({"row": int})


def signature(figure: Path) -> str:
    """Written into each figure. It holds the file's name, so a renamed copy is the user's."""
    return f"price-report {figure.name}"


def is_our_figure(file: Path) -> bool:
    with file.open("rb") as content:
        return f">{signature(file)}<".encode() in content.read(_SVG_HEADER_BYTES)
