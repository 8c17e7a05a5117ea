"""Find a jump in the price, such as the one at a BMI of 30 for smokers. A curve would blur it."""

import numpy as np

from analysis.core.arrays import Array
from analysis.features.encoding import Category, Feature, Quantity
from analysis.features.terms import Factor, Term
from analysis.models.shaping.workbench import Workbench

STEP_NUMBERS, STEP_SWITCHES = 6, 8  # the leading ones; each number is tried with each switch
FEWEST_ON_A_SIDE, LEAST_SHARE = 15, 0.05  # of the rows; a few odd prices at one end are no step
FEWEST_CUTS = 12  # a number with fewer values has a knot of its curve at each, and needs no step
OUTLIER = 2.5  # standard deviations; errors are held to this, so that one row is no step
STEP_EVIDENCE = 30.0  # noise variances that a step must save, beyond what a cubic could
LEAST_SAVING = 0.01  # and the share of the squared error, however many rows there are
NEARBY = 8  # one row in so many, on each side of a step, shows how noisy it is there


def find_step(bench: Workbench, ranked: list[Feature]) -> list[Term]:
    """The best step, with the terms that go with it; or nothing. `ranked` has the leaders first."""
    inputs, best, terms = bench.sample.inputs, 0.0, []
    noise, least = bench.noise, LEAST_SAVING * bench.squares
    residual = bench.residual.clip(-OUTLIER * np.sqrt(noise), OUTLIER * np.sqrt(noise))
    switches = [(None, None), *((switch, switch(inputs)) for switch in _switches(ranked))]
    numbers = [feature for feature in ranked if isinstance(feature, Quantity)]
    for number in numbers[:STEP_NUMBERS]:
        values = inputs.numbers[number.name].values
        order = np.argsort(values)
        for switch, chosen in switches:
            rows = order if chosen is None else order[chosen[order] > 0]
            saving, knot = _best_cut(values[rows], residual[rows], bench.row_weights[rows], noise)
            step = Factor(number.name, "at_least", knot)
            found: list[Term] = [(step,)]
            if switch:
                found = [(switch, step), (switch, Factor(number.name, "linear", knot)), (switch,)]
            if saving > max(best, least) and found[0] not in bench.terms:
                best, terms = saving, found
    return [term for term in terms if term not in bench.terms]


def _switches(ranked: list[Feature]) -> list[Factor]:
    """The levels of the leading categories that have only a few, the commonest first."""
    return [
        Factor(feature.name, "level", feature.levels.index(level))
        for feature in ranked
        if isinstance(feature, Category) and len(feature.levels) <= STEP_SWITCHES
        for level in feature.ranked[: len(feature.levels)]
    ][:STEP_SWITCHES]


def _best_cut(x: Array, residual: Array, weights: Array, noise: float) -> tuple[float, float]:
    """For sorted x: the most squared error that a step saves, and where it is."""
    cuts = np.flatnonzero(np.diff(x) > 0) + 1
    enough = np.cumsum(weights)
    fewest = max(FEWEST_ON_A_SIDE, LEAST_SHARE * weights.sum())
    cuts = cuts[(enough[cuts - 1] >= fewest) & (enough[-1:] - enough[cuts - 1] >= fewest)]
    if len(cuts) < FEWEST_CUTS:
        return 0.0, 0.0
    # A cubic takes what it can first, so that a smooth bend is not mistaken for a step.
    powers = np.vander((x - x[0]) / np.ptp(x) * 2 - 1, 4)
    weighted = powers * weights[:, None]
    gram = powers.T @ weighted
    inverse = np.linalg.inv(gram + 1e-12 * gram[-1, -1] * np.eye(4))  # even with a far outlier
    residual = residual - powers @ (inverse @ (residual @ weighted))
    overlap = np.cumsum(weighted, axis=0)[cuts - 1]
    novelty = enough[cuts - 1] - np.einsum("ij,ij->i", overlap @ inverse, overlap)
    savings = np.cumsum(residual * weights)[cuts - 1] ** 2 / np.maximum(novelty, 1)
    saving, at = float(savings.max()), cuts[savings.argmax()]
    # Where the rows are noisier than most, luck saves more.
    nearby = slice(max(0, at - len(x) // NEARBY), at + len(x) // NEARBY)
    local = (residual[nearby] ** 2 @ weights[nearby] - saving) / weights[nearby].sum()
    if saving <= STEP_EVIDENCE * max(noise, local):
        return 0.0, 0.0
    return saving, _roundest(x[at - 1], x[at])


def _roundest(below: float, above: float) -> float:
    """The number with fewest digits in (below, above], so that a term says 30 and not 29.9873."""
    for digits in range(-15, 15):
        value = round(np.floor(above * 10.0**digits) / 10.0**digits, digits)
        if below < value <= above:
            return float(value)
    return float(above)
