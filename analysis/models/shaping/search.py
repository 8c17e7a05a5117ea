"""Grow the model in stages, keeping each part only on the evidence: lines, steps, curves, pairs."""

from collections import defaultdict

import numpy as np

from analysis.features.encoding import Feature
from analysis.features.parts import Axis, curve
from analysis.models.shaping import candidates, word_kinds
from analysis.models.shaping.blocks import Block, word_blocks
from analysis.models.shaping.pairs import Screen, rough_shortlist
from analysis.models.shaping.steps import find_step
from analysis.models.shaping.workbench import SWEEPS_FROM_ZERO, Workbench

# These bound the time. The strongest come first, so those that are cut off matter least.
MOST_STEPS = 3
PAIR_COLUMNS, ROUGH_COLUMNS = 14, 8  # the leading columns, among which pairs are looked for
PAIR_ROUNDS, PAIRS_A_ROUND, ROUGH_PAIRS_A_ROUND = 5, 8, 4
# The log of how much likelier a part must make the rows. More weights have more ways to be lucky.
EVIDENCE, ROUGH_CURVE_EVIDENCE, PAIR_EVIDENCE, ROUGH_PAIR_EVIDENCE = 2.0, 5.0, 5.0, 8.0
# A sweep refits every part once. A few are enough, as descent finishes the job afterwards.
SWEEPS, SWEEPS_FOR_CURVES = 2, 4  # a new curve has its smoothness to find as well
WORD_ROWS = 5000  # plenty to see what company a word keeps
COARSE = 40  # weights of one column: enough for makes, and too few to stand in for other columns
SWEEPS_FOR_COARSE = 4  # makes and gearboxes overlap, so they need a few to share out their credit
ROUGH_ROUNDS = 2  # a second finds what the first grid hid, and each is slow


def start(bench: Workbench, features: list[Feature], on_log: bool) -> None:
    """Lines, levels and words."""
    bench.set_terms(candidates.first_terms(features, bench.sample, on_log))
    _add_levels(bench, features)
    bench.sweep(SWEEPS)


def search(bench: Workbench, features: list[Feature], on_log: bool) -> None:
    start(bench, features, on_log)
    for _ in range(MOST_STEPS):
        if not (step := find_step(bench, _by_importance(bench, features))):
            break
        bench.set_terms(bench.terms + step)
    _add_curves(bench, features)
    ranked = _by_importance(bench, features)
    _add_pairs(bench, ranked[:PAIR_COLUMNS])
    _add_rough_pairs(bench, ranked[:ROUGH_COLUMNS])
    bench.sweep(SWEEPS)
    bench.prune(EVIDENCE)


def carry_over(searched: Workbench, bench: Workbench, features: list[Feature]) -> None:
    """Set up on all the rows the parts that a sample chose. A sample is no judge of rare levels."""
    bench.set_terms(searched.terms)
    levels = [[axis] for axis in candidates.levels(features, bench.sample)]
    others = [block for block in searched.blocks[1:] if block.axes not in levels]
    _add_levels(bench, features)
    bench.blocks += [bench.block(block.axes, rough=block.turn is None) for block in others]
    bench.sweep(SWEEPS_FROM_ZERO)
    bench.prune(EVIDENCE)


def _add_levels(bench: Workbench, features: list[Feature]) -> None:
    """Coarse before fine, so that a name is left only what its make and its fuel do not explain."""
    blocks = []
    for axis in candidates.levels(features, bench.sample):
        blocks += _of_words(bench, axis) if axis.kind == "words" else [bench.block([axis])]
    blocks.sort(key=lambda block: len(block.amounts))
    coarse = sum(len(block.amounts) <= COARSE for block in blocks)
    bench.blocks += blocks[:coarse]
    if 0 < coarse < len(blocks):
        bench.sweep(SWEEPS_FOR_COARSE)
    bench.blocks += blocks[coarse:]


def _of_words(bench: Workbench, axis: Axis) -> list[Block]:
    """Makes differ far more than other words do. Under one penalty they would be shrunk too hard,
    and whatever the dear makes have in common would take their credit. An echo gets no weight."""
    inputs = bench.sample.at_most(WORD_ROWS).inputs
    speaks = ~word_kinds.echoes(axis, inputs)
    choices = [speaks & word_kinds.makes(axis, inputs), speaks]
    return word_blocks(axis, bench.touches(axis), bench.row_weights, choices)


def _by_importance(bench: Workbench, features: list[Feature]) -> list[Feature]:
    """By how much of the sum of squares each column's weights carry."""
    terms, *tables = bench.blocks
    carried: dict[str, float] = defaultdict(float)
    for term, weight in zip(bench.terms, terms.weights(terms.amounts), strict=True):
        carried[term[0].column] += weight**2 * bench.rows
    for block in tables:
        carried[block.axes[0].column] += block.curvature @ block.amounts**2
    return sorted(features, key=lambda feature: -carried[feature.name])


def _add_curves(bench: Workbench, features: list[Feature]) -> None:
    """A smooth curve for each number, and a rough one where single values have their own price."""
    names = candidates.bendable(features, bench.sample, bench.tamed)
    values = {name: np.sort(bench.sample.inputs.numbers[name].values) for name in names}
    bench.blocks += [bench.block([curve(n, values[n], candidates.KNOTS)]) for n in names]
    bench.sweep(SWEEPS_FOR_CURVES)
    for name in names:
        fine = curve(name, values[name], candidates.ROUGH_KNOTS, even=0)
        bench.offer(bench.block([fine], rough=True), ROUGH_CURVE_EVIDENCE)
    bench.prune(EVIDENCE)


def _add_pairs(bench: Workbench, features: list[Feature]) -> None:
    axes = [axis for feature in features for axis in candidates.pair_axes(feature, bench.sample)]
    if len(axes) <= 1:
        return
    screen, tried = Screen.of(axes, bench), []
    for _ in range(PAIR_ROUNDS):
        fresh = [pair for pair in screen.shortlist(bench) if pair not in tried][:PAIRS_A_ROUND]
        tried += fresh
        if not sum(bench.offer(bench.block(pair), PAIR_EVIDENCE) for pair in fresh):
            break
        bench.sweep(SWEEPS)


def _add_rough_pairs(bench: Workbench, features: list[Feature]) -> None:
    """Fine grids with no smoothing, as a map of latitude and longitude needs."""
    for size in candidates.ROUGH_GRIDS:
        axes = [
            a for feature in features for a in candidates.pair_axes(feature, bench.sample, size)[:1]
        ]
        for _ in range(ROUGH_ROUNDS):
            have = [block.axes for block in bench.blocks]
            fresh = [pair for pair in rough_shortlist(axes, bench) if pair not in have]
            blocks = (bench.block(pair, rough=True) for pair in fresh[:ROUGH_PAIRS_A_ROUND])
            if not sum(bench.offer(block, ROUGH_PAIR_EVIDENCE) for block in blocks):
                break
            bench.sweep()
