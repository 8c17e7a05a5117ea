import pytest
from helpers import homes, run, snapshot

from analysis import InputError, Settings
from analysis.files.project import project_settings
from analysis.files.quarto import output_folder

BASE = "study:\n  data: a.csv\n  target: 007\n  drop: [no]\n"


def test_profiles_merge_as_quarto_merges_them(save, tmp_path, monkeypatch):
    save(BASE, "_quarto.yml")
    save("study: {seed: 1, drop: [x]}", "_quarto-a.yml")
    save("study: {seed: 2, epochs: 50, learning_rate: 1e-3}", "_quarto-b.yaml")
    monkeypatch.setenv("QUARTO_PROFILE", "a,b")
    wanted = Settings("a.csv", "007", seed=1, drop=["no", "x"], epochs=50, learning_rate=0.001)
    assert project_settings(tmp_path) == wanted


@pytest.mark.parametrize("ending", ["yml", "yaml"])
def test_the_local_file_has_the_last_word(save, tmp_path, monkeypatch, ending):
    save(BASE, f"_quarto.{ending}")
    save("study: {seed: 1}", "_quarto-a.yml")
    save("study: {seed: 2}", f"_quarto.{ending}.local")
    monkeypatch.setenv("QUARTO_PROFILE", "a")
    assert project_settings(tmp_path).seed == 2


def test_quartos_connect_profile_needs_no_file_but_may_have_one(save, tmp_path, monkeypatch):
    save(BASE, "_quarto.yml")
    monkeypatch.setenv("QUARTO_PROFILE", "connect")
    assert project_settings(tmp_path).seed == 0
    save("study: {seed: 1}", "_quarto-connect.yml")
    assert project_settings(tmp_path).seed == 1


@pytest.mark.parametrize("folder", ["_output", "."])
def test_a_site_may_not_hold_the_data_files(save, tmp_path, monkeypatch, folder):
    save("project: {type: website}", "_quarto.yml")
    monkeypatch.setenv("QUARTO_PROJECT_OUTPUT_DIR", str(tmp_path / folder))
    with pytest.raises(InputError, match="would upload _output/"):
        output_folder(tmp_path)


@pytest.mark.parametrize(
    ("base", "profile", "cause"),
    [
        ("lang: en", "", "no `study:` block"),
        ("study:\ndata: a.csv", "", "indented"),
        (BASE.replace("study", "Study"), "", "seems to be meant"),
        (BASE, "stduy: {seed: 1}", "_quarto-a.yml has `stduy:`"),
        (BASE, None, "no file _quarto-a.yml"),
        (BASE + "  epochs: many", "", "epochs must be"),
        (BASE + "  title: [a, b]", "", "title must be"),
    ],
)
def test_a_wrong_block_is_an_error(save, tmp_path, monkeypatch, base, profile, cause):
    save(base, "_quarto.yml")
    if profile is not None:
        save(profile, "_quarto-a.yml")
    monkeypatch.setenv("QUARTO_PROFILE", "a")
    with pytest.raises(InputError, match=cause):
        project_settings(tmp_path)


def test_init_writes_the_options_as_they_were_typed(save, tmp_path):
    save(homes().rename(columns={"rooms": "no", "town": "a: #b"}))
    options = "--drop", "no", "--categorical", "a: #b", "--title", r"1.50 \1", "--epochs", "50"
    run("init", "mine", "table.csv", *options, cwd=tmp_path, check=True)
    wanted = {"drop": "no", "categorical": "a: #b", "title": r"1.50 \1", "epochs": 50}
    assert project_settings(tmp_path / "mine") == Settings("../table.csv", "price", **wanted)


@pytest.mark.parametrize("own", ["_quarto.yml", "report.qmd", "wording/paper.md", "figures/a.svg"])
def test_init_overwrites_nothing(tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("mine")
    before, done = snapshot(tmp_path), run("init", tmp_path)
    assert done.returncode == 2 and own.split("/")[0] in done.stderr
    assert snapshot(tmp_path) == before


def test_init_with_no_table_brings_the_bundled_one(tmp_path):
    run("init", tmp_path, check=True)
    assert (tmp_path / project_settings(tmp_path).data).is_file()
