"""Findings on the model that is saved."""

from dataclasses import dataclass
from typing import Literal

from analysis.models.intervals import LEVEL
from analysis.results.study import Study


@dataclass(frozen=True)
class Saved:
    beats_mean: bool
    coverage: Literal["short", "near", "ample"] | None

    @classmethod
    def of(cls, study: Study) -> "Saved":
        best = study.pricer.experiment
        coverage = None
        if study.coverage is not None and study.pricer.interval:
            coverage = coverage_verdict(study.coverage, study.test_rows, study.held_out_rows)
        beats_mean = best != "baseline" and study.verdict("best", "baseline", "rmse") == "better"
        return cls(beats_mean, coverage)


def coverage_verdict(
    covered: float, test_rows: int, calibration_rows: int
) -> Literal["short", "near", "ample"]:
    """Short or ample if it is off the promise by over 3 points and 2 standard errors."""
    variance = LEVEL * (1 - LEVEL) * (1 / test_rows + 1 / calibration_rows)
    if abs(covered - LEVEL) <= max(0.03, 2 * variance**0.5):
        return "near"
    return "short" if covered < LEVEL else "ample"
