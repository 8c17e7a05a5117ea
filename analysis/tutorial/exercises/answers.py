"""Look at a reader's answer, and say what is wrong with it without giving the right one away."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array

BY_HAND = 5e-3  # lets a number be rounded to three digits
NEARLY = 0.03  # what rounding to two digits can cost, as from 1.667 to 1.7
BY_CODE = 1e-6  # leaves room for another order of sums, and for nothing else
SHOWN_ENTRIES = 4  # of an array, which is enough to recognise it


class NotYet(Exception):
    """Its message is for the reader."""


def filled(answer: Any) -> Any:
    """The answer, unless it still holds a blank. A blank gets no hint."""
    parts = answer if isinstance(answer, tuple | list) else [answer]
    if any(part is ... for part in parts):
        raise NotYet("Put your answer in place of each `...`.")
    return answer


def result_of(function: Callable[..., Any], *arguments: Any) -> Any:
    """The reader's function gets copies, so that it cannot change what it is marked against."""
    if not callable(filled(function)):
        raise NotYet("This exercise asks for a function. Keep its `def` line.")
    result = function(*(np.copy(x) if isinstance(x, np.ndarray) else x for x in arguments))
    if result is None:
        raise NotYet("Your function gives back nothing. Is its `return` missing?")
    return filled(result)


def parts_of(result: Any, names: Sequence[str]) -> Sequence[Any]:
    """A result that should be several things."""
    is_flat_array = isinstance(result, np.ndarray) and result.shape == (len(names),)
    if not (isinstance(result, tuple | list) or is_flat_array) or len(result) != len(names):
        raise NotYet(f"Give {len(names)} things, with commas between: {', '.join(names)}.")
    return list(result)


def as_shaped(part: str, answer: Any, shape: tuple[int, ...]) -> Array:
    """The answer as numbers of this shape. One number may come in an array of its own."""
    try:
        numbers = np.asarray(filled(answer), dtype=float)
    except (TypeError, ValueError):
        raise NotYet(f"Your {part} is {answer!r:.60}, which is not made of numbers.") from None
    if answer is None:
        raise NotYet(f"Your {part} is None, and not a number.")
    if numbers.shape == shape or (shape == () and numbers.size == 1):
        return numbers.reshape(shape)
    wanted = f"have shape {shape}" if shape else "be one number"
    has_spare_axis = numbers.ndim > len(shape) > 0
    advice = " An (m, 1) array less an (m,) array makes an m by m table." * has_spare_axis
    raise NotYet(f"Your {part} has shape {numbers.shape}, and should {wanted}.{advice}")


def is_close(numbers: ArrayLike, other: ArrayLike, tolerance: float) -> bool:
    # For an entry that should be zero.
    floor = BY_CODE * np.abs(np.asarray(other, dtype=float)).max()
    return bool(np.allclose(numbers, other, tolerance, floor))


def compare(
    part: str,
    answer: Any,
    right: ArrayLike,
    slips: Mapping[str, ArrayLike],
    hint: str,
    tolerance: float = BY_CODE,
) -> None:
    """`slips` has what each usual slip gives, and `hint` is for any other wrong answer."""
    numbers = as_shaped(part, answer, np.shape(right))
    if is_close(numbers, right, tolerance):
        return
    causes = (slip for slip, gives in slips.items() if is_close(numbers, gives, tolerance))
    cause = next(causes, None)
    if tolerance == BY_HAND and is_close(numbers, right, NEARLY):
        hint = f"That is close. If you rounded, give more digits. If not: {hint}"
    advice = f"That is what you get if {cause}." if cause else hint
    raise NotYet(f"Your {part} is {written(numbers)}. {advice}")


def written(numbers: Array) -> str:
    entries = [
        f"{number:,.5g}" if abs(number) < 1e4 else f"{number:.6g}" for number in numbers.flat
    ]
    if numbers.ndim == 0:
        return entries[0]
    more = " ..." if len(entries) > SHOWN_ENTRIES else ""
    return f"[{' '.join(entries[:SHOWN_ENTRIES])}{more}]"


def rmse(actual: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))
