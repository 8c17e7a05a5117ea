"""An additive model while it is being trained."""

from dataclasses import dataclass, field

import numpy as np

from analysis.core.arrays import Array
from analysis.core.link import Link
from analysis.core.spectrum import FLAT
from analysis.core.transform import Transform
from analysis.features.parts import Axis, Part, Touches
from analysis.features.sample import Sample
from analysis.features.terms import Term
from analysis.models.formula import Formula
from analysis.models.shaping.blocks import Block, dense_block, table_block

# Huber's rule: a row pulls on the model no harder than one that is this many mean misses out.
# For normal errors that is about three standard deviations.
CAP = 3.5
ANY_EVIDENCE = 0.1  # just enough to tell a column of levels from none
# Noise is measured on the rows that the weights leave spare. Where they use up nearly all, this
# share still counts as spare, or the noise would seem endless.
LEAST_SPARE = 0.1
SWEEPS_FROM_ZERO = 3  # parts that start at zero need a few, as the noise falls with each
ROUNDING = 1e-14  # of the target's variance; less noise than this is an exact fit


@dataclass
class Workbench:
    sample: Sample
    target: Array
    row_weights: Array
    terms: list[Term] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # if there are terms, the first holds them
    _touches: dict[object, Touches] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rows = float(self.row_weights.sum())
        self.intercept = float(self.target @ self.row_weights) / self.rows
        self.residual: Array = self.target - self.intercept
        self.cap = np.inf
        self.least_noise = ROUNDING * self.squares / self.rows + 1e-300

    @property
    def tamed(self) -> Array:
        """The residual, with its wildest values held to the cap."""
        return self.residual.clip(-self.cap, self.cap)

    @property
    def pull(self) -> Array:
        """Each row's pull on a block. The pulls add up to zero, as a block's curvature leaves out
        the intercept's part: any other sum would send a nearly flat direction flying."""
        tamed = self.tamed
        return np.asarray((tamed - tamed @ self.row_weights / self.rows) * self.row_weights)

    def measure_cap(self) -> None:
        self.cap = CAP * float(np.abs(self.residual).mean())
        level = float(self.tamed @ self.row_weights) / self.rows
        self.intercept += level
        self.residual -= level

    @property
    def squares(self) -> float:
        tamed = self.tamed
        return float(tamed * self.row_weights @ tamed)

    @property
    def noise(self) -> float:
        spare = self.rows - 1 - sum(block.used for block in self.blocks)
        return max(self.squares / max(spare, LEAST_SPARE * self.rows), self.least_noise)

    def touches(self, axis: Axis) -> Touches:
        key = axis.key
        if key not in self._touches:
            self._touches[key] = axis.touches(self.sample.inputs)
        return self._touches[key]

    def block(self, axes: list[Axis], rough: bool = False) -> Block:
        first, *others = map(self.touches, axes)
        return table_block(axes, first * others[0] if others else first, self.row_weights, rough)

    def set_terms(self, terms: list[Term]) -> None:
        X = self.sample.design(terms)[:]
        self._centre = self.row_weights @ X / self.rows
        X -= self._centre
        spread = np.sqrt(np.einsum("ij,ij,i->j", X, X, self.row_weights) / self.rows)
        self._spread = np.where(spread > FLAT * np.abs(self._centre), spread, np.inf)
        X /= self._spread
        if self.blocks:
            self.move(self.blocks[0], 0 * self.blocks[0].amounts)
        self.terms, self.blocks[:1] = terms, [dense_block(X, self.row_weights)]
        for _ in range(SWEEPS_FROM_ZERO):
            self.refit(self.blocks[0], self.noise)

    def move(self, block: Block, amounts: Array) -> None:
        change = block.X.times(block.weights(amounts - block.amounts))
        level = float(change @ self.row_weights) / self.rows
        change -= level
        self.residual -= change
        self.intercept -= level
        block.amounts = amounts

    def refit(self, block: Block, noise: float) -> None:
        self.move(block, block.best_amounts(self.pull, noise))

    def sweep(self, times: int = 1) -> None:
        """Tune and refit each block in turn, with the others held."""
        for _ in range(times):
            self.measure_cap()
            noise = self.noise
            for block in self.blocks:
                self.refit(block, noise)

    def offer(self, block: Block, least_evidence: float) -> bool:
        """Add a block, if the residual bears it out."""
        amounts = block.best_amounts(self.pull, self.noise)
        if block.evidence > least_evidence:
            self.blocks.append(block)
            self.move(block, amounts)
        return block.evidence > least_evidence

    @property
    def tables(self) -> list[Block]:
        return [block for block in self.blocks if block.axes]

    def prune(self, least_evidence: float) -> None:
        """A level keeps its shrunken effect on any evidence at all."""
        for block in self.tables:
            is_levels = [axis.kind for axis in block.axes] == ["rank"]
            if block.evidence < (ANY_EVIDENCE if is_levels else least_evidence):
                self.move(block, 0 * block.amounts)
        self.blocks = [block for block in self.blocks if not block.axes or block.amounts.any()]

    def parts(self) -> list[Part]:
        """Blocks over the same axes add up to one part."""
        alike: dict[object, list[Block]] = {}
        for block in self.tables:
            alike.setdefault(tuple(axis.key for axis in block.axes), []).append(block)
        return [
            Part(blocks[0].axes, np.sum([b.weights(b.amounts) for b in blocks], axis=0).tolist())
            for blocks in alike.values()
        ]

    def formula(self, link: Link) -> Formula:
        terms = self.blocks[0]
        weights = terms.weights(terms.amounts) / self._spread
        intercept = self.intercept - float(weights @ self._centre)
        return Formula(self.terms, weights, intercept, Transform(), link, self.parts())
