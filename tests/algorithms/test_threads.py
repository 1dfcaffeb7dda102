"""The thread pool, and the hold on BLAS."""

import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from lib import anomaly, kmeans, metrics
from lib import regularization as reg
from lib.fast.threads import in_parallel, one_blas_thread


def blas_threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def three_threads():
    with threadpool_limits(3, "blas"):
        yield


def on_three_threads(work):
    """Each call waits for the other two, so this hangs up unless three threads take part."""
    meeting = threading.Barrier(3, timeout=60)
    return in_parallel(lambda item: (meeting.wait(), work(item))[1], range(3))


def test_results_keep_their_order_and_calls_may_nest():
    table = in_parallel(lambda i: in_parallel(lambda j: i * j, range(9)), range(50))
    assert table == np.outer(range(50), range(9)).tolist()


def test_blas_has_one_thread_inside_and_its_own_number_after():
    assert on_three_threads(lambda _: blas_threads()) == [{1}] * 3
    assert blas_threads() == {3}


def test_a_limit_of_one_starts_no_thread():
    with threadpool_limits(1, "blas"):
        assert set(in_parallel(lambda _: threading.get_ident(), range(200))) == {
            threading.get_ident()
        }


def test_an_error_on_another_thread_reaches_the_caller():
    caller = threading.get_ident()
    with pytest.raises(ZeroDivisionError):
        on_three_threads(lambda _: 1 / (threading.get_ident() == caller))
    assert blas_threads() == {3}


def test_errstate_reaches_every_thread():
    with np.errstate(divide="raise"):
        assert on_three_threads(lambda _: np.geterr()["divide"]) == ["raise"] * 3


def test_holds_that_overlap_leave_blas_as_it_was():
    def hold(_):
        with one_blas_thread() as threads:
            return threads, sum(in_parallel(abs, range(20)))

    with ThreadPoolExecutor(4) as callers:
        assert set(callers.map(hold, range(200))) == {(3, 190)}
    assert blas_threads() == {3}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_a_pool_of_its_own():
    on_three_threads(abs)
    child = multiprocessing.get_context("fork").Process(target=on_three_threads, args=[abs])
    child.start()
    child.join()
    assert child.exitcode == 0


X = np.random.default_rng(0).normal(size=(60_000, 40))
Y = X[:, 0] + np.sin(5 * X[:, 1])
FITS = {
    "kmeans": lambda: (
        kmeans.kmeans(X[:, :36] + 4 * np.eye(36)[np.arange(60_000) % 5], 5).centroids
    ),
    "ridge": lambda: reg.ridge(X, Y, 1).coef,
    "ridge_cv": lambda: reg.ridge_cv(X, Y, [1, 10]).errors,
    "lasso": lambda: reg.lasso(X, Y, 0.01).coef,
    "logistic": lambda: reg.logistic(X, Y > 0, 1).coef,
    "Gaussian": lambda: anomaly.fit_gaussian(X + 100).log_density(X + 100),
    "silhouette": lambda: metrics.silhouette_values(X[:3000], X[:3000, 0] > 0),
}


@pytest.mark.parametrize("fit", FITS)
def test_no_digit_depends_on_the_number_of_threads(fit):
    with threadpool_limits(1, "blas"):
        alone = FITS[fit]()
    np.testing.assert_array_equal(FITS[fit](), alone)
