"""Write a new Quarto project, with a record of what it was given, by which it can be upgraded."""

import json
import os
import re
import shutil
import sys
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import yaml

from analysis.errors import InputError
from analysis.files.project import CONFIG
from analysis.settings import BUNDLED_TABLE, PROJECT, Settings

ORIGIN = "_price-report.json"
ENVIRONMENT = "_environment.local"
# What an owner would edit, and the script by which Quarto reaches the package.
_EDITABLE = (CONFIG, "*.qmd", "wording/*.*", "assets/references.bib", "assets/pipeline.py")
# The key, and every line that is indented or listed below it, with any gaps and comments between.
_STUDY_BLOCK = re.compile(r"(?m)^study\s*:.*\n(?:(?:(?:#.*)?\n)*[ \t].*\n)*")


@dataclass(frozen=True)
class Origin:
    """The version that made a project, and the files as that version has them."""

    version: str
    files: dict[str, str]

    @classmethod
    def of_this_version(cls) -> Origin:
        files = (file for pattern in _EDITABLE for file in sorted(PROJECT.glob(pattern)))
        texts = {file.relative_to(PROJECT).as_posix(): file.read_text("utf-8") for file in files}
        return cls(version("price-report"), texts)

    @classmethod
    def of(cls, project: Path) -> Origin | None:
        """None if it has no record that can be read, as before version 0.4.0."""
        try:
            record = json.loads((project / ORIGIN).read_bytes())
            return cls(str(record["version"]), dict(record.get("files", {})))
        except OSError, ValueError, LookupError, TypeError:
            return None

    def refuse_if_later_than(self, current: Origin) -> None:
        if _numbers_in(self.version) > _numbers_in(current.version):
            raise InputError(
                f"price-report {self.version} made this project; install that or a later one"
            )

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n"


def _numbers_in(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)[:3]))


def require_up_to_date(project: Path) -> None:
    """Documents call the package, so another version's could fail, or say something false."""
    if project.resolve() == PROJECT.resolve():  # a checkout has its own package
        return
    origin, current = Origin.of(project), Origin.of_this_version()
    if origin is None or origin.files != current.files:
        if origin:
            origin.refuse_if_later_than(current)
        made_by = f"price-report {origin.version}" if origin else "an earlier price-report"
        raise InputError(
            f"this project was made by {made_by}, and this is {current.version}; "
            "run `price-report upgrade` in it, which keeps your edits"
        )


def study_block(config: str) -> str:
    """As it is written, with its comments."""
    found = _STUDY_BLOCK.search(config + "\n")
    return found[0] if found else ""


def with_study_block(config: str, block: str) -> str:
    return _STUDY_BLOCK.sub(lambda _: block, config, count=1)


def python_line() -> str:
    """For Quarto to take the Python that has this package, whichever one is first on the PATH."""
    return f"QUARTO_PYTHON='{Path(sys.executable).as_posix()}'\n"


def write_texts(folder: Path, texts: dict[str, str]) -> None:
    """All are drafted first, so that a full disk or a locked folder changes none of them."""
    drafts: dict[Path, Path] = {}
    try:
        for name, text in texts.items():
            file = (folder / name).resolve()  # through any link
            file.parent.mkdir(parents=True, exist_ok=True)
            drafts[file] = file.with_name(f".price-report-draft-{file.name}")
            drafts[file].write_text(text, encoding="utf-8")
            if file.exists():
                shutil.copymode(file, drafts[file])
        for file, draft in drafts.items():
            draft.replace(file)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def copy_project(folder: Path) -> None:
    """The bundled project without its scripts, for a caller that takes their steps itself."""
    files = Origin.of_this_version().files
    config = yaml.safe_load(files[CONFIG])
    del config["study"], config["project"]["pre-render"], config["project"]["post-render"]
    # Our `pdf` format needs the path of Quarto's template, which only a pre-render script is told.
    del config["format"]["pdf"]
    config["format"]["typst"] = "default"
    write_texts(folder, files | {CONFIG: yaml.safe_dump(config, sort_keys=False)})


def create_project(folder: Path, settings: Settings) -> None:
    """An editable project that studies these settings' table, where it lies."""
    tables = {name: _path_from(folder, file) for name, file in settings.files().items()}
    copied = []
    if settings.data == BUNDLED_TABLE:
        tables["data"] = "data/insurance.csv"
        copied = [tables["data"], "data/README.md"]
    options = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in settings.chosen().items()
    }
    block = yaml.safe_dump({"study": tables | options}, sort_keys=False, allow_unicode=True)
    origin = Origin.of_this_version()
    texts = origin.files | {
        CONFIG: with_study_block(origin.files[CONFIG], block),
        ENVIRONMENT: python_line(),
        ORIGIN: origin.as_json(),
    }
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give the new project's folder first, then the table")
    # A render fills these two folders, so what is in them now would be overwritten later.
    for name in (*texts, *copied, "figures", "_output"):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} exists, and init overwrites nothing; choose another folder"
            )
    write_texts(folder, texts)
    for name in copied:
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(PROJECT / name, folder / name)  # not the mode, which may be read-only


def _path_from(folder: Path, file: Path) -> str:
    """Relative if the two are neighbours, so that they can be moved together."""
    folder, file = folder.resolve(), file.parent.resolve() / file.name
    near = file.is_relative_to(folder.parent)
    return Path(os.path.relpath(file, folder) if near else file).as_posix()
