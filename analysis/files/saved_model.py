"""Open a model.json, which may have been edited, or be something else altogether."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pydantic

from analysis import limits
from analysis.core.transform import Transform
from analysis.errors import InputError
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.terms import SHAPES, Factor
from analysis.models.intervals import Interval
from analysis.models.model import Formula, Guards
from analysis.models.pricer import FORMAT, Pricer
from analysis.reading.columns import Column

_FEW = pydantic.Field(max_length=2 * limits.ENCODED_COLUMNS, fail_fast=True)


class _Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Version(pydantic.BaseModel):
    format: pydantic.StrictInt


class _Term(_Strict):
    name: str
    weight: float
    factors: Annotated[list[Factor], pydantic.Field(min_length=1, max_length=2, fail_fast=True)]


class _Saved(_Strict):
    format: Literal[1]
    experiment: str
    target: Column
    columns: Annotated[list[Column], _FEW]
    features: Annotated[list[Quantity | Category], _FEW]
    link: Transform
    intercept: float
    terms: Annotated[list[_Term], _FEW]
    floor: float | None
    ceiling: float
    interval: Interval | None


def load_pricer(path: str | os.PathLike[str]) -> Pricer:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limits.MODEL_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > limits.MODEL_BYTES:
        raise InputError(
            f"{path} is over the limit of {limits.MODEL_BYTES // 2**20} MiB for a model"
        )
    try:
        return _pricer(content.removeprefix(b"\xef\xbb\xbf"), path)
    except InputError:
        raise
    except pydantic.ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        cause = f"{'.'.join(map(str, first['loc']))!r}: " * bool(first["loc"]) + first["msg"]
    except ValueError as error:
        cause = str(error)
    cause = " ".join(cause.split())[:200]
    raise InputError(f"{path} is not a model.json from price-report, or is damaged ({cause})")


def _pricer(content: bytes, path: str | os.PathLike[str]) -> Pricer:
    # Parsed, each tiny list or key takes hundreds of times the memory of its text.
    bare = re.sub(rb'"(?:[^"\\]++|\\.)*+"?', b"", content)
    parts = sum(map(bare.count, (b"[", b"{", b":")))
    _require(
        parts <= limits.MODEL_PARTS and bare.count(b",") <= limits.MODEL_VALUES,
        "it has too many entries",
    )
    version = _Version.model_validate_json(content).format
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version reads up to format {FORMAT}; "
            "upgrade price-report"
        )
    saved = _Saved.model_validate_json(content)
    terms = [tuple(term.factors) for term in saved.terms]
    weights = np.array([term.weight for term in saved.terms])
    formula = Formula(terms, weights, saved.intercept, saved.link)
    guards = Guards(list(saved.features), saved.floor, saved.ceiling)
    pricer = Pricer(saved.experiment, saved.target, saved.columns, formula, guards, saved.interval)
    _check(pricer)
    return pricer


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _check(pricer: Pricer) -> None:
    """That the parts, each of the right type, agree with each other."""
    features: dict[str, Feature] = {one.name: one for one in pricer.guards.features}
    _require(bool(features), "it has no features")
    _require([one.name for one in pricer.columns] == list(features), "columns and features differ")
    for column, feature in zip(pricer.columns, features.values(), strict=True):
        if isinstance(feature, Category):
            sound = column.role == "categorical" and 0 <= feature.pool <= len(feature.levels)
        else:
            sound = (
                column.role in ("numeric", "date") and feature.low <= feature.fill <= feature.high
            )
            sound &= column.role != "date" or 0 < feature.low <= feature.high < 10_000
        _require(sound and column.number.factor > 0, f"the feature {column.name!r} is unsound")
    for factor in (factor for term in pricer.formula.terms for factor in term):
        own = features.get(factor.column)
        _require(
            own is not None and factor.shape in SHAPES, f"no {factor.shape!r} of {factor.column!r}"
        )
        _require(
            (factor.shape == "level") == isinstance(own, Category),
            f"a term misreads {factor.column!r}",
        )
        if factor.shape == "gap" and isinstance(own, Quantity):
            _require(1 <= factor.value <= len(own.gaps), f"{factor.column!r} has no such gap")
        if factor.shape == "log" and isinstance(own, Quantity):
            _require(own.low + factor.value > 0, f"{factor.column!r} has no log")
    if interval := pricer.interval:
        _require(
            interval.below <= 0 <= interval.above and 0 <= interval.power <= 1,
            "its interval is unsound",
        )
    _require(pricer.formula.transform.factor > 0, "its link's factor is not positive")
