"""Carry the edits that someone made to a text across to a newer version of that text."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Edit(NamedTuple):
    """The original's lines from `start` up to `end` become `lines`."""

    start: int
    end: int
    lines: list[str]

    def clashes_with(self, other: Edit) -> bool:
        """Edits that only touch clash too, since nothing says in which order they belong."""
        return self != other and self.start <= other.end and other.start <= self.end


def merge(original: str, edited: str, newer: str) -> tuple[str, bool]:
    """The newer text with every edit that does not clash with it, and whether that is all."""
    lines = original.splitlines(keepends=True)
    edits, updates = _edits(lines, edited), _edits(lines, newer)
    clean = [edit for edit in edits if not any(map(edit.clashes_with, updates))]
    # Lines that cannot be taken out may have been moved, and half a move would have them twice.
    if any(not edit.lines for edit in edits if edit not in clean):
        return newer, False
    wanted = [*updates, *(edit for edit in clean if edit not in updates)]
    for edit in sorted(wanted, reverse=True):  # from the end, so that no line number moves
        lines[edit.start : edit.end] = edit.lines
    return "".join(lines), len(clean) == len(edits)


def _edits(original: list[str], text: str) -> list[Edit]:
    lines = text.splitlines(keepends=True)
    steps = SequenceMatcher(None, original, lines, autojunk=False).get_opcodes()
    return [
        Edit(start, end, lines[first:last])
        for kind, start, end, first, last in steps
        if kind != "equal"
    ]
