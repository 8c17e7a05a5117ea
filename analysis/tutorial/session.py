"""Runs a page's listings, in the reader's browser. Each starts from where those above it ended."""

import ast
import io
import json
import linecache
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

LONGEST_OUTPUT = 10_000  # characters. A loop that prints for ever must not fill the memory
SHOWN_CALLS = 4  # of the reader's own lines in an error: the first, and the innermost
PLOTTED_LOSSES = 200  # as many as a small plot can show


class Session:
    def __init__(self) -> None:
        self._names: dict[str, Any] = {}
        self._done: list[tuple[str, dict[str, Any]]] = []  # each listing's text, and its names

    def run(self, above: list[str], source: str, check: str = "") -> dict[int, dict[str, Any]]:
        """Run a listing, after any of those `above` it whose text is new. Results go by position.

        So a listing prints the same however often it is run, and whatever has been run below it.
        """
        results = {}
        for position, text in enumerate(above):
            if [done for done, _ in self._done[position : position + 1]] != [text]:
                results[position] = self._run_at(position, text)
        results[len(above)] = last = self._run_at(len(above), source, on_copies=True)
        if check and not last["error"]:
            marked = _execute(check, "<check>", self._names)
            last["verdict"] = marked["printed"] or f"Not yet. {marked['error'].splitlines()[-1]}"
        return results

    def run_json(self, request: str) -> str:
        return json.dumps(self.run(**json.loads(request)))

    def _run_at(self, position: int, source: str, on_copies: bool = False) -> dict[str, Any]:
        del self._done[position:]
        before: dict[str, Any] = self._done[-1][1] if self._done else {"__name__": "__main__"}
        self._names.clear()  # the same dictionary throughout, as every function refers to it
        for name, value in before.items():
            # A reader's `X *= 2` must not double the X of the listings above.
            is_copied = on_copies and isinstance(value, np.ndarray)
            self._names[name] = value.copy(order="K") if is_copied else value
        losses = self._names.get("losses")
        result = _execute(source, f"<listing {position + 1}>", self._names)
        if self._names.get("losses") is not losses:
            result["losses"] = _to_plot(self._names.get("losses"))
        self._done.append((source, dict(self._names)))
        return result


class _Capped(io.StringIO):
    def write(self, text: str) -> int:
        room = LONGEST_OUTPUT - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "\n(and more)")
        return len(text)


def _execute(source: str, file: str, names: dict[str, Any]) -> dict[str, Any]:
    """As a notebook does it: a last line that has a value shows that value."""
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    printed, error = _Capped(), ""
    with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # as in the render, where an overflow is the lesson
        try:
            code = ast.parse(source, file)
            ends_in_a_value = code.body and isinstance(code.body[-1], ast.Expr)
            last = [code.body.pop()] if ends_in_a_value else []
            exec(compile(code, file, "exec"), names)
            exec(compile(ast.Interactive(last), file, "single"), names)
        except BaseException as raised:  # `exit()` too, which must not end the session
            error = _in_the_readers_lines(raised, file)
    return {"printed": printed.getvalue().rstrip(), "error": error}


def _in_the_readers_lines(error: BaseException, file: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == file:
        line = (error.text or "").strip()
        return f"Line {error.lineno}: {line}\n{type(error).__name__}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    calls = [frame for frame in frames if frame.filename.startswith("<listing")]
    del calls[1 : 1 - SHOWN_CALLS]
    lines = [
        f"Line {call.lineno}{'' if call.filename == file else ' of a listing above'}: {call.line}"
        for call in calls
    ]
    return "\n".join([*lines, f"{type(error).__name__}: {error}"])


def _to_plot(losses: Any) -> list[tuple[int, float]]:
    """Some epochs, each with the log of its loss, for as long as that is a number."""
    if not (isinstance(losses, np.ndarray) and losses.ndim == 1 and losses.dtype == float):
        return []
    epochs = np.flatnonzero(np.isfinite(losses) & (losses > 0))
    some = epochs[np.linspace(0, len(epochs) - 1, min(len(epochs), PLOTTED_LOSSES)).astype(int)]
    return list(zip(some.tolist(), np.log10(losses[some]).tolist(), strict=True))
