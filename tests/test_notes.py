import re
import shutil

import yaml
from helpers import ROOT, homes

from analysis import Settings
from analysis.brief import tables as brief_tables
from analysis.documents.stage import Stage
from analysis.documents.wording import Wording
from analysis.features.dataset import prepare
from analysis.files.pipeline import stage_study
from analysis.notes import WORDING, counted, note, worded
from analysis.tutorial import tables

PHRASES = (WORDING / "notes.yml").read_text(encoding="utf-8")


def test_a_count_of_one_is_singular_and_a_count_of_none_is_no_note():
    said = [worded(counted("rare_levels", count)) for count in (0, 1, 1200)]
    assert said == ["", "1 rare level", "1,200 rare levels"]


def test_a_users_braces_stay_text():
    assert worded([note("unit", unit="{unit.__class__}")]) == "in {unit.__class__}"


def test_the_phrases_are_those_that_the_source_asks_for():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "analysis").rglob("*.py"))
    kinds = set(yaml.safe_load(PHRASES))
    assert set(re.findall(r'\b(?:note|counted)\(\s*"(\w+)"', source)) <= kinds
    assert [kind for kind in kinds if f'"{kind}"' not in source] == []


def test_the_documents_and_results_use_the_projects_own_words(save, tmp_path):
    wording = shutil.copytree(WORDING, tmp_path / "wording")
    own = PHRASES.replace("constant: constant", "constant: immer gleich")
    own = own.replace("title lines skipped", "Titelzeilen")
    (wording / "notes.yml").write_text(own, encoding="utf-8")
    table = save("Homes\n" + homes().assign(land="UK").to_csv(index=False))
    stage = Stage(tmp_path)
    study = stage_study(prepare(Settings(table)), stage, tmp_path / "out", [], lambda step: None)
    saved = (stage.outputs / "results.json").read_text(encoding="utf-8")
    assert "immer gleich" in saved and "Titelzeilen" in saved
    assert "immer gleich" in tables.columns(study, wording)
    assert "immer gleich" in brief_tables.reading(study, wording)
    assert "Titelzeilen" in Wording(study, wording).row_counts(study.schema.source).text
