from functools import partial

import pytest
from helpers import assert_legible
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Text
from reader import BOWL_PLOTS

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


def test_a_figure_has_the_same_bytes_whatever_the_last_digits_of_its_layout(tmp_path):
    def saved(left):
        figure = Figure()
        figure.add_axes((left, 0.1, 0.8, 0.8)).plot([1, 2], "o")
        with canvas.styled():
            canvas.save(figure, tmp_path / "plot-1.svg")
        return (tmp_path / "plot-1.svg").read_text()

    assert saved(0.1) == saved(0.1 + 1e-13)
    assert 'clip-path="url(#plot-1-' in saved(0.1)
