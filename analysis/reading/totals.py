"""Find the rows that sum up other rows, which must not be trained on as items."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.cells import mask, matches

_LABELS = {
    "sum": r"\b(sub-?)?totals?\b|^\s*(sum|summe|gesamt\w*|somme)\b|合计|总计|小计",
    "only total": r"^\s*((grand |sub-? ?)?totals?|sum|summe|gesamt\w*|somme|合计|总计|小计)[\s:]*$",
    "mean": r"^\s*(average|avg|mean|median)\b|^\s*平均",
    "extreme": r"^\s*(min(imum)?|max(imum)?|count)( price)?[\s:.]*$",
    "tax": r"^\s*(vat|tax)\b",
}
_FOOT = 8


def total_rows(cells: pa.Table, y: Array) -> Mask:
    """A label is not enough, since Total Gym and Max Pro are items. The value must bear it out."""
    priced = np.flatnonzero(~np.isnan(y))
    totals = np.zeros(len(y), dtype=bool)
    if len(priced) < 4:
        return totals
    prices = y[priced]
    blanks = sum(mask(pc.equal(column, "")).astype(np.int16) for column in cells.columns)
    extra = np.asarray(blanks)[priced]
    usual = np.median(extra)  # since a column that is blank throughout says nothing
    sparse = extra - usual >= max(1, (cells.num_columns - usual - 2) / 2)
    labels = _labels(cells, priced, prices, sparse)
    if len(prices) - len(labels) < 3:
        return totals
    unlabelled = np.delete(prices, list(labels))

    is_item = np.ones(len(prices), dtype=bool)
    edges = [-1, *labels, len(prices)]
    for before, at, after in zip(edges, edges[1:], edges[2:], strict=False):
        # It may sum up the whole table, or the rows as far as the next label on either side.
        groups = [unlabelled] if _at_an_end(at, len(prices)) else []
        if groups and "sum" in labels[at]:
            groups.append(prices[:at][is_item[:at]])  # with any Total Gym among them
        groups += (
            [prices[before + 1 : at], prices[at + 1 : after]] if "extreme" not in labels[at] else []
        )
        fewest = 1 if sparse[at] else 2
        borne_out = any(
            _sums_up(prices[at], one, labels[at]) for one in groups if len(one) >= fewest
        )
        # A total may be out of date, or include tax.
        outsize = "only total" in labels[at] and prices[at] > fewest * unlabelled.max()
        is_item[at] = not (borne_out or outsize)

    items = prices[is_item]
    for end in (0, -1):  # a sum with no label
        if prices[end] == items.max() and np.isclose(2 * prices[end], items.sum(), rtol=1e-6):
            is_item[end] = False
    totals[priced[~is_item]] = True
    return totals


def _at_an_end(at: int, rows: int) -> bool:
    return at == 0 or at >= rows - _FOOT


def _labels(cells: pa.Table, priced: Indices, prices: Array, sparse: Mask) -> dict[int, set[str]]:
    """The kinds of label on each row that could be a total, by its place among the priced rows."""
    rows = len(prices)
    dear = prices >= np.sort(prices)[-min(50, rows)]
    suspects = np.union1d(np.flatnonzero(sparse | dear), [0, *range(max(0, rows - _FOOT), rows)])
    labels: dict[int, set[str]] = {}
    for column in cells.columns:
        texts = column.take(priced[suspects])
        for kind, pattern in _LABELS.items():
            found = matches(texts, f"(?i){pattern}")
            if found.any() and kind not in ("sum", "only total"):
                # An item can cost the median by chance. A label that full rows share is a level.
                full = column.take(priced[:-_FOOT][~sparse[:-_FOOT]]).unique()
                found &= ~mask(pc.is_in(texts, full))
            if kind == "extreme" and len(texts.filter(found).unique()) < found.sum():
                continue  # a plan called Max, since a table has one maximum
            for at in map(int, suspects[found]):
                if kind not in ("extreme", "tax") or (sparse[at] and _at_an_end(at, rows)):
                    labels.setdefault(at, set()).add(kind)
    return dict(sorted(labels.items()))


def _sums_up(price: float, group: Array, kinds: set[str]) -> bool:
    figures: list[float] = [group.sum()] if "sum" in kinds else []
    if "mean" in kinds and len(group) > 1:
        figures += [group.mean(), np.median(group)]
    if "extreme" in kinds:
        figures += [group.min(), group.max(), len(group)]
    if "tax" in kinds:  # at a rate in whole or half percents
        return bool(np.isclose(price, group.sum() * np.arange(1, 61) / 200, 0, 0.01).any())
    return bool(np.isclose(price, figures, rtol=1e-4, atol=0.005).any())
