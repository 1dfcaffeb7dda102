import numpy as np
import pytest

from lib import anomaly, datasets, kmeans, metrics, spectral
from lib import regularization as reg
from lib.datasets import shapes
from lib.progress import counted, show_progress

X, GROUPS = datasets.grid_of_blobs()
MOONS = shapes.moons(300, 0.2)[0]
FITS = {
    "breath 1": lambda: kmeans.kmeans(X, 9).centroids,
    "iteration 1": lambda: kmeans.lloyd(np.tile(X, (20, 1)), X[::40]).centroids,
    "k = 3 of 3": lambda: kmeans.inertia_curve(X, 3),
    "sweep 2": lambda: reg.lasso(X, GROUPS, 0.01).coef,
    "Newton step 2": lambda: reg.logistic(X, GROUPS > 4, 1).coef,
    "batch 1 of": lambda: metrics.silhouette(np.tile(X, (4, 1)), np.tile(GROUPS, 4)),
    "eigensolver step 1": lambda: spectral.spectral_clustering(MOONS, 2).embedding,
    "start 1, EM step 1": lambda: anomaly.fit_mixture(MOONS, 3).means,
    "concentration step 2": lambda: anomaly.fit_robust_gaussian(X).cov,
    "batch 2 of 2": lambda: anomaly.fit_kde(MOONS).log_density(np.tile(MOONS, (15, 1))),
}


@pytest.mark.parametrize("words", FITS)
def test_a_fit_shows_its_steps_only_when_asked_and_gives_the_same_answer(words, capsys):
    quiet = FITS[words]()
    assert capsys.readouterr() == ("", "")
    with show_progress(every=0):
        np.testing.assert_array_equal(FITS[words](), quiet)
    assert words in capsys.readouterr().err


def test_the_line_names_nested_loops_and_is_wiped_even_after_an_error(capsys):
    with pytest.raises(KeyError), show_progress(every=0):
        for _ in counted("ab", "outer"):
            next(iter(counted(iter("c"), "inner")))
        raise KeyError
    *lines, wiped, end = capsys.readouterr().err.split("\r")[1:]
    assert [line.split(": ")[1].strip() for line in lines] == [
        "outer 1 of 2",
        "outer 1 of 2, inner 1",
        "outer 2 of 2",
        "outer 2 of 2, inner 1",
    ]
    assert (wiped, end) == (" " * len(lines[-1]), "")


def test_a_quick_fit_prints_nothing(capsys):
    with show_progress(every=3600):
        kmeans.kmeans(X, 9)
    assert capsys.readouterr() == ("", "")
