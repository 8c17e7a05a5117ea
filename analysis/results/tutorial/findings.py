"""The study's conclusions. The wording only branches on these."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis.results.tutorial.descent import Explosion, Race, WarmUp, cure
from analysis.results.tutorial.logarithm import Logarithm
from analysis.results.tutorial.table import TableFindings
from analysis.results.uncertainty import coverage_verdict

if TYPE_CHECKING:
    from analysis.results.study import Study

ROUNDER = 2  # scaling helps if it divides the condition number, and so the epochs, by this


@dataclass(frozen=True)
class Findings:
    table: TableFindings
    warm_up: WarmUp
    explosion: Explosion
    cure: str
    rescaling_harms: bool
    log: Logarithm
    coverage: str | None

    @property
    def race(self) -> Race:
        return Race.of()

    @classmethod
    def of(cls, study: "Study") -> "Findings":
        explosion = Explosion.of(study)
        return cls(
            TableFindings.of(study),
            WarmUp.of(),
            explosion,
            cure(study, explosion.rate),
            study.spectra["rescaled"].limit < study.spectra["none"].limit,
            Logarithm.of(study),
            None
            if study.coverage is None
            else coverage_verdict(study.coverage, study.test_rows, study.held_out_rows),
        )


def headlines(study: "Study") -> dict[str, Any]:
    """The `findings` of results.json."""
    found = study.findings
    log, spectra = found.log, study.spectra
    outcomes = {name: result.attempt.outcome for name, result in study.experiments.items()}
    return {
        "raw_diverged": outcomes["raw"] == "diverged",
        "safe_rate_converged": outcomes["raw_safe"] == "converged",
        "scaling_helps": ROUNDER * spectra["all"].condition < spectra["none"].condition,
        "two_scaled_diverged": outcomes["two_scaled"] == "diverged",
        "target_skewed": log.lean != "none",
        "log_defined": log.defined,
        "log_lowers_rmse": log.rmse and log.rmse == "better",
        "log_lowers_mape": log.mape and log.mape == "better",
        "log_rmse": log.rmse,
        "log_mae": study.verdict("log", "scaled", "mae"),
        "log_mape": log.mape,
        "smearing_rmse": study.verdict("log_smeared", "log", "rmse"),
        "log_link_rmse": study.verdict("log_link", "log", "rmse"),
        "log_grouped_rmse": study.verdict("log_grouped", "log", "rmse"),
        "shaped_rmse": study.verdict("shaped", "scaled", "rmse"),
        "beats_mean": study.brief.beats_mean,
        "coverage": found.coverage,
        "weights_determined": not study.schema.underdetermined,
        "leak": bool(study.schema.screening.leaks),
    }
