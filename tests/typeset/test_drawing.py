from functools import partial
from itertools import pairwise

import pytest
from helpers import assert_legible
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from reader import BOWL_PLOTS

from analysis.tutorial import bowl_plots
from analysis.typeset import canvas
from analysis.typeset.drawing import Gallery


def titled(title):
    return Figure().add_subplot(title=title)


@pytest.mark.parametrize(
    ("plot", "panels"),
    [
        (lambda: titled("a"), 1),
        (lambda: titled("a").figure, 1),
        (lambda: [titled("a"), titled("b").figure], 2),
        (lambda: pyplot.subplots(2, 2)[1], 1),
        (lambda: [], 0),
        (lambda: None, 0),
    ],
)
def test_a_plot_may_return_axes_figures_or_nothing(tmp_path, plot, panels):
    files = Gallery(tmp_path, "report").draw("plot", plot)
    assert len(files) == panels and set(files) == {file.name for file in tmp_path.glob("*.svg")}
    assert pyplot.get_fignums() == []


def test_plots_of_one_name_stay_apart_and_each_is_drawn_once(tmp_path):
    drawn = []

    def plot(title):
        drawn.append(title)
        return titled(title)

    for _format in ("html", "pdf"):
        for document, titles in (("report", ["ours", "mine"]), ("brief", ["third"])):
            gallery = Gallery(tmp_path, document)
            for title in titles:
                (file,) = gallery.draw("residuals", partial(plot, title))
                assert f">{title}<" in (tmp_path / file).read_text()
    assert drawn == ["ours", "mine", "third"]


@pytest.mark.parametrize("plot", BOWL_PLOTS)
def test_a_made_up_bowl_needs_no_study_and_is_legible(plot):
    with canvas.styled():
        panels = plot(None)
        assert panels
        for axes in panels:
            assert_legible(axes)
            assert not any("…" in text.get_text() for text in axes.figure.findobj(Text))


@pytest.mark.parametrize("ends", [(0, 0, 0, 0), (9, 9, 9, 9), (1, 5, 5.1, 9)])
def test_lines_that_end_together_get_labels_apart_in_their_own_order_and_colour(ends):
    with canvas.styled():
        axes = canvas.panel("Lines", "x", "y", canvas.WIDE)
        lines = [axes.plot([5, end])[0] for end in ends]
        axes.set_ylim(0, 9)
        canvas.label_ends(axes, {line: f"line {at}" for at, line in enumerate(lines)})
        assert_legible(axes)
        boxes = [Text.get_window_extent(label) for label in axes.texts]
    assert all(lower.y1 <= upper.y0 for lower, upper in pairwise(boxes))
    assert [label.get_color() for label in axes.texts] == [line.get_color() for line in lines]


def test_the_path_in_the_bowls_axes_is_the_one_stepped_by_hand():
    path = bowl_plots.axes_of_a_bowl(None)[0].lines[-1].get_xydata()
    assert path[:3].tolist() == [[6, -2], [1, -3], [1.5, -0.5]]


def test_a_figure_has_the_same_bytes_whatever_the_last_digits_of_its_layout(tmp_path):
    def saved(left):
        figure = Figure()
        figure.add_axes((left, 0.1, 0.8, 0.8)).plot([1, 2], "o")
        with canvas.styled():
            canvas.save(figure, tmp_path / "plot-1.svg")
        return (tmp_path / "plot-1.svg").read_text()

    assert saved(0.1) == saved(0.1 + 1e-13)
    assert 'clip-path="url(#plot-1-' in saved(0.1)
