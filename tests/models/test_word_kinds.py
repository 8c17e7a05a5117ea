import numpy as np
import pytest

from analysis.features.inputs import Categories, Inputs
from analysis.features.parts import Axis
from analysis.models.shaping.word_kinds import echoes, makes

ROW = np.arange(1000)
WORD, NONE = 2, 3  # words 0 and 1 are the makes
AXIS = Axis("name", "words", NONE + 1)
AUTOMATIC = ROW < 500


def cars(has_word, first=ROW % 2):
    words = np.column_stack([ROW % 2, np.where(has_word, WORD, NONE)])
    levels = np.arange(2)
    name = Categories(0 * ROW, levels, words, first)
    return Inputs({}, {"name": name, "gearbox": Categories(1 * AUTOMATIC, levels)})


@pytest.mark.parametrize(("leads", "is_make"), [(51, True), (49, False)])
def test_a_make_usually_comes_first(leads, is_make):
    inputs = cars(ROW < 100, first=np.where(leads > ROW, WORD, ROW % 2))
    assert makes(AXIS, inputs).tolist() == [True, True, is_make, False]


@pytest.mark.parametrize(
    ("has_word", "is_echo"),
    [
        (ROW < 52, True),
        (ROW < 48, False),  # too few of the automatics
        ((ROW >= 404) & (ROW < 504), True),
        ((ROW >= 406) & (ROW < 506), False),  # too many manuals
        (AUTOMATIC & (ROW % 2 == 0), False),  # a model of one make
    ],
)
def test_an_echo_keeps_to_a_level_across_makes(has_word, is_echo):
    assert echoes(AXIS, cars(has_word))[:NONE].tolist() == [False, False, is_echo]


@pytest.mark.parametrize(("levels", "is_echo"), [(100, True), (101, False)])
def test_a_make_echoes_a_column_of_makes_unless_that_is_very_long(levels, is_echo):
    brand = np.where(ROW % 2, 1 + ROW // 2 % (levels - 1), 0)
    inputs = cars(ROW < 0) | Inputs({}, {"brand": Categories(brand, np.arange(2))})
    assert echoes(AXIS, inputs)[0] == is_echo


@pytest.mark.parametrize(("rows", "is_echo"), [(460, True), (440, False)])
def test_a_word_of_one_make_is_an_echo_only_if_it_fills_the_level(rows, is_echo):
    assert echoes(AXIS, cars(rows > ROW, first=1 * AUTOMATIC))[WORD] == is_echo
