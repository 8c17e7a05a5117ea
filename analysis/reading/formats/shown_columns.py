"""A workbook's column as it is shown, which is what the same sheet has when saved as CSV."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeGuard

import numpy as np
import pyarrow as pa

from analysis.reading.cells import is_most
from analysis.reading.formats.format_text import SectionWriter, cell_format, plain_digits
from analysis.reading.formats.typed import cell_text
from analysis.reading.plain import is_fraction
from analysis.reading.sheet import Shown

LONG = 1e10  # from here pyarrow prints a float with an exponent, which spoils an id
TOO_LONG = 1e15  # from here Excel would not show every digit of a number


def shown_column(
    cells: Sequence[object], stored: pa.ChunkedArray, codes: dict[int, str]
) -> Shown | None:
    """`codes` has the formats that add meaning, by position. None if it shows what it stores."""
    texts: dict[int, str] = {}
    writers: Counter[SectionWriter] = Counter()
    for at, code in codes.items():
        if _is_number(number := cells[at]):
            writer = cell_format(code).writer_for(number)
            texts[at] = writer.text(number).strip()
            writers[writer] += 1
    if not texts:
        return _long_numbers(stored)
    filled = [texts.get(at) or cell_text(cell) for at, cell in enumerate(cells)]
    commonest = writers.most_common(1)[0][0]
    shift = commonest.section.shift if is_most(len(texts), sum(map(_is_number, cells))) else 0
    return Shown(pa.chunked_array([filled], pa.string()), shift, commonest.is_code)


def _is_number(cell: object) -> TypeGuard[float]:
    return type(cell) in (int, float)  # which a bool is not


def _long_numbers(stored: pa.ChunkedArray) -> Shown | None:
    """Whole numbers in all their digits. A workbook stores even an id as a float."""
    if stored.type != pa.float64():
        return None
    values = stored.to_numpy()
    largest = np.nanmax(np.abs(values), initial=0)
    if largest < LONG or is_fraction(values).any():
        return None
    if largest < TOO_LONG:
        return Shown(stored.cast(pa.int64()), are_codes=True)
    digits = [None if number is None else plain_digits(number) for number in stored.to_pylist()]
    return Shown(pa.chunked_array([digits], pa.string()), are_codes=True)
