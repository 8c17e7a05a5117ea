import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from analysis.paper.drawing import Gallery


def titled(title):
    return Figure().add_subplot(title=title)


@pytest.mark.parametrize(
    ("plot", "panels"),
    [
        (lambda study: titled("a"), 1),
        (lambda study: titled("a").figure, 1),
        (lambda study: [titled("a"), titled("b").figure], 2),
        (lambda study: pyplot.subplots(2, 2)[1], 1),
        (lambda study: [], 0),
        (lambda study: None, 0),
    ],
)
def test_a_plot_may_return_axes_figures_or_nothing(tmp_path, plot, panels):
    files = Gallery(tmp_path, "report").draw(plot, None)
    assert len(files) == panels and set(files) == {file.name for file in tmp_path.glob("*.svg")}
    assert pyplot.get_fignums() == []


def test_plots_of_one_name_stay_apart_and_each_is_drawn_once(tmp_path):
    drawn = []

    def named_alike(title):
        def residuals(study):
            drawn.append(title)
            return titled(title)

        return residuals

    for _format in ("html", "pdf"):
        for document, titles in (("report", ["ours", "mine"]), ("brief", ["third"])):
            gallery = Gallery(tmp_path, document)
            for title in titles:
                (file,) = gallery.draw(named_alike(title), None)
                assert f">{title}<" in (tmp_path / file).read_text()
    assert drawn == ["ours", "mine", "third"]
