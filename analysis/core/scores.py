"""One scoring function for every experiment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.core.arrays import Array, Indices, Mask, as_numbers, as_vector, require_finite

LARGEST_ERROR = 1e140  # its square leaves room for a sum over many rows


@dataclass(frozen=True)
class Scores:
    """Errors in the target's own units. A score that is undefined, or overflows, is None."""

    rmse: float | None = None
    mae: float | None = None
    mape: float | None = None  # in percent; undefined if any actual value is zero
    r2: float | None = None

    def __str__(self) -> str:
        forms = {"RMSE {:,.6g}": self.rmse, "MAE {:,.6g}": self.mae, "MAPE {:.3g}%": self.mape}
        return ", ".join(form.format(value) for form, value in forms.items() if value is not None)

    @property
    def accuracy(self) -> float | None:
        return None if self.mape is None else 100 - self.mape


def finite(value: float | np.floating | Array) -> float | None:
    return float(value) if np.isfinite(value) else None


@dataclass(frozen=True)
class Metric:
    """A score that is a mean over rows, of each row's error or of its square."""

    squared: bool = False
    relative: bool = False  # to the actual value, in percent

    def per_row(self, error: Array, actual: Array) -> Array:
        error = error / np.abs(actual) if self.relative else error
        return error**2 if self.squared else error

    def finish(self, mean: Array | np.float64) -> Array:
        value = np.asarray(np.sqrt(mean) if self.squared else mean, dtype=float)
        return 100 * value if self.relative else value

    @np.errstate(all="ignore")
    def __call__(self, actual: Array, predicted: Array) -> float | None:
        error = np.abs(predicted - actual)
        size = (self.squared and error.max()) or 1.0  # one wild row must not overflow the squares
        return finite(size * self.finish(self.per_row(error / size, actual).mean()))


METRICS = {"rmse": Metric(squared=True), "mae": Metric(), "mape": Metric(relative=True)}


@np.errstate(all="ignore")
def score(actual: ArrayLike, predicted: ArrayLike) -> Scores:
    y = as_numbers(actual, "actual")
    y = as_vector(y, y.size, "actual")
    if y.size == 0:
        raise ValueError("actual is empty; give at least one value")
    require_finite(y, "actual")
    guesses = as_vector(predicted, len(y), "predicted")
    errors = {name: metric(y, guesses) for name, metric in METRICS.items()}
    rmse = errors["rmse"]
    r2 = finite(1 - (rmse / y.std()) ** 2) if rmse is not None and np.ptp(y) else None
    return Scores(**errors, r2=r2)


def capped_misses(actual: Array, predicted: Array) -> Array:
    """The size of each miss, held to one whose square is finite."""
    return np.asarray(np.minimum(np.abs(predicted - actual), LARGEST_ERROR))


def relative_misses(actual: Array, predicted: Array) -> Array:
    """Each miss over the sum of both sizes: from 0 to 1, whatever the prices' signs."""
    sizes = np.abs(predicted) + np.abs(actual)
    return np.asarray(np.abs(predicted - actual) / np.where(sizes > 0, sizes, 1))


def skewness(values: Array) -> float:
    spread = values.std()
    z = (values - values.mean()) / (spread or 1.0)
    return float(np.mean(z * z * z))


def explained_by_bins(bins: Indices | Mask, values: Array) -> float:
    """The share of the values' variance that lies between the bins' means."""
    sums = np.bincount(bins, values - values.mean())
    between = (sums**2 / np.maximum(np.bincount(bins), 1)).sum()
    return float(between / (len(values) * values.var() or 1.0))
