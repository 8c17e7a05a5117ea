"""lab.ipynb: the exercises of the paper's notebook, with no solutions, and a score at the end."""

import json
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

type Cell = dict[str, Any]

_EXERCISES = 'id="sec-exercises"'
_TITLE = "# Lab: gradient descent\n\nYour name:\n\nRun the next cell first."
_SCORE = "# Your score, by each exercise's latest check. Run every cell again before you hand in.\n"


def write_lab(notebook: Path, lab: Path) -> None:
    """Nothing is written if the paper has lost its exercises."""
    content = json.loads(notebook.read_bytes())
    setup = [cell for cell in content["cells"] if "setup" in cell["metadata"].get("tags", [])]
    from_exercises = list(dropwhile(lambda cell: _EXERCISES not in _text(cell), content["cells"]))
    if not from_exercises:
        return
    heading, *rest = from_exercises
    exercises = takewhile(lambda cell: not _starts_a_section(cell), rest)
    score = setup[0] | {"id": "score", "metadata": {}, "source": f"{_SCORE}analysis.marks()"}
    title = {"cell_type": "markdown", "id": "title", "metadata": {}, "source": _TITLE}
    content["cells"] = [title, *setup, heading, *exercises, score]
    lab.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _text(cell: Cell) -> str:
    return "".join(cell["source"])


def _starts_a_section(cell: Cell) -> bool:
    return cell["cell_type"] == "markdown" and _text(cell).startswith("# ")
