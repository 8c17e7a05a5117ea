import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import snapshot

from analysis import InputError, Settings
from analysis.files.ownership import DATA_FILES, check_destination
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


@pytest.mark.parametrize("failing_move", range(5))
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


def run_on(folder, table, model):
    results = json.dumps({"data": {"sha256": table}, "model": model})
    return finished(folder, results_json=results, model_json=model)


def models(out):
    """Each model, once it is checked that it lies beside its own results."""
    found = {file.parent: file.read_text() for file in out.rglob("model.json")}
    for folder, model in found.items():
        assert json.loads((folder / "results.json").read_text())["model"] == model
    return sorted(found.values())


def test_every_replaced_model_is_kept_once(tmp_path):
    out = tmp_path / "out"
    runs = [("jan", "a"), ("feb", "b"), ("mended", "c"), ("mended", "c"), ("mended", "d")]
    for number, (table, model) in enumerate(runs):
        publish(run_on(tmp_path / str(number), table, model), out)
    assert models(out) == list("abcd")
    assert (out / "previous/model.json").read_text() == "b"


def test_renders_at_once_lose_no_model(tmp_path):
    runs = [run_on(tmp_path / name, name, name) for name in "abcdef"]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda run: publish(run, tmp_path / "out"), runs))
    assert models(tmp_path / "out") == list("abcdef")


def test_a_project_does_not_replace_a_users_document(tmp_path):
    out = finished(tmp_path / "out", report_html="mine")
    with pytest.raises(InputError, match=r"report\.html"):
        publish(finished(tmp_path / "a", results_json="a", report_html="a"), out, tmp_path)


KILLED_PUBLISHER = """
import os, signal, sys
from itertools import count
from pathlib import Path
from analysis.files.publish import publish

for case in sys.argv[1:]:
    if os.fork() == 0:
        changes = count()

        def kill(event, arguments):
            changing = event in ("os.rename", "os.remove", "os.mkdir", "shutil.copyfile")
            if changing and next(changes) == int(Path(case).name):
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(kill)
        publish(Path(case, "new"), Path(case, "out"))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_kill_at_any_step_loses_no_model_and_blocks_nothing(tmp_path):
    start = tmp_path / "start"
    for name in "ab":
        publish(run_on(tmp_path / name, name, name), start / "out")
    run_on(start / "new", "c", "c")
    cases = [shutil.copytree(start, tmp_path / str(step)) for step in range(70)]
    ends = subprocess.check_output([sys.executable, "-c", KILLED_PUBLISHER, *cases]).split()
    assert (int(ends[0]), int(ends[-1])) == (-signal.SIGKILL, 0)
    for case in cases:
        out = case / "out"
        seen = {file.read_text() for file in out.rglob("model.json")}
        assert seen >= {"a", "b"} and (out / "model.json").exists()
        check_destination(out, Settings(), DATA_FILES)
        publish(run_on(case / "next", "d", "d"), out)
        assert models(out) == sorted(seen | {"d"})
        assert not [*out.rglob(".price-report-new-*"), *out.rglob(".price-report-old-*")]
