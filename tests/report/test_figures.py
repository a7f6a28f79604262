import pytest
from matplotlib.figure import Figure

from keras_ner.report.figures import _draw_boxplots


@pytest.mark.parametrize(("runs", "boxes"), [((4, 4), 0), ((4, 5), 1), ((5, 10), 2)])
def test_a_box_needs_five_runs_and_every_run_is_a_dot(runs, boxes):
    points = [("Test", model, 70.0 + run) for model, count in zip("AB", runs, strict=True) for run in range(count)]
    figure = Figure()
    _draw_boxplots(points, "Model", "F1", figure)
    (axes,) = figure.axes
    assert len(axes.patches) == boxes
    assert [len(dots.get_offsets()) for dots in axes.collections] == list(runs)
