"""Every experiment. Training, cross-validation, tables, colours and files all read this list."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.features.sample import Sample
from analysis.models.shaping.shaped import shaped_log, shaped_log_capped, shaped_plain
from analysis.models.textbook import (
    Descent,
    log_of_the_mean,
    quote_the_mean,
    smeared,
    solve,
    warm_up,
    warm_up_table,
)
from analysis.models.trained import Trainer


@dataclass(frozen=True)
class Experiment:
    id: str
    name: str
    train: Trainer
    alternatives: tuple[Trainer, ...] = ()  # other ways to train it; cross-validation picks one
    own_table: Callable[[str], Sample] | None = None  # "train" or "test" -> rows to score it on

    @property
    def ways(self) -> tuple[Trainer, ...]:
        return (self.train, *self.alternatives)


_LOG = Descent("all", safe=True, log=True, finish=True)

EXPERIMENTS = [
    Experiment("warmup", "Warm-up", warm_up, own_table=warm_up_table),
    Experiment("baseline", "The mean", quote_the_mean),
    Experiment("raw", "Unscaled", Descent("none")),
    Experiment("raw_safe", "Unscaled, safe rate", Descent("none", safe=True)),
    Experiment("two_scaled", "Two scaled", Descent("two")),
    Experiment("two_scaled_log", "Two scaled, log", Descent("two", log=True)),
    Experiment("scaled", "All scaled", Descent("all", safe=True, finish=True)),
    Experiment("log", "Log target", _LOG),
    Experiment("log_smeared", "Log, smeared", smeared(_LOG)),
    Experiment("log_link", "Log of the mean", log_of_the_mean),
    Experiment("exact", "Direct solution", solve),
    Experiment(
        "shaped", "Curves and steps", shaped_plain, alternatives=(shaped_log, shaped_log_capped)
    ),
]


def on_the_table() -> list[Experiment]:
    """The experiments that learn from the study's own table."""
    return [experiment for experiment in EXPERIMENTS if experiment.own_table is None]
