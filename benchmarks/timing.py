"""Time work, and print a row of the results table."""

import time
from collections.abc import Callable
from statistics import median


def seconds(work: Callable[[], object], repeats: int, warm_up: bool = True) -> float:
    if warm_up:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def memory_within(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    """Both sizes are in MiB."""
    ratio = ours / theirs
    cells = work, f"{ours:,.0f} MiB", peer, f"{theirs:,.0f} MiB", f"{ratio:.2f}x the memory"
    _print(cells, f"{target}x", ratio <= target)


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    ratio = theirs / ours
    _row(work, ours, peer, theirs, f"{ratio:.3g}x faster", f"{target}x", ratio >= target)


def within(work: str, ours: float, peer: str, theirs: float, target: float) -> None:
    ratio = ours / theirs
    _row(work, ours, peer, theirs, f"{ratio:.2f}x the time", f"{target}x", ratio <= target)


def _row(
    work: str, ours: float, peer: str, theirs: float, result: str, aim: str, met: bool
) -> None:
    def show(value: float) -> str:
        return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"

    _print((work, show(ours), peer, show(theirs), result), aim, met)


def _print(cells: tuple[str, ...], aim: str, met: bool) -> None:
    print(f"| {' | '.join(cells)} | {aim if met else f'{aim}, **missed**'} |", flush=True)


def under(work: str, ours: float, limit: float, unit: str) -> None:
    """For a figure that has a limit of its own, and no peer."""
    _print((work, f"{ours:.3g} {unit}", "", "", ""), f"{limit:g} {unit}", ours <= limit)
