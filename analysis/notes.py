"""What was done to a table on its way in, as data. wording/notes.yml puts it into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, SupportsInt

from analysis.settings import PROJECT

WORDING = PROJECT / "wording"


@dataclass(frozen=True)
class Note:
    kind: str  # a key of notes.yml
    values: dict[str, Any]  # text, numbers, or a list of further notes


def note(kind: str, **values: Any) -> Note:
    return Note(kind, values)


def counted(kind: str, count: SupportsInt, **values: Any) -> list[Note]:
    """A note on so many things, or none if there are none."""
    return [note(kind, count=int(count), **values)] if int(count) else []


def worded(notes: Iterable[Note], wording: Path = WORDING) -> str:
    """As plain text, in the words of a project's `wording` folder."""

    def words(part: Note) -> str:
        phrase = _phrases(wording)[part.kind]
        if isinstance(phrase, list):
            singular, plural = phrase
            phrase = singular if part.values["count"] == 1 else plural
        values = {
            name: worded(value, wording) if isinstance(value, list) else value
            for name, value in part.values.items()
        }
        return phrase.format(**values)

    return "; ".join(map(words, notes))


@cache
def _phrases(wording: Path) -> dict[str, str | list[str]]:
    import yaml  # most tables are priced without a note, and need not wait for it

    return dict(yaml.safe_load((wording / "notes.yml").read_bytes()))
