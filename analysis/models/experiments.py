"""Every experiment. Training, cross-validation, tables, colours and files all read this list."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.features.sample import Sample
from analysis.models.attempt import Trainer
from analysis.models.shaping.shaped import ADDING, IN_PERCENT, MULTIPLYING, capped
from analysis.models.textbook import (
    Descent,
    log_of_the_mean,
    quote_the_mean,
    smeared,
    solve,
    warm_up,
    warm_up_table,
    with_group_slopes,
)


@dataclass(frozen=True)
class Experiment:
    id: str
    description: str
    train: Trainer
    topic: str = "Others"  # the heading that it stands under in the table of results
    alternatives: tuple[Trainer, ...] = ()  # other ways to train it; cross-validation picks one
    own_table: Callable[[str], Sample] | None = None  # "train" or "test" -> rows to score it on

    @property
    def ways(self) -> tuple[Trainer, ...]:
        return (self.train, *self.alternatives)


_PLAIN = Descent("all", safe=True, finish=True)
_LOG = Descent("all", safe=True, log=True, finish=True)
_CHECKS, _SCALING, _LOGS, _MORE = "Yardsticks", "Scaling", "The log", "More features"

EXPERIMENTS = [
    Experiment("warmup", "Its own made-up table", warm_up, _CHECKS, own_table=warm_up_table),
    Experiment("baseline", "Always the mean price", quote_the_mean, _CHECKS),
    Experiment("raw", "Features as they are", Descent("none"), _SCALING),
    Experiment("raw_safe", "The same, at a safe rate", Descent("none", safe=True), _SCALING),
    Experiment("two_scaled", "Two features standardised", Descent("two"), _SCALING),
    Experiment("two_scaled_log", "Two standardised, on the log", Descent("two", log=True), _LOGS),
    Experiment("scaled", "All features standardised", _PLAIN, _SCALING),
    Experiment("log", "All standardised, on the log", _LOG, _LOGS),
    Experiment("log_smeared", "The same, with smearing", smeared(_LOG), _LOGS),
    Experiment("log_link", "The log of the mean", log_of_the_mean, _LOGS),
    Experiment("exact", "The normal equation", solve, _CHECKS),
    Experiment("grouped", "A group's own slopes", with_group_slopes(_PLAIN, _LOG), _MORE),
    Experiment("log_grouped", "The same, on the log", with_group_slopes(_LOG, _LOG), _MORE),
    Experiment(
        "shaped",
        "Curves, steps and pairs",
        ADDING,
        _MORE,
        alternatives=(MULTIPLYING, IN_PERCENT, capped(MULTIPLYING), capped(IN_PERCENT)),
    ),
]


def on_the_table() -> list[Experiment]:
    """The experiments that learn from the study's own table."""
    return [experiment for experiment in EXPERIMENTS if experiment.own_table is None]
