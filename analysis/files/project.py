"""Read the `study:` block of a Quarto project."""

import difflib
import os
import re
from pathlib import Path
from typing import Any

import yaml

from analysis.errors import InputError
from analysis.settings import Settings

CONFIG = "_quarto.yml"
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
