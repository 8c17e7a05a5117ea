"""Findings on the log of the target."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from analysis.results.study import Study


SKEWED = 0.5  # the usual rule of thumb for a skewness worth noticing
BIASED = 0.02  # a mean prediction this far from the mean price


@dataclass(frozen=True)
class Logarithm:
    defined: bool
    lean: Literal["right", "left", "none"]  # the side of the target's long tail
    evens_it_out: bool
    rmse: str | None  # the verdicts on `log` against `scaled`
    mape: str | None
    verdict: str
    smearing: Literal["over", "under", "right"] | None  # on average over the training rows

    @classmethod
    def of(cls, study: "Study") -> "Logarithm":
        target = study.target
        rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
        wrecked = study.is_wrecked("log", "scaled")
        return cls(
            defined=target.log_skew is not None,
            lean="right" if target.skew > SKEWED else "left" if target.skew < -SKEWED else "none",
            evens_it_out=target.log_skew is not None and abs(target.log_skew) < abs(target.skew),
            rmse=rmse,
            mape=mape,
            verdict=overall_verdict(rmse, mape, wrecked),
            smearing=_smearing(study),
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


def _smearing(study: "Study") -> Literal["over", "under", "right"] | None:
    if "log_smeared" not in study.mean_ratios:
        return None
    bias = study.mean_ratios["log_smeared"] - 1
    return "over" if bias > BIASED else "under" if bias < -BIASED else "right"
