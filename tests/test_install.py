"""The built wheel, away from the checkout, and the examples in the docs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import venv

import yaml
from helpers import ROOT, copy_checkout, homes, pdf_text, quarto
from stand_ins import short_command

from analysis import Settings, run_study

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_wheel_renders_predicts_and_inits_in_a_fresh_environment(tmp_path, save, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = copy_checkout(tmp_path / "source")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True)
    shutil.rmtree(source)
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    pins = "--constraint", ROOT / "requirements.txt"
    pip = sys.executable, "-m", "pip", "--python", tmp_path / "env"
    install = [*pip, "install", "--quiet", "--no-compile", *pins]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)

    def command(*words):
        subprocess.run([scripts / "price-report", *words], cwd=tmp_path, check=True)

    command("render", save(homes()), "--only", "report")  # and the brief below
    assert "table.csv" in pdf_text(tmp_path / "report/report.pdf")
    assert "table.csv" in (tmp_path / "report/report.html").read_text(encoding="utf-8")
    command("predict", "report/model.json", "table.csv", "--out", "priced.csv")
    assert len((tmp_path / "priced.csv").read_text(encoding="utf-8").splitlines()) == 201
    command("init", "mine", "table.csv")
    quarto(tmp_path / "mine", "render", "brief.qmd", "--to", "pdf")
    assert "table.csv" in pdf_text(tmp_path / "mine/_output/brief.pdf")


def test_every_example_in_the_docs_runs(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    kinds, command = set(), short_command(tmp_path / "short")
    for page in PAGES:
        names = {}
        for kind, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
            kinds.add(kind)
            if kind == "python":
                exec(code, names)
            elif kind == "yaml" and page.name == "publishing.md":  # test_quarto.py uses the site
                assert yaml.safe_load(code).keys() & {"project", "jobs"}
            elif kind == "yaml":
                run_study(Settings.from_block(yaml.load(code, yaml.BaseLoader)["study"]))
            elif kind == "console":
                for line in code.splitlines():
                    words = shlex.split(line.removeprefix("$ price-report"))
                    done = subprocess.run([*command, *words], capture_output=True, text=True)
                    assert done.returncode == 0, done.stderr
    assert kinds == {
        "python",
        "yaml",
        "console",
        "sh",
        "diff",
    }  # sh blocks install; .ci/run does that


def test_every_link_in_the_docs_leads_somewhere():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for target in re.findall(r'(?:\]\(|src=")(?!https:)([^)"#]+)', text):
            assert (page.parent / target).exists(), (page.name, target)
