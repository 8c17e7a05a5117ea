import os
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The user's input is refused. The message is one line that names the cause and the fix."""


class RenderError(RuntimeError):
    """The input was good, but Quarto is missing or failed."""


@contextmanager
def writing(destination: str | os.PathLike[str]) -> Iterator[None]:
    """A full disk names no file, and a draft's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        # The new error has no errno, because click exits in silence on that of a closed pipe.
        raise OSError(f"cannot write to {destination}: {error.strerror or error}") from None
