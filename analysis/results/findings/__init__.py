"""The study's conclusions. Every threshold is here, and the wording only branches on the result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from analysis.results.findings.descent import Explosion, Race, Scaled, WarmUp
from analysis.results.findings.drivers import Contrast, contrasts, weakest
from analysis.results.findings.logarithm import Logarithm, LogLink, Smearing
from analysis.results.findings.saved import Saved, Shaped
from analysis.results.findings.table import TableFindings
from analysis.results.segments import Segment
from analysis.results.study import Study


@dataclass(frozen=True)
class Findings:
    table: TableFindings
    warm_up: WarmUp
    explosion: Explosion
    scaling: Scaled
    log: Logarithm
    smearing: Smearing | None
    link: LogLink | None
    shaped: Shaped
    saved: Saved
    contrasts: list[Contrast]
    weakest: list[Segment]

    @cached_property
    def race(self) -> Race:
        return Race.of()

    @classmethod
    def of(cls, study: Study) -> "Findings":
        return cls(
            TableFindings.of(study),
            WarmUp.of(),
            Explosion.of(study),
            Scaled.of(study),
            Logarithm.of(study),
            Smearing.of(study),
            LogLink.of(study),
            Shaped.of(study),
            Saved.of(study),
            contrasts(study),
            weakest(study),
        )


def headlines(study: Study) -> dict[str, Any]:
    """The `findings` of results.json."""
    found = Findings.of(study)
    log = found.log
    return {
        "raw_diverged": found.explosion.diverged,
        "safe_rate_converged": found.explosion.safe_rate_converged,
        "scaling_helps": found.scaling.helps,
        "two_scaled_diverged": study.experiments["two_scaled"].trained.outcome == "diverged",
        "target_skewed": log.lean != "none",
        "log_defined": log.defined,
        "log_lowers_rmse": log.rmse and log.rmse == "better",
        "log_lowers_mape": log.mape and log.mape == "better",
        "log_rmse": log.rmse,
        "log_mae": study.verdict("log", "scaled", "mae"),
        "log_mape": log.mape,
        "smearing_rmse": study.verdict("log_smeared", "log", "rmse"),
        "log_link_rmse": study.verdict("log_link", "log", "rmse"),
        "shaped_rmse": study.verdict("shaped", "scaled", "rmse"),
        "beats_mean": found.saved.beats_mean,
        "coverage": found.saved.coverage,
        "weights_determined": not study.schema.underdetermined,
        "leak": bool(study.schema.screening.leaks),
    }
