"""Price prediction by hand-written gradient descent. See docs/python.md.

core/ has the loop that the paper teaches, in loop.py. tutorial/ and brief/ have the code of the two
documents, and the other folders what both rest on: docs/architecture.md has the map.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.core import warmup
    from analysis.core.batches import minibatches
    from analysis.core.bowl import measure
    from analysis.core.descent import Run, descend, iterate
    from analysis.core.fitting import fit
    from analysis.core.groups import worst_group
    from analysis.core.rules import conjugate, falling_rate, fixed_rate, momentum
    from analysis.core.scaling import standardise
    from analysis.core.scores import score
    from analysis.core.spectrum import spectrum
    from analysis.documents.paper import Paper
    from analysis.errors import InputError
    from analysis.files.pipeline import run_study
    from analysis.files.predict import predict
    from analysis.settings import Settings
    from analysis.tutorial.arrays import load
    from analysis.tutorial.exercises.marking import check, marks
    from analysis.tutorial.exercises.practice import practice

# Each name is imported on first use, so that `price-report --help` does not wait for numpy.
_HOMES = {
    "InputError": "errors",
    "Paper": "documents.paper",
    "Run": "core.descent",
    "Settings": "settings",
    "check": "tutorial.exercises.marking",
    "marks": "tutorial.exercises.marking",
    "practice": "tutorial.exercises.practice",
    "conjugate": "core.rules",
    "descend": "core.descent",
    "falling_rate": "core.rules",
    "fit": "core.fitting",
    "fixed_rate": "core.rules",
    "iterate": "core.descent",
    "load": "tutorial.arrays",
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
    "Paper",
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
    "marks",
    "measure",
    "minibatches",
    "momentum",
    "practice",
    "predict",
    "run_study",
    "score",
    "spectrum",
    "standardise",
    "warmup",
    "worst_group",
]


def __getattr__(name: str) -> Any:
    if name == "warmup":  # a module, whose home is among the core's
        return import_module("analysis.core.warmup")
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)
