"""Make up a usual item of typical price, from which every other price is explained."""

from itertools import zip_longest

import numpy as np

from analysis.features.bins import strongest
from analysis.features.carrying import Carried
from analysis.features.encoding import Category, Feature, made_up
from analysis.features.inputs import Inputs
from analysis.features.sample import Sample
from analysis.models.model import Model
from analysis.reading.privacy import may_show

# A number's value, a category's rank, or a free text's opening word. Any other column has its
# median or its commonest level.
type Usual = dict[str, float]

TYPICAL = 0.05  # of the median, or of the prices' middle half; this near, a price is typical
USUAL_ROWS = 5000  # plenty to find medians and commonest levels in
TRIED_DRIVERS, TRIED_LEVELS = 100, 30  # the strongest and the commonest; this bounds the time
MOST_CHANGES = 3  # with more, the item would no longer be usual
HELPS = 0.5  # of the miss; a change to a number that leaves less is preferred to one of a level
# The quantiles that a number is tried at, nearest its median first. Beyond them it is not usual.
MIDDLING = 0.5 + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5]) / 20


def find_usual(model: Model, carried: Carried, taught: Sample) -> Usual:
    """Medians and commonest levels can add up to a dear item. If so, change what helps most."""
    inputs = model.hold(taught.at_most(USUAL_ROWS).inputs)
    features = {feature.name: feature for feature in model.features}
    options = {
        leader: _options(model, [features[name] for name in (leader, *others)], inputs)
        for leader, others in sorted(carried.items())
        if model.formula.about(leader, *others).columns
    }
    usual = {name: value for choices in options.values() for name, value in choices[0].items()}
    low, median, high = np.quantile(taught.y, [0.25, 0.5, 0.75])

    def sway(leader: str) -> float:
        """How much the driver's part of the weighted sum varies from row to row."""
        return float(model.formula.about(leader, *carried[leader]).weighted_sum(inputs).std())

    changeable = (leader for leader, choices in options.items() if any(choices))
    tried = strongest(changeable, sway, TRIED_DRIVERS)
    # The smallest changes first, and of those the strongest driver's.
    by_size = zip_longest(*(options[leader] for leader in tried))
    changes = [{}, *(change for alike in by_size for change in alike if change)]
    of_numbers = np.array([all(name in inputs.numbers for name in change) for change in changes])
    near_enough = TYPICAL * max(high - low, abs(median))
    for _ in range(MOST_CHANGES):
        misses = np.abs(model.bound(model.formula(_changed(model, usual, changes))) - median)
        misses = np.maximum(misses, near_enough)
        # Levels are best compared with the commonest, so a number is changed if that helps.
        by_number = of_numbers & (misses <= max(HELPS * misses[0], near_enough))
        allowed = np.where(by_number, misses, np.inf) if by_number.any() else misses
        usual |= changes[int(allowed.argmin())]
    return usual


def _changed(model: Model, usual: Usual, changes: list[Usual]) -> Inputs:
    """A row for each change to the usual item."""
    columns = {
        feature.name: np.full(len(changes), usual.get(feature.name, feature.usual))
        for feature in model.features
    }
    for row, change in enumerate(changes):
        for name, value in change.items():
            columns[name][row] = value
    return made_up(model.features, len(changes), columns)


def _options(model: Model, columns: list[Feature], inputs: Inputs) -> list[Usual]:
    """What a driver can be set to, its most usual first. Carried columns go with it."""
    leader, inputs = columns[0], inputs.only(feature.name for feature in columns)
    if isinstance(leader, Category) and model.formula.uses_levels_of(leader.name):
        ranks = inputs.categories[leader.name].rank
        return [_middle(inputs[ranks == rank]) for rank in np.unique(ranks)[:TRIED_LEVELS]]
    if isinstance(leader, Category) and not leader.ranked:
        return _opening_words(leader, inputs)
    if isinstance(leader, Category) or len(columns) > 1:
        return [{}]
    values = np.quantile(inputs.numbers[leader.name].values, MIDDLING, method="nearest")
    if not leader.is_date:
        return [{}, *({leader.name: value} for value in values[1:].tolist())]
    # The median date may fall on an odd day, and then every other date would seem a reason.
    piece = model.formula.about(leader.name)
    names = {leader.name, *piece.columns}
    needed = [feature for feature in model.features if feature.name in names]
    added = piece.weighted_sum(made_up(needed, len(values), {leader.name: values}))
    return [{leader.name: float(values[np.abs(added - np.median(added)).argmin()])}]


def _opening_words(text: Category, inputs: Inputs) -> list[Usual]:
    """A text with no words is seldom usual, so it gets its commonest first word, such as a make."""
    first_word = inputs.categories[text.name].first_word
    assert first_word is not None
    rows = np.bincount(first_word, minlength=len(text.words) + 1)[:-1].tolist()
    commonest = sorted(range(len(rows)), key=lambda at: -rows[at])[:TRIED_LEVELS]
    shown = [at for at in commonest if rows[at] and text.words[at].isalpha()]
    return [{text.name: at + 1.0} for at in shown if may_show(text.words[at], rows[at])] or [{}]


def _middle(inputs: Inputs) -> Usual:
    """Each category's commonest level among these rows, and each number's median."""
    ranks = {
        name: float(np.bincount(column.rank).argmax()) for name, column in inputs.categories.items()
    }
    return ranks | {
        name: float(np.median(column.values)) for name, column in inputs.numbers.items()
    }
