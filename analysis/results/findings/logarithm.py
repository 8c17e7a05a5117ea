"""Findings on the log of the target."""

from dataclasses import dataclass
from math import expm1
from typing import Literal

from analysis.results.study import Study

SKEWED = 0.5  # the usual rule of thumb for a skewness worth noticing
BIASED = 0.02  # a mean prediction this far from the mean price


@dataclass(frozen=True)
class Logarithm:
    defined: bool
    lean: Literal["right", "left", "none"]  # the side of the target's long tail
    evens_it_out: bool
    near_one: bool  # where log(1 + y) is far from a true log
    rmse: str | None  # the verdicts on `log` against `scaled`
    mape: str | None
    verdict: str

    @classmethod
    def of(cls, study: Study) -> "Logarithm":
        target = study.target
        rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
        wrecked = bool(study.deciding_rows("log", "scaled"))
        return cls(
            defined=target.log_skew is not None,
            lean="right" if target.skew > SKEWED else "left" if target.skew < -SKEWED else "none",
            evens_it_out=target.log_skew is not None and abs(target.log_skew) < abs(target.skew),
            near_one=target.median < 3,
            rmse=rmse,
            mape=mape,
            verdict=overall_verdict(rmse, mape, wrecked),
        )


def overall_verdict(rmse: str | None, mape: str | None, wrecked: bool) -> str:
    if rmse is None or rmse == "unknown":
        return "untried" if rmse is None else "unknown"
    if wrecked or "unsteady" in (rmse, mape):
        return "few_rows"
    if mape == "better":
        return {"better": "both", "worse": "relative_not_squared"}.get(rmse, "relative")
    if rmse == "better":
        return "squared_not_relative" if mape == "worse" else "squared"
    if "worse" in (rmse, mape):
        return "worse_on_one" if "tie" in (rmse, mape) else "worse"
    return "tie"


@dataclass(frozen=True)
class Smearing:
    factor: float
    result: Literal["extremes", "over", "under", "right"]  # "extremes": over, through a few rows
    extreme_rows: int
    factor_without_them: float

    @classmethod
    def of(cls, study: Study) -> "Smearing | None":
        if study.trimmed_smearing is None:
            return None
        rows, trimmed = study.trimmed_smearing
        factor = study.formula("log_smeared").transform.factor
        bias = study.mean_ratios["log_smeared"] - 1
        if bias > BIASED:
            return cls(factor, "extremes" if factor > 1.05 * trimmed else "over", rows, trimmed)
        return cls(factor, "under" if bias < -BIASED else "right", rows, trimmed)


@dataclass(frozen=True)
class LogLink:
    """What the log of the mean achieves, and its plainest weight as a percentage."""

    verdict: str
    term: str
    switch: bool
    factor: float  # on the prediction, for one more of that term
    percent: float  # the same, as a change

    @classmethod
    def of(cls, study: Study) -> "LogLink | None":
        formula = study.experiments["log_link"].trained.formula
        if formula is None:
            return None
        leading = study.scaled_weights[0]
        weight = float(formula.weights[study.feature_names.index(leading.name)])
        change = expm1(min(weight, 50))
        against = [study.verdict("log_link", other, "rmse") for other in ("log", "scaled")]
        if "unknown" in against or study.deciding_rows("log_link", "log", "scaled"):
            verdict = "unclear"
        else:
            verdict = (
                "both" if set(against) == {"better"} else "worse" if "worse" in against else "some"
            )
        return cls(verdict, leading.name, leading.switch, 1 + change, 100 * change)
