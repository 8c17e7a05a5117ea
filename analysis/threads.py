"""How the cores are used. numpy and pyarrow let Python's threads run side by side."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits

MANY_CELLS = 30_000  # with fewer, starting the threads takes longer than they save


def one_blas_thread() -> AbstractContextManager[object]:
    """On a busy machine, threads that wait for each other are far slower than one."""
    return threadpool_limits(1, "blas")  # type: ignore[no-any-return]


def side_by_side[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece], cells: int
) -> list[Result]:
    """`work` on each piece of a table of so many cells. Results and errors keep their order."""
    return list(as_they_come(work, pieces, cells))


def as_they_come[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece], cells: int
) -> Iterator[Result]:
    """The same, one result at a time, so that each can be used and let go."""
    if cells < MANY_CELLS:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        yield from cores.map(work, pieces)
