"""Forward search with pruning: add the terms that cut the error most, drop those left idle."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.core.arrays import Array
from analysis.core.bowl import measure_rows
from analysis.core.fitting import converge
from analysis.core.transform import Transform
from analysis.features.encoding import Feature
from analysis.features.sample import Sample
from analysis.features.terms import Term
from analysis.models.model import Formula, Model
from analysis.models.shaping.basis import Basis, Columns
from analysis.models.shaping.factors import moved_steps, promising_factors
from analysis.models.shaping.screen import Screen
from analysis.models.trained import Trained, TrainingRows

SEARCH_ROWS = 20_000  # a larger table is searched on a sample, then trained on every row
ROUNDS = 8
TERMS_A_ROUND = 10
MOST_TERMS = 60
EVIDENCE = 12.0  # noise variances that a term must save: about 3.5 standard errors
LEAST_SAVING = 0.002  # and the share of the squared error, however many rows there are
PRODUCT_COST = 1.3  # there are far more products to be lucky with


def shaped_plain(rows: TrainingRows) -> Trained:
    return _train(rows, Transform())


def shaped_log(rows: TrainingRows) -> Trained:
    if not rows.log_defined:
        return Trained("skipped")
    # A pure log, where the prices allow one, turns each weight into a percentage.
    return _train(rows, Transform(log=True, shift=0.0 if rows.lowest_price > 0 else 1.0))


def _train(rows: TrainingRows, transform: Transform) -> Trained:
    """Search for extra terms, then train their weights and the base terms' by descent."""
    sample = rows.sample
    basis = search(rows.features, rows.terms, sample.at_most(SEARCH_ROWS), transform)
    terms = basis.columns.terms
    X, target = sample.design(terms), transform.forward(sample.y)
    run = converge(measure_rows(X, target), X, target, penalty=basis.penalty / len(sample))
    formula = Formula(terms, run.weights, run.intercept, transform)
    if transform.log:
        # Unlike smearing, matching the totals does not assume errors alike at every price.
        fitted = np.clip(formula(sample.inputs), sample.y.min(), sample.y.max())
        factor = float((sample.y + transform.shift).sum() / (fitted + transform.shift).sum())
        formula = replace(formula, transform=replace(transform, factor=factor))
    model, scale = Model(formula, rows.guards), "log" if transform.log else "plain"
    return Trained(run.outcome, model, epochs=run.epochs, losses=run.losses, scale=scale)


def search(
    features: list[Feature], base: list[Term], sample: Sample, transform: Transform
) -> Basis:
    target = transform.forward(sample.y)
    columns = Columns.of(base, sample)
    basis = Basis(columns, columns.X.T @ columns.X, target - target.mean())
    if np.ptp(target) == 0:
        return basis
    basis = replace(basis, strength=basis.fitting_strength())
    screen = Screen.of(promising_factors(features, sample, target, basis.residual), sample)
    for _ in range(ROUNDS):
        error = basis.residual @ basis.residual
        bar = max(
            error * max(EVIDENCE / basis.spare_rows, LEAST_SAVING),
            1e-6 * (basis.target @ basis.target),  # what is left of an exact fit is rounding
        )
        room = min(TERMS_A_ROUND, MOST_TERMS + len(base) - len(basis.gram))
        offer = _offer(basis, screen, sample)
        picks = _pick(offer, bar, room) if offer.columns.terms else []
        if not picks:
            break
        basis = _prune(basis.extended(offer.columns[np.array(picks)]), len(base), 0.8 * bar)
    return basis


@dataclass(frozen=True)
class Offer:
    """Candidate terms, each split into what the model has already and what is new."""

    columns: Columns
    cross: Array  # model's X' @ candidates
    explained: Array  # each candidate regressed on the model's terms
    novelty: Array  # the sum of squares left after that
    pull: Array  # candidates' @ residual
    cost: Array  # a saving counts for less if it rests on rows with large errors

    @classmethod
    def of(cls, columns: Columns, basis: Basis) -> "Offer":
        X, r = columns.X, basis.residual
        cross = basis.columns.X.T @ X
        explained = basis.inverse @ cross
        novelty = columns.squares + basis.strength * columns.prior - (cross * explained).sum(axis=0)
        local_noise = np.einsum("ij,ij,i->j", X, X, r * r) / np.maximum(columns.squares, 1e-300)
        cost = np.sqrt(np.maximum(local_noise / (np.mean(r * r) or 1.0), 1))
        cost *= [PRODUCT_COST if len(term) > 1 else 1.0 for term in columns.terms]
        return cls(columns, cross, explained, novelty, r @ X, cost)

    def best(self, count: int) -> list[Term]:
        order = np.argsort(-_savings(self.pull, self.novelty), kind="stable")
        return [self.columns.terms[j] for j in order[:count]]

    def __add__(self, other: "Offer") -> "Offer":
        names = ("cross", "explained", "novelty", "pull", "cost")
        joined = (np.concatenate([getattr(self, n), getattr(other, n)], axis=-1) for n in names)
        return Offer(self.columns + other.columns, *joined)


def _savings(pull: Array, novelty: Array) -> Array:
    """How far each candidate would cut the penalised squared error."""
    return pull**2 / np.where(novelty > 0, novelty, np.inf)


def _offer(basis: Basis, screen: Screen, sample: Sample) -> Offer:
    known = set(basis.columns.terms)

    def priced(terms: list[Term]) -> Offer:
        new = [term for term in dict.fromkeys(terms) if term not in known]
        return Offer.of(Columns.of(new, sample), basis)

    offer = priced(screen.shortlist(basis.residual))
    known.update(offer.columns.terms)
    moved = [step for term in offer.best(2) for step in moved_steps(term, sample)]
    return offer + priced(priced(moved).best(2)) if moved else offer


def _pick(offer: Offer, bar: float, room: int) -> list[int]:
    """Take the best candidate, discount the others by what it explains, and repeat."""
    X, pull, novelty = offer.columns.X, offer.pull, offer.novelty
    picks: list[int] = []
    overlaps: list[Array] = []
    for _ in range(room):
        savings = _savings(pull, novelty) / offer.cost
        savings[picks] = 0
        j = int(savings.argmax())
        if savings[j] < bar:
            break
        bar = max(bar, 0.05 * savings[j])  # far smaller gains wait for a fresh shortlist
        shared = X[:, j] @ X - offer.explained[:, j] @ offer.cross
        overlap = (shared - sum(past[j] * past for past in overlaps)) / np.sqrt(novelty[j])
        pull, novelty = pull - overlap * pull[j] / np.sqrt(novelty[j]), novelty - overlap**2
        picks.append(j)
        overlaps.append(overlap)
    return picks


def _prune(basis: Basis, fixed: int, bar: float) -> Basis:
    """Drop, weakest first, the found terms that later ones have made needless."""
    weights, inverse = basis.weights[fixed:], basis.inverse[fixed:, fixed:]
    kept = np.ones(len(weights), dtype=bool)
    while kept.any():
        worth = np.where(kept, _savings(weights, np.diag(inverse)), np.inf)
        j = int(worth.argmin())
        if worth[j] >= bar:
            break
        column = inverse[:, j] / inverse[j, j]
        weights, inverse = weights - column * weights[j], inverse - np.outer(column, inverse[j])
        kept[j] = False
    chosen = np.append(np.arange(fixed), fixed + np.flatnonzero(kept))
    return basis if kept.all() else basis.keeping(chosen)
