"""Findings on the `shaped` model, and on the model that is saved."""

from dataclasses import dataclass
from math import expm1
from typing import Literal

from analysis.models.intervals import LEVEL
from analysis.models.training import MARGIN
from analysis.results.pair_map import leading_pairs
from analysis.results.study import Study
from analysis.results.weights import Weight


@dataclass(frozen=True)
class Jump:
    """A 0-or-1 term, and what it adds: an amount, or on the log a share of the price."""

    name: str
    rises: bool
    size: float


@dataclass(frozen=True)
class Shaped:
    on_log: bool
    plain_error: float  # in cross-validation
    log_error: float
    level: bool  # the two are too close for the log link to be chosen
    extra: list[Weight]  # the terms and tables that the search found
    pair: tuple[str, ...] | None  # the columns of its leading product, if the search paid off
    jump: Jump | None

    @classmethod
    def of(cls, study: Study) -> "Shaped":
        on_log, weights = study.formula("shaped").multiplies, study.shaped_weights
        extra = [one for one in weights if one.found]
        paid = study.verdict("shaped", "scaled", "rmse") == "better"
        products = [one for one in extra if paid and len(one.columns) == 2]
        pairs = leading_pairs(study.formula("shaped"), study.schema.features, study.sample.train)
        jumps = (
            Jump(
                one.name, one.weight > 0, abs(expm1(min(one.weight, 50)) if on_log else one.weight)
            )
            for one in products
            if one.switch and one.columns == weights[0].columns
        )
        plain, *logs = study.validation.errors_by_way["shaped"]
        level = not on_log and min(logs) <= plain * (1 + MARGIN)
        return cls(
            on_log,
            plain,
            min(logs),
            level,
            extra,
            pairs[0] if paid and pairs else None,
            next(jumps, None),
        )


@dataclass(frozen=True)
class Saved:
    beats_mean: bool
    rival: str | None  # a model that did better on the test rows than the one chosen
    coverage: Literal["short", "near", "ample"] | None

    @classmethod
    def of(cls, study: Study) -> "Saved":
        best, saved_rmse = study.pricer.experiment, study.guarded["best"].rmse or 0
        rivals = (
            name
            for name, result in study.experiments.items()
            if name != best
            and study.verdict(name, "scaled", "rmse") == "better"
            and (result.test.rmse or 0) < saved_rmse
        )
        coverage = None
        if study.coverage is not None and study.pricer.interval:
            coverage = coverage_verdict(study.coverage, study.test_rows, study.validation.rows)
        beats_mean = best != "baseline" and study.verdict("best", "baseline", "rmse") == "better"
        return cls(beats_mean, next(rivals, None), coverage)


def coverage_verdict(
    covered: float, test_rows: int, calibration_rows: int
) -> Literal["short", "near", "ample"]:
    """Short or ample if it is off the promise by over 3 points and 2 standard errors."""
    variance = LEVEL * (1 - LEVEL) * (1 / test_rows + 1 / calibration_rows)
    if abs(covered - LEVEL) <= max(0.03, 2 * variance**0.5):
        return "near"
    return "short" if covered < LEVEL else "ample"
