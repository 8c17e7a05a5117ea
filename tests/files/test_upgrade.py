"""A project outlives the version that made it."""

import io
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from helpers import ROOT, edit, homes, quarto, run, snapshot, visible_text

from analysis import InputError, Settings
from analysis.files.merge import merge
from analysis.files.project import project_settings
from analysis.files.template import ORIGIN, create_project, require_up_to_date
from analysis.files.upgrade import upgrade

RELEASES = {"0.2.0": "c716481", "0.3.0": "3bd2bd2"}
BLOCK = "study: # mine\n  data: ../table.csv\n\n# the rooms are wrong\n  drop:\n  - rooms\n"
WORDS = "These are not causes."


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_versions_project_stops_upgrades_and_renders(release, save, tmp_path):
    archive = subprocess.run(["git", "archive", RELEASES[release]], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("the history that has the released versions is not here")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "old", filter="data")
    project, table = tmp_path / "mine", save(homes())
    init = "from analysis.cli import main; main()", "init", project, table, "--drop", "rooms"
    subprocess.run([sys.executable, "-c", *init], cwd=tmp_path / "old", check=True)
    assert not (project / ORIGIN).exists()
    edit(project / "brief.qmd", "# The answer", "# My answer")
    (project / "wording/mine.md").write_text("% macro mine()\nMine.\n% endmacro\n")
    before, settings = snapshot(project), project_settings(project)

    stopped = quarto(project, "render", check=False).stderr
    [line] = (line for line in stopped.splitlines() if line.startswith("Error:"))
    assert "price-report upgrade" in line and "Traceback" not in stopped
    said = run("upgrade", cwd=project, check=True).stdout
    assert "_before-upgrade/" in said and "brief.qmd" in said
    kept = snapshot(project) | snapshot(project / "_before-upgrade")
    assert all(kept[name] == old for name, old in before.items() if name.suffix != ".local")
    assert (project / "wording/mine.md").exists() and project_settings(project) == settings
    assert {file.name for file in project.glob("assets/*")} == {"pipeline.py", "references.bib"}
    quarto(project, "render", "brief.qmd", "--to", "html")
    assert "table.csv" in visible_text(project / "_output/brief.html")


@pytest.fixture
def project(save, tmp_path):
    create_project(tmp_path / "mine", Settings(save(homes())))
    return tmp_path / "mine"


def as_if_older(project, name, now, then):
    """As if the version that made the project had `then` in a file, where this one has `now`."""
    edit(project / name, now, then)
    record = json.loads((project / ORIGIN).read_bytes())
    record["files"][name] = record["files"][name].replace(now, then)
    (project / ORIGIN).write_text(json.dumps(record | {"version": "0.3.9"}))


def test_another_version_stops_only_if_its_documents_differ(project):
    edit(project / ORIGIN, '"version": "', '"version": "9.')
    require_up_to_date(project)
    as_if_older(project, "brief.qmd", WORDS, "Old words.")
    with pytest.raises(InputError, match=r"made by price-report 0\.3\.9.*`price-report upgrade`"):
        require_up_to_date(project)
    upgrade(project)
    require_up_to_date(project)


def test_clean_edits_and_the_study_block_are_carried_across(project):
    as_if_older(project, "brief.qmd", WORDS, "Old words.")
    as_if_older(project, "_quarto.yml", "fontsize: 10pt", "fontsize: 9pt")
    edit(project / "brief.qmd", "date-format: long", "date-format: iso")
    edit(project / "_quarto.yml", "study:\n  data: ../table.csv\n", BLOCK)
    edit(project / "_quarto.yml", "lang: en-GB", "lang: en-US")
    (project / "report.qmd").unlink()
    assert upgrade(project)[1:] == ["Your edits are carried across in: _quarto.yml, brief.qmd"]
    brief, config = ((project / name).read_text() for name in ("brief.qmd", "_quarto.yml"))
    assert WORDS in brief and "date-format: iso" in brief
    assert all(text in config for text in (BLOCK, "fontsize: 10pt", "lang: en-US"))
    assert not (project / "report.qmd").exists() and not (project / "_before-upgrade").exists()
    before = snapshot(project)
    upgrade(project)
    assert snapshot(project) == before


def test_an_edit_that_clashes_keeps_the_old_file_each_time(project):
    for folder in ("_before-upgrade", "_before-upgrade-2"):
        as_if_older(project, "brief.qmd", WORDS, "Old words.")
        edit(project / "brief.qmd", "Old words.", f"My words for {folder}.")
        assert upgrade(project)[1].endswith(f"kept in {folder}/: brief.qmd")
        assert WORDS in (project / "brief.qmd").read_text()
        assert f"My words for {folder}." in (project / folder / "brief.qmd").read_text()


def test_a_study_block_that_would_change_and_a_later_project_are_refused(project):
    edit(project / ORIGIN, '"version": "', '"version": "9.')
    with pytest.raises(InputError, match="install that or a later one"):
        upgrade(project)
    (project / ORIGIN).unlink()
    edit(project / "_quarto.yml", "study:\n", '"study":\n')
    before = snapshot(project)
    with pytest.raises(InputError, match="nothing was changed"):
        upgrade(project)
    assert snapshot(project) == before


def test_a_write_that_fails_changes_nothing(project, monkeypatch):
    (project / ORIGIN).unlink()
    edit(project / "brief.qmd", WORDS, "Mine.")
    before, write = snapshot(project), Path.write_text

    def until_the_disk_is_full(file, text, **options):
        if ORIGIN in file.name:
            raise OSError("No space left on device")
        return write(file, text, **options)

    monkeypatch.setattr(Path, "write_text", until_the_disk_is_full)
    with pytest.raises(OSError):
        upgrade(project)
    assert snapshot(project) == before


def test_a_later_record_of_another_layout_is_refused_by_a_render_too(project):
    (project / ORIGIN).write_text('{"version": "99.0.0"}')
    for step in (upgrade, require_up_to_date):
        with pytest.raises(InputError, match="install that or a later one"):
            step(project)


def test_the_project_is_pointed_at_this_python_and_keeps_its_other_variables(project):
    file = project / "_environment.local"
    ours = file.read_text()
    file.write_text(f"#{ours}QUARTO_PYTHON=/old/python\nMINE=1\n")
    assert len(upgrade(project)) == 1
    assert file.read_text() == f"{ours}#{ours}MINE=1\n"


def test_a_folder_that_is_no_project_is_left_alone(tmp_path):
    for folder in (tmp_path, ROOT):
        assert run("upgrade", folder).returncode == 2
    assert not snapshot(tmp_path)


@pytest.mark.parametrize(
    ("edited", "newer", "merged", "is_clean"),
    [
        ("Abcde", "abcdE", "AbcdE", True),
        ("abXcde", "abcd", "abXcd", True),
        ("aBcde", "aBcdE", "aBcdE", True),
        ("aBcde", "abcDe", "aBcDe", True),
        ("aBcde", "abCde", "abCde", False),
        ("AbcdX", "abcdE", "AbcdE", False),
        ("bcdea", "Abcde", "Abcde", False),  # a move is carried whole, or not at all
    ],
)
def test_edits_merge_unless_they_touch(edited, newer, merged, is_clean):
    original, edited, newer, merged = (
        "\n".join([*text, ""]) for text in ("abcde", edited, newer, merged)
    )
    assert merge(original, edited, newer) == (merged, is_clean)
