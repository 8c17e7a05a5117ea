"""The figures to play with: their numbers on awkward tables, and their controls in a browser."""

import numpy as np
import pandas as pd
import pytest
from fingers import swipe
from helpers import assert_legible, homes
from playwright.sync_api import expect

from analysis import Settings, descend, run_study
from analysis.settings import PROJECT
from analysis.tutorial import play
from analysis.tutorial.play.limit import EPOCHS, SHARES
from analysis.typeset import canvas
from analysis.typeset.text import number

HOSTILE = "</script><b>`x` {{< meta title >}} $a$ & a name far too long for the side of any plot"
FIGURES = {"line": play.Line, "limit": play.Limit, "effects": lambda study: play.Effects()}
TABLES = {
    "one feature": homes()[["area", "price"]],
    "only categories": homes()[["town", "price"]],
    "negative prices": homes().eval("price = price - 250000"),
    "huge units": homes().eval("area = area * 1e12"),
    "hostile name": homes().rename(columns={"area": HOSTILE}),
}


def study_named(name, folder):
    pd.DataFrame(TABLES[name]).to_csv(folder / "table.csv", index=False)
    return run_study(Settings(folder / "table.csv", target="price"))


@pytest.fixture(scope="module", params=["insurance", *TABLES])
def study(request, insurance, tmp_path_factory):
    if request.param == "insurance":
        return insurance
    return study_named(request.param, tmp_path_factory.mktemp("play"))


def test_the_line_takes_a_number_before_a_stronger_category(insurance):
    assert play.Line(insurance).feature == "age"


def test_the_button_takes_a_real_step_that_halves_the_gap(study):
    line = play.Line(study)
    assert line.best == pytest.approx(np.polyfit(line.x, line.y, 1)[0])
    scene = line.scene
    frame = scene.frames[scene.start]
    for steps in range(6):
        w = line.after(steps)
        assert w - line.best == pytest.approx((line.start - line.best) / 2**steps)
        (misses, *_), (point,) = frame.marks
        gaps = np.diff(misses.y.reshape(-1, 3)[:, :2])
        assert (point.x[0], point.y[0]) == pytest.approx((w, np.mean(gaps**2) / 2))
        assert frame.setting == number(w)
        assert f"loss is {number(point.y[0])}," in frame.readout
        frame = scene.frames[frame.after_step]


def test_the_slider_runs_the_whole_raw_model_against_the_limit_in_the_text(study):
    rows, scene = study.arrays(), play.Limit(study).scene
    for share, frame in zip(SHARES, scene.frames, strict=True):
        rate = share * study.spectra["none"].limit
        run = descend(rows.X, rows.y, rate, EPOCHS + 1)
        assert frame.setting.startswith(number(rate))
        assert frame.marks[0][0].y[: len(run.losses)] == pytest.approx(run.losses)
        assert frame.readout.startswith("Unstable") == (share > 1)
        rises = np.diff(run.losses) > 1e-12 * run.losses[0]  # by more than rounding
        assert share > 1 or not rises.any()


def test_the_lines_readout_does_not_say_where_a_step_goes(insurance):
    line = play.Line(insurance)
    readout = line.scene.frames[line.scene.start].readout
    assert number(line.after(1)) not in readout and "raises" not in readout


def test_each_fit_wins_at_its_own_end_and_the_lead_changes_once():
    effects = play.Effects()
    assert 0 < effects.turning_point < 1
    for fits, frame in zip(effects.versions, effects.scene.frames, strict=True):
        winner = "log" if fits.mix >= effects.turning_point else "plain"
        assert frame.readout.startswith(f"The {winner} fit wins")
    # The answer in the paper: the log fit overshoots most on a large row in the group.
    adding = effects.adding
    size, group = adding.X[np.argmax(adding.log(adding.X) - adding.y)]
    assert size > 9
    assert group == 1


@pytest.mark.parametrize("name", FIGURES)
def test_a_still_has_legible_panels(study, name):
    with canvas.styled():
        panels = FIGURES[name](study).still()
        assert len(panels) == (1 if name == "limit" else 2)
        for axes in panels:
            assert_legible(axes)


@pytest.fixture
def report(checkout):
    return (checkout / "_output/report.html").as_uri()


def picture(figure):
    return figure.locator(".play-panels").inner_html()


@pytest.mark.parametrize("name", FIGURES)
def test_keys_mouse_and_touch_move_the_picture_and_its_readout(phone, report, insurance, name):
    frames = FIGURES[name](insurance).scene.frames
    phone.goto(report)
    figure = phone.locator(f"#fig-{name}")
    slider, readout = figure.get_by_role("slider"), figure.get_by_role("status")
    slider.press("End")
    expect(readout).to_have_text(frames[max(frame.stop for frame in frames)].readout)
    at_end = picture(figure)
    slider.tap(position={"x": 2, "y": 20})
    expect(readout).to_have_text(frames[0].readout)
    assert picture(figure) != at_end
    slider.click()
    assert int(slider.input_value()) > 0
    expect(readout).to_have_text(frames[int(slider.input_value())].readout)
    slider.press("End")
    figure.get_by_role("button", name="Reset").tap()
    expect(readout).to_have_text(frames[FIGURES[name](insurance).scene.start].readout)


@pytest.mark.parametrize("name", [*FIGURES, "bowl"])
def test_a_swipe_down_the_page_leaves_a_slider_and_a_swipe_along_it_moves_it(phone, report, name):
    phone.goto(report)
    figure = phone.locator(f"#fig-{name}")
    slider, readout = figure.get_by_role("slider").first, figure.get_by_role("status")
    slider.evaluate("slider => slider.scrollIntoView({block: 'center', behavior: 'instant'})")
    before, top = (slider.input_value(), readout.text_content()), phone.evaluate("scrollY")
    swipe(phone, slider, (0, -100), across=0.95)
    assert phone.evaluate("scrollY") > top
    assert (slider.input_value(), readout.text_content()) == before
    swipe(phone, slider, (-200, 0), across=0.95)
    assert slider.input_value() != before[0]


def test_controls_agree_with_the_picture_after_a_step_and_after_back(phone, report, insurance):
    line = play.Line(insurance)
    phone.goto(report)
    figure = phone.locator("#fig-line")
    figure.get_by_role("button", name="Take one step").tap()
    expect(figure.locator(".play-setting")).to_have_text(number(line.after(1)))
    phone.goto("about:blank")
    phone.go_back()
    frame = line.scene.frames[int(figure.get_by_role("slider").input_value())]
    expect(figure.get_by_role("status")).to_have_text(frame.readout)


def test_the_still_stands_in_for_print_and_without_a_script(browser, phone, report):
    stills, live = ".play-still img:visible", ".play-live:visible"
    phone.goto(report)
    assert (phone.locator(stills).count(), phone.locator(live).count()) == (0, 4)
    phone.emulate_media(media="print")
    assert (phone.locator(stills).count(), phone.locator(live).count()) == (9, 0)
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(report)
        assert (tab.locator(stills).count(), tab.locator(live).count()) == (9, 0)


def test_a_hostile_name_is_shown_whole_and_as_text(phone, tmp_path):
    line = play.Line(study_named("hostile name", tmp_path))
    source = play.live_html(line, PROJECT / "assets")
    assert "{{<" not in source
    phone.set_content(source)
    expect(phone.locator(".play-x-label").first).to_contain_text(HOSTILE)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
