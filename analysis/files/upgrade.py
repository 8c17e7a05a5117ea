"""Bring a project from `price-report init` up to this version, and lose no edit."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import yaml

from analysis.errors import InputError
from analysis.files.merge import merge
from analysis.files.project import CONFIG, config_files
from analysis.files.template import (
    ENVIRONMENT,
    ORIGIN,
    Origin,
    python_line,
    study_block,
    with_study_block,
    write_texts,
)
from analysis.settings import PROJECT

KEPT = "_before-upgrade"  # Quarto renders nothing in a folder whose name starts so
# What else 0.2.0 and 0.3.0 put in a project. They left no record of it.
_UNRECORDED = {
    "wording": "brief-changes.md data.md explosion.md findings.md link.md log.md "
    "reproducibility.md residuals.md results.md scaling.md slips.md warmup.md",
    "assets": "appendices.lua equations.lua exercises.lua formats.lua notebook.lua paper.lua "
    "title.lua word.lua explorer.html explorer.js paper.js play.html play.js dark.scss paper.css "
    "paper.typ play.css word.docx fonts/OFL.txt fonts/stix-two-math.woff2 kernel/kernel.json",
}


@dataclass
class Upgrade:
    """What to do to a project. Each file goes by its path from there."""

    texts: dict[str, str] = field(default_factory=dict)  # to write
    removed: list[str] = field(default_factory=list)
    carried: list[str] = field(default_factory=list)  # whose edits are all in the new text
    kept: list[str] = field(default_factory=list)  # that may hold an edit which is not


def upgrade(project: Path) -> list[str]:
    """Returns what to tell the user."""
    if project.resolve() == PROJECT.resolve():
        raise InputError("this is the package's own checkout, which Git brings up to date")
    if not (config_files(project) and (project / "assets/pipeline.py").exists()):
        raise InputError(f"{project.resolve()} is not a project from `price-report init`")
    origin, current = Origin.of(project), Origin.of_this_version()
    if origin:
        origin.refuse_if_later_than(current)
    plan = _plan(project, origin, current)
    if origin == current and ENVIRONMENT not in plan.texts:
        return [f"The project is already that of price-report {current.version}."]
    _refuse_to_change_the_study(project, plan)
    folders = (project / (KEPT if turn == 1 else f"{KEPT}-{turn}") for turn in count(1))
    safe = next(folder for folder in folders if not folder.exists())
    _carry_out(plan, project, safe)

    lines = [f"The project is now that of price-report {current.version}."]
    if plan.carried:
        lines.append(f"Your edits are carried across in: {', '.join(plan.carried)}")
    if plan.kept:
        why = "Some edits could not be carried across" if origin else "Nothing says what you edited"
        lines.append(f"{why}, so these old files are kept in {safe.name}/: {', '.join(plan.kept)}")
    if any(name.startswith("assets/") for name in plan.removed):
        lines.append("A style or filter of your own now goes in assets/styles/ or assets/filters/.")
    return lines


def _refuse_to_change_the_study(project: Path, plan: Upgrade) -> None:
    """The block is carried across as text, which YAML's rarer forms would not survive."""
    config = config_files(project)[0]
    if config.name not in plan.texts:
        return
    with suppress(yaml.YAMLError, AttributeError):
        texts = config.read_bytes(), plan.texts[config.name]
        before, after = (yaml.load(text, yaml.BaseLoader).get("study") for text in texts)
        if before == after:
            return
    raise InputError(
        f"the `study:` block of {config.name} cannot be carried across, so nothing was changed; "
        "check that the file is valid YAML in UTF-8, with one indented option on each line"
    )


def _plan(project: Path, origin: Origin | None, current: Origin) -> Upgrade:
    config = config_files(project)[0].name  # which may end in .yaml
    block = study_block(_read(project / config))

    def as_given(files: dict[str, str]) -> dict[str, str]:
        """With the project's own study block, which is no edit."""
        others = {name: text for name, text in files.items() if name != CONFIG}
        return {config: with_study_block(files[CONFIG], block)} | others

    originals, newer = as_given(origin.files) if origin else {}, as_given(current.files)
    unrecorded = [f"{top}/{name}" for top, names in _UNRECORDED.items() for name in names.split()]
    plan = Upgrade()
    for name in dict.fromkeys([*newer, *(originals or unrecorded)]):
        _plan_file(plan, project, name, originals.get(name), newer.get(name))
    settings = _read(project / ENVIRONMENT) if (project / ENVIRONMENT).is_file() else ""
    # The Python that it names may have another version of the package.
    if python_line().strip() not in settings.splitlines():
        others = re.sub(r"(?m)^QUARTO_PYTHON=.*\n?", "", settings)
        plan.texts[ENVIRONMENT] = python_line() + others
        plan.kept += [ENVIRONMENT] if "\ufffd" in settings else []
    # The record comes last, so that an upgrade which is cut short is not taken for a whole one.
    plan.texts[ORIGIN] = current.as_json()
    return plan


def _plan_file(
    plan: Upgrade, project: Path, name: str, original: str | None, newer: str | None
) -> None:
    """A text is None where that version has no such file, or left no record of it."""
    if not (project / name).is_file():
        if newer is not None and original is None:  # otherwise its owner has deleted it
            plan.texts[name] = newer
        return
    edited = _read(project / name)
    if original is None or newer is None:
        text, is_clean = newer, edited == original
    else:
        text, is_clean = merge(original, edited, newer)
    if text is None:
        plan.removed.append(name)
    elif text != edited:
        plan.texts[name] = text
    if not is_clean or "\ufffd" in edited:  # which stands for a byte that is not UTF-8
        plan.kept.append(name)
    elif edited != original:
        plan.carried.append(name)


def _read(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")


def _carry_out(plan: Upgrade, project: Path, safe: Path) -> None:
    before = [(project / name).read_bytes() for name in plan.kept]
    try:
        for name in plan.kept:
            (safe / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(project / name, safe / name)
        write_texts(project, plan.texts)
    except OSError:
        # If nothing has changed, a second try should start afresh.
        if before == [(project / name).read_bytes() for name in plan.kept]:
            shutil.rmtree(safe, ignore_errors=True)
        raise
    for name in plan.removed:
        (project / name).unlink()
        if not any((project / name).parent.iterdir()):
            (project / name).parent.rmdir()
