"""The study's conclusions. The wording only branches on these."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from analysis import warmup
from analysis.core.fitting import fit
from analysis.results.tutorial.explosion import Explosion
from analysis.results.uncertainty import coverage_verdict

if TYPE_CHECKING:
    from analysis.results.study import Study

ROUNDER = 2  # scaling helps if it divides the condition number, and so the epochs, by this
SHARED = 0.1  # of a test file's rows; a few may be in the training file by chance
BIASED = 0.02  # a mean prediction this far from the mean price


@dataclass(frozen=True)
class Findings:
    test_rows_were_trained_on: bool
    judged: bool  # there are test rows enough for verdicts
    sampled: bool  # the paper's own code works on some of the rows
    warm_up_gap: float  # of its intercept from the bottom, as a share of the value there
    warm_up_last_fall: float  # the share of its loss that its last epoch took off
    explosion: Explosion
    cure: str
    rescaling_harms: bool
    log: str  # the verdict on `log` against `scaled`
    smearing: str | None
    coverage: str | None

    @classmethod
    def of(cls, study: "Study") -> "Findings":
        explosion, warm_up = Explosion.of(study), warmup.run()
        rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
        return cls(
            test_rows_were_trained_on=study.schema.screening.shared_rows > SHARED * study.test_rows,
            judged=study.verdict("scaled", "baseline", "rmse") != "unknown",
            sampled=len(study.shown_train) < study.train_rows
            or len(study.shown_test) < study.test_rows,
            warm_up_gap=abs(warm_up.intercept / fit(*warmup.load()).intercept - 1),
            warm_up_last_fall=float(1 - warm_up.losses[-1] / warm_up.losses[-2]),
            explosion=explosion,
            cure=_cure(study, explosion.rate),
            rescaling_harms=study.spectra["rescaled"].limit < study.spectra["none"].limit,
            log=overall_verdict(rmse, mape, study.is_wrecked("log", "scaled")),
            smearing=_smearing(study),
            coverage=coverage_verdict(study.coverage, study.test_rows, study.held_out_rows),
        )


def _cure(study: "Study", rate: float) -> str:
    """Which of centring and rescaling bring a rate under the stability limit."""
    centred, rescaled, both = (
        rate < study.spectra[key].limit for key in ("centred", "rescaled", "all")
    )
    if centred or rescaled:
        return "either" if centred and rescaled else "centring" if centred else "rescaling"
    return "both" if both else "neither"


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


def _smearing(study: "Study") -> str | None:
    """How the smeared model's quotes compare with the training prices, on average."""
    if "log_smeared" not in study.mean_ratios:
        return None
    bias = study.mean_ratios["log_smeared"] - 1
    return "over" if bias > BIASED else "under" if bias < -BIASED else "right"


def headlines(study: "Study") -> dict[str, Any]:
    """The `findings` of results.json."""
    spectra = study.spectra
    rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
    outcomes = {name: result.attempt.outcome for name, result in study.experiments.items()}
    return {
        "raw_diverged": outcomes["raw"] == "diverged",
        "safe_rate_converged": outcomes["raw_safe"] == "converged",
        "scaling_helps": ROUNDER * spectra["all"].condition < spectra["none"].condition,
        "two_scaled_diverged": outcomes["two_scaled"] == "diverged",
        "target_skewed": study.target.lean != "none",
        "log_defined": study.target.has_log,
        "log_lowers_rmse": rmse and rmse == "better",
        "log_lowers_mape": mape and mape == "better",
        "log_rmse": rmse,
        "log_mae": study.verdict("log", "scaled", "mae"),
        "log_mape": mape,
        "smearing_rmse": study.verdict("log_smeared", "log", "rmse"),
        "log_link_rmse": study.verdict("log_link", "log", "rmse"),
        "log_grouped_rmse": study.verdict("log_grouped", "log", "rmse"),
        "shaped_rmse": study.verdict("shaped", "scaled", "rmse"),
        "beats_mean": study.brief.beats_mean,
        "coverage": study.findings.coverage,
        "weights_determined": not study.schema.underdetermined,
        "leak": bool(study.schema.screening.leaks),
    }
