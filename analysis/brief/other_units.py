"""Whether a table has changed its units since the last run, which would look like a move."""

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Quantity
from analysis.models.pricer import Pricer
from analysis.reading.cells import is_most
from analysis.reading.numbers.units import are_two_currencies
from analysis.reading.table import Table

OTHER_SCALE = 30  # times. A median seldom drifts so far, and 10 against 0.1 is well past it


def has_other_units(earlier: Pricer, as_then: Table, as_now: Table) -> bool:
    """The tables are today's rows, as the earlier model reads them and as today's does."""
    then, now = earlier.target.number, as_now.target.number
    if then.factor != now.factor or (then.unit == "%") != (now.unit == "%"):
        return True
    if are_two_currencies(then.unit, now.unit):
        return True
    numbers = {column.name for column in as_now.columns if column.role == "numeric"}
    return any(
        _has_other_unit(feature, feature.values(as_then), feature.values(as_now))
        for feature in earlier.model.features
        if isinstance(feature, Quantity) and feature.name in numbers and not feature.is_date
    )


def _has_other_unit(learnt: Quantity, as_then: Array, as_now: Array) -> bool:
    """Most cells are in a unit that the earlier model cannot read, or are on another scale."""
    read = as_then[~np.isnan(as_then)]
    if not len(read) or is_most((np.isnan(as_then) & ~np.isnan(as_now)).sum(), len(as_now)):
        return True
    # A median says nothing of scale where the numbers lie on both sides of zero.
    smaller, larger = sorted([np.median(read), learnt.fill])
    return bool(learnt.low >= 0 and smaller > 0 and larger > OTHER_SCALE * smaller)
