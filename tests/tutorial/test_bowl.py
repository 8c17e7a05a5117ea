"""The bowl to play with. Its script takes the steps itself, so it is held to the package's."""

import re

import numpy as np
import pytest
from fingers import swipe
from helpers import assert_legible
from playwright.sync_api import expect

import analysis
from analysis.settings import PROJECT
from analysis.tutorial import play
from analysis.tutorial.play.bowl import EPOCHS, OFFSET, RATE, REACH, STOPS, X, Y
from analysis.typeset import canvas


@pytest.fixture
def tab(phone):
    phone.set_content(play.live_html(play.Bowl(), PROJECT / "assets"))
    expect(phone.locator(".bowl")).to_be_visible()
    return phone


def press(tab, name):
    tab.get_by_role("button", name=name).click()
    expect(tab.locator(".bowl")).to_have_attribute("aria-busy", "false")


def slide(tab, **values):
    for name, value in values.items():
        tab.locator(f"[name={name}]").fill(str(STOPS[name].index(value)))


def drawn_path(tab):
    """As offsets from the middle of the picture, in the parameters' own units."""
    side = float(tab.locator(".bowl-map svg svg").get_attribute("width"))
    places = re.findall(r"[^ML ]+", tab.locator(".bowl-map .play-line").get_attribute("d"))
    return (np.array(places, float).reshape(-1, 2) / side - 0.5) * [2 * REACH, -2 * REACH]


def packages_path(x, offset, rate):
    """`descend` starts from zero, so the start's own quotes are taken off the prices."""
    start = np.polyfit(x, Y, 1) + offset
    return offset + analysis.descend(x[:, None], Y - np.polyval(start, x), rate, EPOCHS).path


@pytest.mark.parametrize(
    ("shift", "stretch", "rate"), [(0, 1, 0.3), (-2, 10, 0.025), (4, 0.1, 1), (-3.5, 2, 0.1)]
)
def test_the_path_is_that_of_descend(tab, shift, stretch, rate):
    slide(tab, shift=shift, stretch=stretch, rate=rate)
    expected = packages_path((X + shift) * stretch, np.array(OFFSET), rate)
    np.testing.assert_allclose(drawn_path(tab), expected, atol=1e-9)


def test_an_explosion_is_drawn_until_it_has_left_the_view(tab):
    slide(tab, rate=0.5)
    path = drawn_path(tab)
    np.testing.assert_allclose(path, packages_path(X, np.array(OFFSET), 0.5)[: len(path)], 0, 1e-9)
    assert np.abs(path[-1]).max() > REACH
    expect(tab.get_by_role("status")).to_contain_text("over the limit")


def test_each_cure_gives_its_condition_number_and_its_limit(tab):
    shape = tab.locator(".bowl-shape")
    expect(shape).to_have_text("x = 1, 2, 3 κ = 46.1 limit = 0.361")
    press(tab, "Centre")
    expect(shape).to_have_text("x = −1, 0, 1 κ = 1.5 limit = 2")
    slide(tab, stretch=10)
    expect(shape).to_have_text("x = −10, 0, 10 κ = 66.7 limit = 0.03")
    press(tab, "Rescale")
    expect(shape).to_have_text("x = −1.22, 0, 1.22 κ = 1 limit = 2")
    slide(tab, rate=2)
    expect(tab.get_by_role("status")).to_contain_text("on the limit")
    tab.get_by_role("button", name="The start").press("ArrowUp")
    press(tab, "Reset")
    np.testing.assert_allclose(drawn_path(tab), packages_path(X, np.array(OFFSET), RATE), 0, 1e-9)


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_the_bowl_changes_shape_gradually_unless_the_reader_wants_no_motion(tab, motion):
    tab.emulate_media(reduced_motion=motion)
    tab.evaluate("""() => {
        const [picture, ring] = [document.querySelector(".bowl-map svg"), ".play-thin"];
        window.shapes = new Set();
        const note = () => shapes.add(picture.querySelector(ring).getAttribute("d"));
        new MutationObserver(note).observe(picture, {childList: true});
    }""")
    press(tab, "Centre")
    assert (tab.evaluate("shapes.size") > 1) == (motion == "no-preference")


def test_keys_mouse_and_touch_move_the_start(tab):
    handle = tab.get_by_role("button", name="The start")
    unit = tab.locator(".bowl-map .play-axis").evaluate(
        "axis => axis.getBoundingClientRect().width"
    ) / (2 * REACH)
    handle.press("ArrowUp")
    assert drawn_path(tab)[0] == pytest.approx([-3, 1.25])
    box = handle.bounding_box()
    handle.hover()
    tab.mouse.down()
    tab.mouse.move(box["x"] + box["width"] / 2 + 2 * unit, box["y"] + box["height"] / 2)
    tab.mouse.up()
    assert drawn_path(tab)[0] == pytest.approx([-1, 1.25], abs=0.05)
    swipe(tab, handle, (0, 3 * unit))
    path = drawn_path(tab)
    assert path[0] == pytest.approx([-1, -1.75], abs=0.1)
    np.testing.assert_allclose(path, packages_path(X, path[0], RATE), atol=1e-9)
    for _ in range(20):
        handle.press("ArrowLeft")
    assert drawn_path(tab)[0, 0] == pytest.approx(-REACH)


def test_the_still_is_legible_and_has_the_same_facts():
    with canvas.styled():
        panels = play.Bowl().still()
        for axes in panels:
            assert_legible(axes)
    titles = [axes.figure.get_suptitle() for axes in panels[1::2]]
    assert titles == ["Its bowl: κ = 46.1, limit = 0.361", "Its bowl: κ = 1, limit = 2"]
