"""Quarto's own commands, on a project that `price-report init` wrote."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.request import urlopen

import nbformat
import pytest
from helpers import (
    ROOT,
    edit,
    homes,
    pdf_text,
    press,
    printed,
    quarto,
    run,
    run_notebook,
    snapshot,
    visible_text,
)
from stand_ins import drop_theme, shorten

from analysis.documents.stage import ASSETS
from analysis.files import quarto as runner
from analysis.files.template import copy_project

OWN_PAPER = """
```{python}
from analysis.documents.paper import Paper

paper = Paper.open()
study = paper.study
print("Rows priced:", len(study.predictions), "of", study.schema.source.file)
paper.say.mine()
```

```{python}
from analysis.tutorial.listing import code_block

code_block("import analysis", 'print(len(analysis.load("features.npz").y))')
```

::: {#fig-mine}
```{python}
import matplotlib.pyplot as plt

def residuals(study):
    return plt.subplots(subplot_kw={"title": "A plot of mine"})[1]

paper.figure(residuals)
```

A caption of mine.
:::

::: {#fig-nothing}
```{python}
paper.figure(lambda study: None, 'Never "shown"')
```

A caption of nothing.
:::

::: callout-note
A callout of mine.
:::
"""


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quarto")
    for name, seed in (("first.csv", 0), ("second.csv", 1)):
        homes(60, seed).to_csv(folder / name, index=False)
    run("init", "mine", "first.csv", cwd=folder, check=True)
    shorten(folder / "mine", OWN_PAPER)
    (folder / "mine/wording/mine.md").write_text(
        "% macro mine()\nThis is in my own words.\n% endmacro\n"
    )
    quarto(folder / "mine", "render")
    return folder


@pytest.fixture
def themed(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "copy") / "mine"


@pytest.fixture
def project(themed):
    drop_theme(themed)
    return themed


def published(project):
    return snapshot(project / "_output") | snapshot(project / "figures")


def table_of(folder):
    return json.loads((folder / "results.json").read_bytes())["data"]["file"]


def test_a_users_edits_show_in_both_formats(rendered):
    out = rendered / "mine/_output"
    for text in (visible_text(out / "report.html"), " ".join(pdf_text(out / "report.pdf").split())):
        for own in ("Rows priced: 60", "is in my own words", "A callout of mine"):
            assert own in text
        assert "A caption of mine" in text and "A caption of nothing" not in text
    assert pdf_text(out / "report.pdf").count("A plot of mine") == 1


def test_the_notebook_has_its_own_rows_only_from_the_file_beside_it(rendered, tmp_path):
    out = shutil.copytree(rendered / "mine/_output", tmp_path / "sent")
    text = (out / "report.ipynb").read_text(encoding="utf-8")
    assert str(rendered) not in text

    def says(folder):
        cells = run_notebook(nbformat.reads(text, 4).cells, folder)
        return "".join(printed(cell) for cell in cells if cell.cell_type == "code")

    assert says(out).endswith("42")
    assert "run on the bundled" in says(tmp_path)


@pytest.mark.parametrize(("documents", "stays"), [(["brief.qmd"], True), ([], False)])
def test_a_fresh_clone_loses_a_figure_only_when_every_document_is_drawn(project, documents, stays):
    shutil.rmtree(project / "_output")
    drawn, old = project / "figures/residuals-1.svg", project / "figures/old-1.svg"
    old.write_bytes(drawn.read_bytes().replace(drawn.name.encode(), old.name.encode()))
    quarto(project, "render", *documents, "--to", "html")
    assert drawn.exists() and old.exists() == stays


@pytest.mark.parametrize("made", ["pdf", "html", "ipynb"])
def test_one_format_leaves_no_other_from_other_data(themed, made):
    project = themed  # only a themed page lists its other formats
    edit(project / "_quarto.yml", "first.csv", "second.csv")
    documents = [] if made == "ipynb" else ["report.qmd"]
    quarto(project, "render", *documents, "--to", made)
    assert [file.name for file in project.glob("_output/report.*")] == [f"report.{made}"]
    read = pdf_text if made == "pdf" else visible_text
    assert "second.csv" in read(project / f"_output/report.{made}")
    assert table_of(project / "_output") == "second.csv"
    assert not (project / "_output/brief.ipynb").exists()
    assert b"Other Formats" not in (project / f"_output/report.{made}").read_bytes()


def test_pdf_and_typst_are_one_document_and_the_same_data_keeps_the_html(project):
    html, pdf = (project / "_output/report.html").read_bytes(), project / "_output/report.pdf"
    as_pdf = pdf_text(pdf)
    pdf.unlink()
    quarto(project, "render", "report.qmd", "--to", "typst")
    assert pdf_text(pdf) == as_pdf and (project / "_output/report.html").read_bytes() == html


@pytest.mark.parametrize("folder", ["site", "_output"])
def test_a_profile_renders_into_an_output_dir(project, folder):
    (project / "_quarto-b.yml").write_text("study:\n  data: ../second.csv\n")
    (project / folder).mkdir(exist_ok=True)
    (project / folder / "mine.txt").write_text("mine")
    quarto(project, "render", "report.qmd", "--profile", "b", "--output-dir", folder)
    assert table_of(project / folder) == "second.csv"
    assert "second.csv" in pdf_text(project / folder / "report.pdf")
    assert "second.csv" in visible_text(project / folder / "report.html")
    assert (project / folder / "mine.txt").read_text() == "mine"
    assert folder == "_output" or table_of(project / "_output") == "first.csv"


def test_an_output_dir_spares_a_users_document_and_outlives_a_failed_render(project):
    mine = project / "site/brief.html"
    mine.parent.mkdir()
    mine.write_text("mine")
    command = ("render", "brief.qmd", "--to", "html", "--output-dir", "site")
    assert "was not written by" in quarto(project, *command, check=False).stderr
    assert mine.read_text() == "mine"
    mine.unlink()
    edit(project / "_quarto.yml", "pipeline.py after", "missing.py")
    assert quarto(project, *command, check=False).returncode and mine.exists()
    edit(project / "_quarto.yml", "missing.py", "pipeline.py after")
    (project / "site/brief.pdf").write_text("mine, since the failure")
    assert "brief.pdf appeared during or after" in quarto(project, *command).stderr
    (kept,) = project.glob("site/previous/*/brief.pdf")
    assert kept.read_text() == "mine, since the failure"
    mine.write_text("edited")
    assert quarto(project, *command, check=False).returncode and mine.read_text() == "edited"


@pytest.mark.parametrize("unmade", ["gfm", "revealjs", "dashboard"])
def test_another_format_is_refused_in_one_line(project, unmade):
    before = published(project)
    done = quarto(project, "render", "brief.qmd", "--to", unmade, check=False)
    (line,) = (line for line in done.stderr.splitlines() if "Error:" in line)
    assert done.returncode and f"cannot be made as {unmade}" in line
    assert "stack" not in done.stderr.lower()
    assert published(project) == before


def git(folder, *words):
    return subprocess.check_output(["git", *words], cwd=folder, text=True)


def publish_pages(project, *arguments):
    """What `quarto publish gh-pages` leaves in a bare repository, as a folder."""
    origin, pages = project.parent / "origin.git", project.parent / "pages"
    git(project, "init", "--bare", origin)
    git(project, "init")
    git(project, "config", "user.name", "A tester")
    git(project, "config", "user.email", "tester@example.com")
    git(project, "commit", "--allow-empty", "--message", "Start")
    git(project, "remote", "add", "origin", origin)
    git(project, "push", "origin", "HEAD:refs/heads/gh-pages")
    edit(project / "_quarto.yml", "first.csv", "second.csv")
    quarto(project, "publish", "gh-pages", *arguments, "--no-prompt", "--no-browser")
    git(project, "clone", "--branch", "gh-pages", origin, pages)
    shutil.rmtree(pages / ".git")
    assert table_of(project / "_output") == "second.csv"
    return pages


@pytest.mark.parametrize(
    ("name", "endings"), [("report", ["html", "pdf", "ipynb"]), ("brief", ["html", "pdf"])]
)
def test_one_document_is_published_with_its_other_formats(project, name, endings):
    pages = publish_pages(project, f"{name}.qmd")
    wanted = {".nojekyll", "index.html", *(f"{name}.{ending}" for ending in endings)}
    wanted |= {"report-python.js"} if name == "report" else set()
    assert {file.as_posix() for file in snapshot(pages) if file.suffix != ".svg"} == wanted
    assert "second.csv" in visible_text(pages / "index.html")
    assert "second.csv" in pdf_text(pages / f"{name}.pdf")


def test_a_website_gets_the_documents_and_no_data_file(themed):
    page = (ROOT / "docs/publishing.md").read_text(encoding="utf-8")
    (themed / "_quarto-site.yml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    pages = publish_pages(themed, "--profile", "site")
    shutil.rmtree(pages / "site_libs")
    files = {file.as_posix() for file in snapshot(pages) if file.suffix != ".svg"}
    documents = {"report.html", "report.pdf", "report.ipynb", "brief.html", "brief.pdf"}
    documents |= {"report-python.js"}  # and not report-rows.js
    quartos_own = {".nojekyll", "index.html", "robots.txt", "search.json", "sitemap.xml"}
    assert files == documents | quartos_own
    assert "second.csv" in visible_text(pages / "report.html")
    assert "data:image/svg+xml" in (pages / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("what", [["report.qmd"], ["--profile", "site"]])
def test_a_published_page_runs_on_the_rows_that_are_shared(themed, browser, what):
    (themed / "_quarto-site.yml").write_text("project: {type: website}")
    edit(themed / "_quarto.yml", "  target:", "  share_rows: true\n  target:")
    pages = publish_pages(themed, *what)
    files = partial(SimpleHTTPRequestHandler, directory=pages)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server, browser.new_context() as context:
        Thread(target=server.serve_forever, daemon=True).start()
        page = context.new_page()
        name = "index.html" if "report.qmd" in what else "report.html"
        page.goto(f"http://127.0.0.1:{server.server_port}/{name}")
        assert press(page.locator(".listing").first) == "42"
        server.shutdown()


def test_with_no_way_to_fetch_python_the_render_succeeds_and_says_so(project, tmp_path):
    no_index = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PIP_NO_INDEX": "1"}
    said = quarto(project, "render", "report.qmd", "--to", "html", **no_index).stderr
    assert said.count("Fetching Python for the page") == said.count("cannot run its listings") == 1
    assert "made without its Python" in visible_text(project / "_output/report.html")
    assert not list(tmp_path.glob("cache/price-report/*.js"))


FAULTS = {
    "a misspelt block": ("_quarto.yml", "\nstudy:", "\nstuddy:", "`study:` seems to be meant"),
    "a bad option": ("_quarto.yml", "target: price", "target: prize", "no column 'prize'"),
    "a chunk": ("report.qmd", "len(study.predictions)", "1 / 0", "ZeroDivisionError"),
    "typst": (
        "assets/styles/paper.typ",
        "#let panels",
        "#no-such-thing\n#let panels",
        "no-such-thing",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_render_shows_its_cause_and_changes_nothing(project, fault):
    file, old, new, cause = FAULTS[fault]
    edit(project / "_quarto.yml", "first.csv", "second.csv")
    shutil.copytree(ROOT / "assets/styles", project / "assets/styles")  # these now win
    edit(project / file, old, new)
    before, done = published(project), quarto(project, "render", "--to", "pdf", check=False)
    assert done.returncode and cause in done.stderr and published(project) == before


def test_the_command_line_shows_typsts_errors_too(project):
    copy_project(project)
    shorten(project)
    edit(project / ASSETS / "styles/paper.typ", *FAULTS["typst"][1:3])
    with pytest.raises(runner.RenderError, match="no-such-thing"):
        runner.render(project, "pdf", "brief")


@contextmanager
def running(project, *arguments):
    log = (project.parent / "log").open("w")
    how = {"cwd": project, "stdout": log, "stderr": log, "start_new_session": True}
    with log, subprocess.Popen(["quarto", *arguments], **how) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGINT)


@contextmanager
def previewing(project, *document):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    def shows(name, words):
        with urlopen(f"http://127.0.0.1:{port}/{name}", timeout=60) as page:
            return words in page.read().decode()

    with running(project, "preview", *document, "--no-browser", "--port", str(port)):
        yield shows


def wait_for(holds):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(OSError):
            if holds():
                return
        time.sleep(0.2)
    raise AssertionError("it never happened")


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_an_interrupted_render_changes_nothing(project):
    edit(project / "_quarto.yml", "first.csv", "second.csv")
    before = published(project)
    with running(project, "render"):
        wait_for((project / "report.html").exists)  # the first format is made
    assert published(project) == before


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_preview_follows_the_wording_the_table_and_the_study_block(project):
    def after_render(number, words):
        # A page is served before its render ends, and Quarto can miss an edit made in between.
        log = project.parent / "log"
        wait_for(lambda: log.read_bytes().count(b"Watching files for changes") >= number)
        wait_for(lambda: shows("report.html", words))

    with previewing(project, "report.qmd") as shows:
        after_render(1, "first.csv")
        edit(project / "wording/mine.md", "my own words", "other words")
        after_render(2, "other words")
        homes(70).to_csv(project.parent / "first.csv", index=False)
        after_render(3, "Rows priced: 70")
        edit(project / "_quarto.yml", "first.csv", "second.csv")
        after_render(4, "second.csv")


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_a_preview_of_the_whole_project_finds_its_pages(project):
    shutil.copy(project / "brief.qmd", project / "index.qmd")
    edit(project / "_quarto.yml", "render: [report.qmd", "render: [index.qmd")
    with previewing(project) as shows:
        wait_for(lambda: shows("brief.html", "first.csv"))
