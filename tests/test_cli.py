import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from helpers import COMMAND, homes, pdf_text, run, snapshot
from stand_ins import short_command


@pytest.fixture(scope="session")
def earlier_output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    homes(seed=9).to_csv(folder / "earlier.csv", index=False)
    (folder / "out/figures").mkdir(parents=True)
    (folder / "out/figures/mine.svg").write_text("mine")
    run("render", "earlier.csv", "--to", "none", "--out", "out", cwd=folder, check=True)
    return folder / "out"


@pytest.fixture
def out(earlier_output, tmp_path):
    """A folder with an earlier run's output, and files of the user's own."""
    return shutil.copytree(earlier_output, tmp_path / "out")


def test_ends_with_the_findings_and_the_paths(tmp_path):
    done = run(
        "render",
        "--to",
        "none",
        cwd=tmp_path,
        env=os.environ | {"PATH": "", "PYTHONIOENCODING": "koi8-r"},
    )
    assert "stability limit" in done.stdout and "Cross-validating" in done.stderr
    assert Path(done.stdout.splitlines()[-1]) == Path("report/results.json")


def test_a_leak_is_a_question_and_then_a_warning(save, tmp_path):
    path = save(homes().assign(per_m2=lambda f: f.price / f.area))
    asked = run("render", path, "--to", "none", cwd=tmp_path)
    assert asked.returncode == 2 and len(asked.stderr.splitlines()) == 1
    assert "--drop per_m2" in asked.stderr and "--keep per_m2" in asked.stderr
    kept = run("render", path, "--to", "none", "--keep", "per_m2", cwd=tmp_path)
    assert kept.returncode == 0 and "too good to be true" in kept.stderr


@pytest.mark.parametrize(
    "arguments",
    [["missing.csv"], ["table.csv"], ["--target", "x"], ["--only", "brief", "--to", "ipynb"]],
)
def test_a_refusal_is_one_line_and_touches_nothing(save, out, arguments):
    before = snapshot(out)
    done = run("render", *arguments, "--out", out, cwd=save("").parent)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert snapshot(out) == before


def test_the_input_is_never_overwritten(out):
    (out / "results.csv").write_text(homes().to_csv(index=False))
    before, done = snapshot(out), run("render", out / "results.csv", "--out", out)
    assert done.returncode == 2 and snapshot(out) == before


def test_on_windows_no_kernel_outlives_the_render(monkeypatch, tmp_path):
    from analysis.files import quarto

    commands = []

    def record(command, **_):
        commands.append(command)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(quarto, "find_quarto", lambda: "quarto")
    monkeypatch.setattr(subprocess, "run", record)
    monkeypatch.setattr(sys, "platform", "win32")
    quarto.render(tmp_path, "all")
    assert "--no-execute-daemon" in commands[0]


def test_help_loads_no_heavy_library():
    code = "import sys, analysis.cli; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_missing_quarto_says_how_to_install_it(monkeypatch):
    from analysis.errors import RenderError
    from analysis.files.quarto import find_quarto

    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(RenderError, match=r"quarto\.org.*--to none"):
        find_quarto()


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script and signals")
@pytest.mark.parametrize("fault", ["fails", "is interrupted"])
def test_earlier_output_stays_whole_when_quarto(out, save, tmp_path, fault):
    fake = save(
        "#!/bin/sh\nexit 3\n" if fault == "fails" else "#!/bin/sh\nexec sleep 60\n", "quarto"
    )
    fake.chmod(0o755)
    before, path = snapshot(out), f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    with subprocess.Popen(
        [*COMMAND, "render", "--out", out], env=os.environ | {"PATH": path}, stderr=subprocess.PIPE
    ) as process:
        assert any(b"Rendering with Quarto" in line for line in process.stderr)
        if fault == "is interrupted":
            process.send_signal(signal.SIGTERM)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 1 and snapshot(out) == before


def test_two_renders_at_once_do_not_mix(out, save, tmp_path):
    tables = [save(homes(seed=seed), f"{seed}.csv") for seed in (1, 2)]
    options = "--only", "report", "--out", out
    command = short_command(tmp_path / "short")
    renders = [subprocess.Popen([*command, "render", table, *options]) for table in tables]
    assert [render.wait() for render in renders] == [0, 0]
    checksum = json.loads((out / "results.json").read_bytes())["data"]["sha256"]
    assert checksum in [hashlib.sha256(table.read_bytes()).hexdigest() for table in tables]
    assert checksum in (out / "report.html").read_text(encoding="utf-8")
    assert checksum in "".join(pdf_text(out / "report.pdf").split())
    assert (out / "figures/mine.svg").read_text() == "mine"


@pytest.mark.parametrize("kind", ["pdf", "ipynb"])
def test_one_format_alone(tmp_path, kind):
    options = "--to", kind, "--only", "report", "--out", tmp_path
    subprocess.run([*short_command(tmp_path / "short"), "render", *options], check=True)
    assert [file.name for file in tmp_path.glob("report.*")] == [f"report.{kind}"]


@pytest.mark.parametrize("name", ["results.csv", "predictions.csv", "model.json", "report.pdf"])
def test_a_file_of_the_users_is_named_before_training_and_kept(out, name):
    (out / name).write_text("mine")
    before, done = snapshot(out), run("render", "--out", out)
    assert done.returncode == 2 and snapshot(out) == before
    assert [name in line for line in done.stderr.splitlines()] == [True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that even root cannot write in")
def test_an_unwritable_folder_is_found_before_training():
    done = run("render", "--out", "/proc/report")
    assert done.returncode == 1
    assert ["cannot write in /proc" in line for line in done.stderr.splitlines()] == [True]


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
@pytest.mark.parametrize("most_bytes", [2000, 200_000])
def test_a_render_that_cannot_write_says_so_in_one_line(tmp_path, most_bytes):
    import resource

    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    done = run("render", "--to", "none", "--out", tmp_path / "out", preexec_fn=limit)
    *progress, error = done.stderr.splitlines()
    assert done.returncode == 1 and all(line.startswith("[") for line in progress)
    assert error.startswith("Error: cannot write to") and str(tmp_path / "out") in error


def test_zeros_are_answered_by_an_option_and_are_then_no_miss_of_predicts(save, tmp_path):
    table = save(homes().assign(price=lambda f: f.price.where(f.index % 4 > 0, 0)))
    render = "render", table, "--to", "none", "--out", tmp_path / "out"
    assert run(*render).returncode == 2
    assert "We left out some rows: 50 (a price of 0" in run(*render, "--zeros", "unknown").stdout
    assert "'price' in 150 rows" in run("predict", tmp_path / "out/model.json", table).stderr
