"""Open a model.json, which may have been edited, or be something else altogether."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from analysis import limits
from analysis.core.link import Link
from analysis.core.transform import Transform
from analysis.errors import InputError
from analysis.features.encoding import Category, Quantity
from analysis.features.parts import Part
from analysis.features.terms import Factor
from analysis.files.soundness import check, require
from analysis.models.formula import Formula
from analysis.models.intervals import Interval
from analysis.models.model import FURTHEST_REACH, Model
from analysis.models.pricer import FORMAT, Pricer
from analysis.models.unseen import StandIn
from analysis.reading.columns import Column

# A group's own slopes can double the terms, and nothing else in a model is as many.
_FEW = pydantic.Field(max_length=2 * limits.ENCODED_COLUMNS, fail_fast=True)


class _Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Version(pydantic.BaseModel):
    format: pydantic.StrictInt


@dataclass(frozen=True)
class _Column(Column):
    note: str = ""  # formats 1 and 2 hold the column's notes, in words


class _Term(_Strict):
    name: str
    weight: float
    factors: Annotated[list[Factor], pydantic.Field(min_length=1, max_length=2, fail_fast=True)]


class _OldCategory(_Strict):
    """Of formats 1 and 2, which ranked its levels only if a part read their ranks."""

    name: str
    levels: Annotated[list[str], _FEW]
    pool: int
    ranked: list[str] = []
    words: list[str] = []
    commonest: int = 0  # a position in `levels`

    def migrated(self) -> Category:
        first = self.levels[self.commonest : self.commonest + 1]
        ranked = self.ranked or first + [level for level in self.levels if level not in first]
        return Category(self.name, self.levels, self.pool, ranked, self.words)


class _Format1(_Strict):
    format: int
    experiment: str
    target: _Column
    columns: Annotated[list[_Column], _FEW]
    features: Annotated[list[Quantity | _OldCategory], _FEW]
    intercept: float
    terms: Annotated[list[_Term], _FEW]
    floor: float | None
    ceiling: float
    interval: Interval | None
    link: Transform


class _Format2(_Format1):
    link: Link  # type: ignore[assignment]
    transform: Transform
    parts: Annotated[list[Part], _FEW]
    reach: Annotated[float, pydantic.Field(ge=0, le=FURTHEST_REACH)]


class _Format3(_Format2):
    features: Annotated[list[Quantity | Category], _FEW]  # type: ignore[assignment]
    falls_back: bool
    stand_ins: Annotated[list[StandIn], _FEW]
    carried: dict[str, list[str]]
    usual: dict[str, float]


def _from_format_2(old: _Format2) -> _Format3:
    """Past its reach it went back to the edge's price, and it gave an unseen level no stand-in."""
    changes: dict[str, Any] = {"falls_back": True, "stand_ins": [], "carried": {}, "usual": {}}
    changes["features"] = [
        feature.migrated() if isinstance(feature, _OldCategory) else feature
        for feature in old.features
    ]
    return _Format3.model_construct(**(dict(old) | changes))


def _from_format_1(old: _Format1) -> _Format2:
    """Format 1 called the target's transform a link, had no tables, and followed no trend."""
    changes: dict[str, Any] = {"link": "identity", "transform": old.link, "parts": [], "reach": 0.0}
    dates = {column.name for column in old.columns if column.role == "date"}
    changes["features"] = [
        replace(feature, is_date=feature.name in dates)
        if isinstance(feature, Quantity)
        else feature
        for feature in old.features
    ]
    return _Format2.model_construct(**(dict(old) | changes))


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
    require(
        parts <= limits.MODEL_PARTS and bare.count(b",") <= limits.MODEL_VALUES,
        "it has too many entries",
    )
    version = _Version.model_validate_json(content).format
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version reads up to format {FORMAT}; "
            "upgrade price-report"
        )
    require(version >= 1, f"there is no format {version}")
    if version == 1:
        saved = _from_format_2(_from_format_1(_Format1.model_validate_json(content)))
    elif version == 2:
        saved = _from_format_2(_Format2.model_validate_json(content))
    else:  # format 4 only adds keys, whose defaults are what format 3 did
        saved = _Format3.model_validate_json(content)
    terms = [tuple(term.factors) for term in saved.terms]
    weights = np.array([term.weight for term in saved.terms])
    formula = Formula(terms, weights, saved.intercept, saved.transform, saved.link, saved.parts)
    model = Model(
        formula,
        list(saved.features),
        saved.floor,
        saved.ceiling,
        saved.reach,
        saved.falls_back,
        saved.stand_ins,
    )
    pricer = Pricer(
        saved.experiment,
        saved.target,
        list(saved.columns),
        model,
        saved.interval,
        saved.carried,
        saved.usual,
    )
    check(pricer)
    return pricer
