from pathlib import Path

import pytest
from helpers import snapshot

from analysis import InputError
from analysis.files.publish import publish


@pytest.fixture
def out(tmp_path):
    publish(
        finished(tmp_path / "old", results_json="0", model_json="0", report_pdf="0"),
        tmp_path / "out",
    )
    return tmp_path / "out"


def finished(folder, **files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return folder


@pytest.mark.parametrize("failing_move", range(7))
def test_a_swap_that_fails_midway_is_undone(out, tmp_path, monkeypatch, failing_move):
    before, replace, moves = snapshot(out), Path.replace, iter(range(99))

    def flaky(source, target):
        if next(moves) == failing_move:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(KeyboardInterrupt):
        publish(finished(tmp_path / "new", results_json="1", model_json="2"), out)
    assert snapshot(out) == before


def test_only_our_own_outdated_report_is_removed(tmp_path):
    out = tmp_path / "out"
    publish(finished(tmp_path / "a", results_json="1", report_pdf="p", report_html="h"), out)
    assert publish(finished(tmp_path / "b", results_json="1"), out).removed == []
    (out / "report.html").write_text("edited by the user")
    assert publish(finished(tmp_path / "c", results_json="2"), out).removed == [out / "report.pdf"]
    assert (out / "report.html").exists() and not (out / "report.pdf").exists()


def test_a_project_replaces_its_own_notebook_but_not_a_readers_answers(tmp_path):
    out = tmp_path / "out"
    for name in "ab":
        publish(finished(tmp_path / name, results_json=name, report_ipynb=name), out, tmp_path)
    (out / "report.ipynb").write_text("my answers")
    with pytest.raises(InputError, match=r"report\.ipynb"):
        publish(finished(tmp_path / "c", results_json="c", report_ipynb="c"), out, tmp_path)
    assert (out / "report.ipynb").read_text() == "my answers"


def test_a_figure_of_the_users_is_never_overwritten(out, tmp_path):
    new = finished(tmp_path / "new", results_json="1")
    for folder in (new, out):
        (folder / "figures").mkdir()
        (folder / "figures/losses-1.svg").write_text(folder.name)
    before = snapshot(out)
    with pytest.raises(InputError, match=r"losses-1\.svg"):
        publish(new, out)
    assert snapshot(out) == before
