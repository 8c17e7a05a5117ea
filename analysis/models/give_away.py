"""A give-away that no plain arithmetic shows still leaves a sign: a nearly perfect model."""

from dataclasses import replace

import numpy as np

from analysis.features.dataset import Dataset
from analysis.features.leaks import Leak, can_judge, seems_to_come_from_the_price
from analysis.features.screening import ask, questions_on_leaks
from analysis.models.model import Model

# The median miss, over the prices' median distance from their median. Of 34 tables, most with a
# give-away were under this, and honest ones that a number leads were over it.
NEARLY_PERFECT = 0.05
JUDGED_ROWS = 5000  # plenty for a median


def with_give_away_settled(data: Dataset, model: Model) -> Dataset:
    """Ask about the number that leads such a model, or record that the user has kept it."""
    screening = data.schema.screening
    # A give-away that was kept already explains why the model is so good.
    leader = None if screening.leaks else _suspect(data, model)
    if leader is None:
        return data
    is_kept = leader in map(data.table.sheet.find, data.settings.keep)
    leaks = [Leak([leader], "model", leader, is_kept)]
    ask(questions_on_leaks(leaks, data.table))
    return replace(data, schema=replace(data.schema, screening=replace(screening, leaks=leaks)))


def _suspect(data: Dataset, model: Model) -> str | None:
    test, y = data.test.at_most(JUDGED_ROWS), data.table.y
    miss = np.median(np.abs(model(test.inputs) - test.y))
    if not (can_judge(y) and miss < NEARLY_PERFECT * np.median(np.abs(y - np.median(y)))):
        return None
    inputs, formula = model.hold(data.train.at_most(JUDGED_ROWS).inputs), model.formula
    shuffled = inputs[np.random.default_rng(0).permutation(len(inputs))]

    def importance(column: str) -> float:
        """How far shuffling it moves the weighted sum."""
        part = formula.about(column)
        moved = part.weighted_sum(inputs | shuffled.only([column])) - part.weighted_sum(inputs)
        return float(np.abs(moved).mean())

    leader = max(sorted(formula.columns), key=importance, default=None)
    numbers = {column.name for column in data.table.columns if column.role == "numeric"}
    is_suspect = leader in numbers and seems_to_come_from_the_price(data.table, leader)
    return leader if is_suspect else None
