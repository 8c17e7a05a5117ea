"""Find the rows that sum up other rows, which must not be trained on as items."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.core.arrays import Array, Indices, Mask
from analysis.reading.cells import as_text, is_blank, is_text_or_labels, mask, matches
from analysis.threads import as_they_come

_TOTAL = r"\b((sub-? ?)?totals?|sum|summe|gesamt\w*|somme)\b|итого|всего|[合总小総][计計]|합계"
_MEAN = r"(average|avg|mean|median|mittelwert|durchschnitt|moyenne)\b|среднее|平均|평균"
_LABELS = {
    "sum": _TOTAL,
    "only total": rf"^\s*(grand )?({_TOTAL})[\s:]*$",
    "mean": rf"^\s*(overall |grand )?({_MEAN})",
    "statistic": r"^\s*(min(imum)?|max(imum)?|count|st(an)?d(ard)?\W*(dev\w*)?)( price)?[\s:.]*$",
    "tax": r"^\s*(vat|tax)\b",
}
_FOOT = 8  # rows: room for a subtotal, a tax, a total and some statistics
_DEAREST = 50  # a total that looks like any other row is among this many of the highest prices
FEWEST_SUMMED_ROWS = 3  # with fewer, one price is too easily the sum of the others
LABEL_AND_PRICE = 2  # the cells that even a total fills
TAX_RATES = np.arange(1, 61) / 200  # in half percents, up to 30%


def total_rows(columns: list[pa.ChunkedArray], y: Array) -> Mask:
    """A label is not enough, since Total Gym and Max Pro are items. The value must bear it out."""
    priced = np.flatnonzero(~np.isnan(y))
    totals = np.zeros(len(y), dtype=bool)
    if len(priced) <= FEWEST_SUMMED_ROWS:
        return totals
    prices, sparse = y[priced], _are_sparse(columns, priced)
    labels = _labels(columns, priced, prices, sparse)
    if len(prices) - len(labels) >= FEWEST_SUMMED_ROWS:
        is_total = _borne_out(prices, labels, sparse)
        items = prices[~is_total]
        for end in (0, -1):  # a sum needs no label there
            is_sum = np.isclose(2 * prices[end], items.sum(), rtol=1e-6)
            is_total[end] |= is_sum and prices[end] == items.max()
        totals[priced] = is_total
    return totals


def _are_sparse(columns: list[pa.ChunkedArray], priced: Indices) -> Mask:
    """Which rows leave blank about half of the cells that the others fill."""
    by_column = as_they_come(is_blank, columns, len(priced) * len(columns))
    blanks = np.asarray(sum(blank.astype(np.int16) for blank in by_column))
    usual = np.median(blanks[priced])  # since a column that is blank throughout says nothing
    others = len(columns) - usual - LABEL_AND_PRICE
    return np.asarray(blanks[priced] - usual >= max(1, others / 2))


def _at_an_end(at: Indices | int, rows: int) -> Mask:
    return np.asarray((at == 0) | (at >= rows - _FOOT))


def _labels(
    columns: list[pa.ChunkedArray], priced: Indices, prices: Array, sparse: Mask
) -> dict[int, set[str]]:
    """The kinds of label on each row that could be a total, by its place among the priced rows."""
    at_an_end = _at_an_end(np.arange(len(prices)), len(prices))
    dear = prices >= np.sort(prices)[-_DEAREST:][0]
    suspects = np.flatnonzero(sparse | dear | at_an_end)
    labels: dict[int, set[str]] = {}
    for column in columns:
        if not is_text_or_labels(column):
            continue
        texts = as_text(column.take(priced[suspects]))
        if not matches(texts, r"[^\d.,e-]").any():  # numbers, which hold no label
            continue
        for kind, pattern in _LABELS.items():
            found = matches(texts, f"(?i){pattern}")
            if kind in ("statistic", "tax"):
                found &= (sparse & at_an_end)[suspects]
            if found.any() and kind not in ("sum", "only total"):
                # An item can cost the median by chance. A label that full rows share is a level.
                levels = as_text(column.take(priced[~sparse & ~at_an_end]).unique())
                found &= ~mask(pc.is_in(texts, levels))
            for at in suspects[found].tolist():
                labels.setdefault(at, set()).add(kind)
    return dict(sorted(labels.items()))


def _borne_out(prices: Array, labels: dict[int, set[str]], sparse: Mask) -> Mask:
    """Which labelled rows sum up the table, or the rows as far as the next label on either side."""
    is_total = np.zeros(len(prices), dtype=bool)
    unlabelled = np.delete(prices, list(labels))
    edges = [-1, *labels, len(prices)]
    for before, at, after in zip(edges, edges[1:], edges[2:], strict=False):
        kinds, fewest = labels[at], 1 if sparse[at] else 2
        groups = [] if "statistic" in kinds else [prices[before + 1 : at], prices[at + 1 : after]]
        if _at_an_end(at, len(prices)):
            groups.append(unlabelled)
            if "sum" in kinds:
                groups.append(prices[:at][~is_total[:at]])  # with any Total Gym among them
        # A total may be out of date, or include tax.
        outsize = "only total" in kinds and prices[at] > fewest * unlabelled.max()
        is_total[at] = outsize or any(
            _sums_up(prices[at], group, kinds) for group in groups if len(group) >= fewest
        )
    return is_total


def _sums_up(price: float, group: Array, kinds: set[str]) -> bool:
    if "tax" in kinds:
        return bool(np.isclose(price, group.sum() * TAX_RATES, 0, 0.01).any())
    figures: list[float] = [group.sum()] if "sum" in kinds else []
    if "mean" in kinds and len(group) > 1:
        figures += [group.mean(), np.median(group)]
    if "statistic" in kinds:
        figures += [group.min(), group.max(), len(group), group.std(), group.std(ddof=1)]
    return bool(np.isclose(price, figures, rtol=1e-4, atol=0.005).any())
