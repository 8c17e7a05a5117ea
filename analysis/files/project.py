"""A Quarto project: reading its `study:` block, and writing a new one."""

import difflib
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import yaml

from analysis.errors import InputError
from analysis.settings import BUNDLED_TABLE, PROJECT, Settings

CONFIG = "_quarto.yml"
_SOURCES = ("*.qmd", "wording/*.*", "assets/**/*.*")
_QUARTOS_OWN_PROFILE = "connect"  # which it turns on by itself on Posit Connect
_LIKE_STUDY = 0.75  # difflib's likeness: enough for two swapped letters, too much for Quarto's keys


def config_files(project: Path) -> list[Path]:
    """The files that Quarto merges, the weakest first. Of two profiles, the first named wins."""
    profiles = [f"_quarto-{name}.{{}}" for name in reversed(_profiles())]
    files = []
    for pattern in ("_quarto.{}", *profiles, "_quarto.{}.local"):
        spellings = [project / pattern.replace("{}", ending) for ending in ("yml", "yaml")]
        files += [file for file in spellings if file.is_file()][:1]
    return files


def _profiles() -> list[str]:
    return re.findall(r"[^, ]+", os.environ.get("QUARTO_PROFILE", ""))


def _configs(project: Path) -> dict[Path, dict[str, Any]]:
    """Every value stays text. `quarto inspect` would turn a column called 007 into the number 7."""
    files = config_files(project)
    return {file: yaml.load(file.read_bytes(), yaml.BaseLoader) or {} for file in files}


def is_site(project: Path) -> bool:
    """Whether this is a website, a book or the like, whose whole output folder gets uploaded."""
    kind = "default"
    for config in _configs(project).values():
        kind = (config.get("project") or {}).get("type", kind)
    return kind != "default"


def project_settings(project: Path) -> Settings:
    """The `study:` blocks, merged as Quarto merges: a value replaces, and a list extends."""
    configs = _configs(project)
    _refuse_unknown_profiles(configs)
    merged: dict[str, Any] = {}
    for file, config in configs.items():
        for name, value in _study_block(config, file.name).items():
            earlier = merged.get(name)
            both = isinstance(value, list) and isinstance(earlier, list)
            merged[name] = [*merged[name], *value] if both else value
    if not merged:
        raise InputError(f"{CONFIG} has no `study:` block; add one, with `data:` naming the table")
    return Settings.from_block(merged)


def _refuse_unknown_profiles(configs: dict[Path, dict[str, Any]]) -> None:
    """Quarto ignores a misspelt profile, and the render would then study the wrong table."""
    known = {_QUARTOS_OWN_PROFILE}
    for file, config in configs.items():
        known.add(file.stem.removeprefix("_quarto-"))
        known.update(re.findall(r"[\w.-]+", str(config.get("profile", ""))))
    for name in _profiles():
        if name not in known:
            raise InputError(f"the profile {name!r} has no file _quarto-{name}.yml")


def _study_block(config: dict[str, Any], file: str) -> dict[str, Any]:
    for key in config.keys() - {"study"}:
        if difflib.get_close_matches(key.lower(), ["study", "studies"], cutoff=_LIKE_STUDY):
            raise InputError(f"{file} has `{key}:`, where `study:` seems to be meant")
    block = config.get("study", {})
    if not isinstance(block, dict):
        raise InputError(
            f"in {file}, `study:` must have options indented below it, such as `data:`"
        )
    return block


def _sources() -> dict[Path, Path]:
    found = (file for pattern in _SOURCES for file in PROJECT.glob(pattern))
    own = (file for file in found if "__pycache__" not in file.parts)
    return {file.relative_to(PROJECT): file for file in own}


def _copy(files: dict[Path, Path], folder: Path) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)  # not the mode: an installed copy may be read-only


def copy_project(folder: Path) -> None:
    """The bundled project without its scripts, for a caller that takes their steps itself."""
    _copy(_sources(), folder)
    config = yaml.safe_load((PROJECT / CONFIG).read_bytes())
    del config["study"], config["project"]["pre-render"], config["project"]["post-render"]
    # Our `pdf` format needs the path of Quarto's template, which only a pre-render script is told.
    del config["format"]["pdf"]
    config["format"]["typst"] = "default"
    (folder / CONFIG).write_text(yaml.safe_dump(config, sort_keys=False), encoding="utf-8")


def create_project(folder: Path, settings: Settings) -> None:
    """An editable project that studies these settings' table, where it lies."""
    copied = _sources()
    tables = {name: _path_from(folder, file) for name, file in settings.files().items()}
    if settings.data == BUNDLED_TABLE:
        tables["data"] = "data/insurance.csv"
        copied |= {Path(name): PROJECT / name for name in (tables["data"], "data/README.md")}
    chosen = {
        n: list(own) if isinstance(own, tuple) else own for n, own in settings.chosen().items()
    }
    block = yaml.safe_dump({"study": tables | chosen}, sort_keys=False, allow_unicode=True)
    config = (PROJECT / CONFIG).read_text(encoding="utf-8")
    written = {
        Path(CONFIG): re.sub(r"(?m)^study:\n(?: .*\n)+", lambda _: block, config),
        # The Python that has this package, whichever one is first on the PATH.
        Path("_environment.local"): f"QUARTO_PYTHON='{Path(sys.executable).as_posix()}'\n",
    }
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give the new project's folder first, then the table")
    # A render fills these two folders, so what is in them now would be overwritten later.
    for name in (*written, *copied, Path("figures"), Path("_output")):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} exists, and init overwrites nothing; choose another folder"
            )
    _copy(copied, folder)
    for name, text in written.items():
        (folder / name).write_text(text, encoding="utf-8")


def _path_from(folder: Path, file: Path) -> str:
    """Relative if the two are neighbours, so that they can be moved together."""
    folder, file = folder.resolve(), file.parent.resolve() / file.name
    near = file.is_relative_to(folder.parent)
    return Path(os.path.relpath(file, folder) if near else file).as_posix()
