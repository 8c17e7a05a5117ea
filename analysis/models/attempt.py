"""What an experiment is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import Bowl, measure_rows
from analysis.core.transform import Transform
from analysis.features.dataset import Dataset
from analysis.features.encoding import Feature, narrow
from analysis.features.sample import Sample
from analysis.features.terms import Design, Term
from analysis.models.formula import Formula
from analysis.models.model import Model
from analysis.settings import Settings

WIDE = 500  # terms; with more, each textbook run takes seconds

type Predictor = Formula | Model  # either gives prices for some inputs


@dataclass(frozen=True)
class Attempt:
    outcome: str
    model: Predictor | None = None  # None if it diverged or was skipped
    learning_rate: float | None = None
    epochs: int | None = None
    finishing_epochs: int = 0  # those of `epochs` that `fit`'s rule took
    losses: Array = field(default_factory=lambda: np.empty(0))
    scale: str = "plain"  # of the losses: "plain", "log" or "poisson"

    @property
    def formula(self) -> Formula | None:
        return self.model.formula if isinstance(self.model, Model) else self.model

    @property
    def may_win(self) -> bool:
        """A fixed rate that has not converged would win only by the luck of where it stopped."""
        has_fixed_rate = self.learning_rate is not None
        return self.outcome == "converged" or not has_fixed_rate


type Trainer = Callable[[TrainingRows], Attempt]


@dataclass(frozen=True)
class TrainingRows:
    """Rows to learn from, with the work on them that several experiments share."""

    sample: Sample
    features: list[Feature]
    terms: list[Term]
    settings: Settings
    log_defined: bool
    is_fold: bool = False  # then no loss curve is drawn, and only a run's end matters
    _bowls: dict[Transform, Bowl] = field(default_factory=dict)
    _runs: dict[Trainer, Attempt] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset) -> TrainingRows:
        schema, log_defined = data.schema, bool(min(data.train.y.min(), data.test.y.min()) >= 0)
        rows = cls(data.train, schema.features, schema.terms, data.settings, log_defined)
        return replace(rows, _bowls={Transform(): data.bowl})

    @classmethod
    def of_whole(cls, data: Dataset) -> TrainingRows:
        whole, bowls = data.whole, {Transform(): data.whole.bowl}
        return replace(
            cls.of(data),
            sample=whole.sample,
            features=whole.features,
            terms=whole.terms,
            _bowls=bowls,
        )

    def fold(self, sample: Sample) -> TrainingRows:
        return replace(self, sample=sample, is_fold=True, _bowls={}, _runs={})

    def with_terms(self, terms: list[Term]) -> TrainingRows:
        return replace(self, terms=terms, _bowls={}, _runs={})

    @property
    def is_wide(self) -> bool:
        return len(self.terms) > WIDE

    @property
    def X(self) -> Design:
        return self.sample.design(self.terms)

    @cached_property
    def narrowed(self) -> list[Feature]:
        """The features, with the ranges that a model of these rows is held to."""
        return narrow(self.features, self.sample.inputs, self.sample.y)

    def guarded(self, predictor: Predictor) -> Model:
        """A bare formula is given the guards that these rows suggest."""
        if isinstance(predictor, Model):
            return predictor
        lowest, highest = float(self.sample.y.min()), float(self.sample.y.max())
        return Model(predictor, self.narrowed, lowest if lowest >= 0 else None, highest)

    def bowl(self, transform: Transform) -> Bowl:
        if transform not in self._bowls:
            self._bowls[transform] = measure_rows(self.X, transform.forward(self.sample.y))
        return self._bowls[transform]

    def run(self, trainer: Trainer) -> Attempt:
        """Train once, however many experiments build on the result."""
        if trainer not in self._runs:
            self._runs[trainer] = trainer(self)
        return self._runs[trainer]
