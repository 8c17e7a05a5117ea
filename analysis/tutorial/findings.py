"""The study's conclusions. The wording only branches on these."""

import math

from analysis.core import warmup
from analysis.core.fitting import fit
from analysis.study.study import Study
from analysis.study.uncertainty import coverage_verdict
from analysis.tutorial.explosion import Explosion

SHARED = 0.1  # of a test file's rows; a few may be in the training file by chance
BIASED = 0.02  # a mean prediction this far from the mean price
AS_ROUND = 2  # a condition number within this factor of another costs about as many epochs
LONG_VALLEY = 100  # a condition number over this needs many hundreds of epochs at a fixed rate


class Findings:
    def __init__(self, study: Study) -> None:
        shared_rows, spectra = study.schema.screening.shared_rows, study.spectra
        self.test_rows_were_trained_on = shared_rows > SHARED * study.test_rows
        self.enough_test_rows = study.verdict("scaled", "baseline", "rmse") != "unknown"
        shown_rows = len(study.shown_train) + len(study.shown_test)
        self.listings_use_a_sample = shown_rows < study.train_rows + study.test_rows

        # Where the warm-up's intercept stops and where it would settle, and its loss's last fall.
        warm_up = warmup.run()
        self.warm_up_stops, self.warm_up_settles = warm_up.intercept, fit(*warmup.load()).intercept
        self.warm_up_last_fall = float(1 - warm_up.losses[-1] / warm_up.losses[-2])

        self.explosion = Explosion(study)
        conditions = [spectra[key].condition for key in ("none", "centred", "rescaled", "all")]
        self.cure = cure_verdict(*conditions)
        self.valley_remains = valley_remains(spectra["all"].condition)

        rmse, mape = (study.verdict("log", "scaled", metric) for metric in ("rmse", "mape"))
        self.log = overall_verdict(rmse, mape, study.is_wrecked("log", "scaled"))
        self.smearing = _smearing(study)
        self.coverage = coverage_verdict(study.coverage, study.test_rows, study.held_out_rows)


def cure_verdict(raw: float, centred: float, rescaled: float, both: float) -> str:
    """From the condition numbers: which cure makes the bowl about as round as both together do."""
    if math.isinf(both):
        return "flat"
    if raw <= AS_ROUND * both:
        return "needless"
    by_centring, by_rescaling = centred <= AS_ROUND * both, rescaled <= AS_ROUND * both
    if by_centring and by_rescaling:
        return "either"
    return "centring" if by_centring else "rescaling" if by_rescaling else "both"


def valley_remains(condition: float) -> bool:
    return LONG_VALLEY < condition < math.inf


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


def _smearing(study: Study) -> str | None:
    """How the smeared model's quotes compare with the training prices, on average."""
    if "log_smeared" not in study.mean_ratios:
        return None
    bias = study.mean_ratios["log_smeared"] - 1
    return "over" if bias > BIASED else "under" if bias < -BIASED else "right"
