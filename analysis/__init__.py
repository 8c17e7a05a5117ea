"""Price prediction by hand-written gradient descent. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.core.batches import minibatches
    from analysis.core.bowl import measure
    from analysis.core.descent import Run, descend, iterate
    from analysis.core.fitting import fit
    from analysis.core.groups import worst_group
    from analysis.core.rules import conjugate, falling_rate, fixed_rate, momentum
    from analysis.core.scaling import standardise
    from analysis.core.scores import score
    from analysis.core.spectrum import spectrum
    from analysis.errors import InputError
    from analysis.exercises import check
    from analysis.features.arrays import load
    from analysis.files.pipeline import run_study
    from analysis.files.predict import predict
    from analysis.settings import Settings

# Each name is imported on first use, so that `price-report --help` does not wait for numpy.
_HOMES = {
    "InputError": "errors",
    "Run": "core.descent",
    "Settings": "settings",
    "check": "exercises",
    "conjugate": "core.rules",
    "descend": "core.descent",
    "falling_rate": "core.rules",
    "fit": "core.fitting",
    "fixed_rate": "core.rules",
    "iterate": "core.descent",
    "load": "features.arrays",
    "measure": "core.bowl",
    "minibatches": "core.batches",
    "momentum": "core.rules",
    "predict": "files.predict",
    "run_study": "files.pipeline",
    "score": "core.scores",
    "spectrum": "core.spectrum",
    "standardise": "core.scaling",
    "worst_group": "core.groups",
}
__all__ = [
    "InputError",
    "Run",
    "Settings",
    "check",
    "conjugate",
    "descend",
    "falling_rate",
    "fit",
    "fixed_rate",
    "iterate",
    "load",
    "measure",
    "minibatches",
    "momentum",
    "predict",
    "run_study",
    "score",
    "spectrum",
    "standardise",
    "worst_group",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)
