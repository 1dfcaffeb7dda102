"""Clusters keep their colours from frame to frame, and no two share one."""

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from lib.figures.kmeans import by_cluster, like, matched
from lib.figures.style import COLOURS, GREY


def test_renumbered_clusters_get_their_old_numbers_back():
    groups = np.repeat([0, 1, 2], 4)
    assert np.array_equal(like(groups, np.array([2, 0, 1])[groups]), groups)


def test_new_clusters_take_the_lowest_free_numbers_by_size_and_noise_stays():
    after = np.array([30] * 5 + [7] + [12] * 3 + [-1])
    assert matched([np.zeros(10, int), after])[1].tolist() == [0] * 5 + [2] + [1] * 3 + [-1]


def test_clusters_beyond_the_last_colour_are_grey():
    ax = Figure().subplots()
    by_cluster(ax, np.arange(26.0).reshape(13, 2), np.arange(13))
    shades = [to_hex(marks.get_facecolor()[0]).upper() for marks in ax.collections]
    assert shades == [*COLOURS, GREY]
    assert len(ax.collections[-1].get_offsets()) == 3
