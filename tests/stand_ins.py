"""Short documents, for tests of the pipeline and not of the paper."""

import re
import sys

from helpers import ROOT

from analysis.files.template import copy_project

PAPER = """
```{python}
from analysis.documents.paper import Paper

source = Paper.open().study.schema.source
print(source.file, source.sha256, sep="\\n")
```
"""
# With no chunk it starts no kernel.
BRIEF = """---
title: Of {table}
format: {html: default, typst: default}
metadata-files: [.quarto/price-report/metadata.yml]
---

A short brief.
"""


def shorten(project, paper=PAPER):
    """The paper keeps its real header."""
    header = (ROOT / "report.qmd").read_text(encoding="utf-8").split("---")[1]
    (project / "report.qmd").write_text(f"---{header}---\n{paper}", encoding="utf-8")
    (project / "brief.qmd").write_text(BRIEF, encoding="utf-8")


def drop_theme(project):
    """Compiling and embedding it is most of the time that a short page takes."""
    config = project / "_quarto.yml"
    text, found = re.subn(r"(?m)^    theme: .*$", "    minimal: true", config.read_text("utf-8"))
    assert found == 1
    config.write_text(text, encoding="utf-8")


def short_command(folder):
    """`price-report`, with short documents in place of the bundled ones."""
    copy_project(folder)
    shorten(folder)
    (folder / "_quarto.yml").write_bytes((ROOT / "_quarto.yml").read_bytes())
    drop_theme(folder)
    code = (
        "from pathlib import Path; from analysis import cli; from analysis.files import template; "
        f"template.PROJECT = Path({str(folder)!r}); cli.main()"
    )
    return [sys.executable, "-c", code]
