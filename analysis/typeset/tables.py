"""Tables as Markdown, whose cells stay text."""

from collections.abc import Iterable, Sequence

from analysis.typeset.text import Markdown, escape

type Cell = str | Markdown


def pipe_table(columns: dict[str, int], rows: Iterable[Sequence[Cell]]) -> str:
    """`columns` gives each heading's share of the width; a negative share aligns it right.

    A cell is shown as plain text, unless it is `Markdown`.
    """
    rules = ["-" * -width + ":" if width < 0 else ":" + "-" * width for width in columns.values()]
    cells = ([escape(cell) if isinstance(cell, str) else cell.text for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (list(columns), rules, *cells))


def bold(text: str) -> Markdown:
    return Markdown(f"**{escape(text)}**")
