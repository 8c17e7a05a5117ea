"""`check` marks one exercise, and `marks` adds them up."""

import traceback
from typing import Any

import numpy as np

from analysis.tutorial.exercises.answers import NotYet
from analysis.tutorial.exercises.checks import CHECKS

_is_right: dict[str, bool] = {}  # of each exercise, by its latest check


def check(exercise: str, *answers: Any) -> None:
    """Print "Right.", or "Not yet." and what is wrong."""
    mark = CHECKS[exercise]
    _is_right[exercise] = False
    try:
        with np.errstate(all="ignore"):  # a wrong answer may well overflow
            praise = mark(*answers)
    except NotYet as fault:
        print(f"Not yet. {fault}")
    except Exception as error:  # a reader's function can fail in any way
        print(f"Not yet. {_explained(error)}")
    else:
        _is_right[exercise] = True
        print(f"Right. {praise or ''}".strip())


def marks() -> None:
    """Print the score, by each exercise's latest check."""
    to_do = [str(at) for at, name in enumerate(CHECKS, 1) if not _is_right.get(name)]
    left = f" Still to do: {', '.join(to_do)}." if to_do else ""
    print(f"Score: {len(CHECKS) - len(to_do)} of {len(CHECKS)}.{left}")


def _explained(error: Exception) -> str:
    if "ellipsis" in str(error):
        return "Put your answer in place of each `...`."
    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.line for frame in frames if frame.name.startswith("my_")), None)
    place = f", in the line `{line}`" if line else ""
    if "bitwise_xor" in str(error) or "for ^" in str(error):
        return f"Your code stopped{place}. In Python a power is written `**`, and not `^`."
    return f"Your code stopped{place}, with {type(error).__name__}: {error}"
