"""Tell the figures that we drew from the user's own, in a folder that holds both."""

from pathlib import Path

_SVG_HEADER_BYTES = 2000  # matplotlib writes the metadata, with our signature, within these


def signature(figure: Path) -> str:
    """Written into each figure. It holds the file's name, so a renamed copy is the user's."""
    return f"price-report {figure.name}"


def is_our_figure(file: Path) -> bool:
    with file.open("rb") as content:
        return f">{signature(file)}<".encode() in content.read(_SVG_HEADER_BYTES)
