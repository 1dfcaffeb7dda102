"""Each detector, fitted and then scored. A model's answer is its scores."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.covariance import EmpiricalCovariance, MinCovDet
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity, LocalOutlierFactor, NearestNeighbors
from sklearn.preprocessing import StandardScaler

from benchmarks.measuring import Case
from lib import anomaly, datasets, metrics, preprocessing
from lib.anomaly.neighbours import NeighbourDetector
from lib.checks import Floats, Numbers


def cases() -> Iterator[Case]:
    """Course-sized, large, wide, float32 and real inputs."""
    iris, table = datasets.iris()[0], datasets.shuttle()
    readings = table[table.state == "Rad.Flow"].drop(columns="state")
    shuttle = preprocessing.fit_scaler(readings).transform(readings)
    pixels = datasets.coffee().reshape(-1, 3)[::12].astype(np.float64)
    heavy = _groups(15_000, 5, 3) + np.random.default_rng(0).standard_t(3, (15_000, 5))
    filled = _groups(20_000, 4, 3)
    filled[::2001, 1] = 9.97e36  # NetCDF's mark for a missing value
    rare = np.random.default_rng(0).random((20_000, 2)) < 0.01
    yield _gaussian("iris", iris)
    yield _gaussian("shuttle", shuttle)
    yield _gaussian("tall", _groups(500_000, 10, 1))
    yield _gaussian("float32", _groups(200_000, 32, 1).astype(np.float32))
    yield _gaussian("wide", _groups(10_000, 400, 1))
    yield _kernel("iris", iris, 0.4)
    yield _kernel("shuttle", shuttle[:6000], 0.3)
    yield _kernel("narrow kernel", _groups(30_000, 2, 5), 0.03)
    yield _kernel("wide", _groups(5000, 40, 5), 1.0)
    yield _kernel("photo", pixels, 4.0)
    yield _kernel("heavy tails", heavy, 0.3)
    yield _kernel("fill values", filled[:8000], 0.3)
    yield _mixture("iris", iris, 3)
    yield _mixture("two clouds", datasets.two_gaussians()[0], 2)
    yield _mixture("overlapping", _groups(60_000, 3, 5), 5)
    yield _mixture("float32", _groups(60_000, 10, 8).astype(np.float32), 8)
    yield _mixture("wide", _groups(20_000, 40, 4), 4)
    yield _mixture("photo", pixels, 4)
    yield _mixture("heavy tails", heavy, 3)
    yield _mixture("fill values", filled, 4)
    yield _grouping("rare 0/1 columns", rare)
    yield _robust("small", _contaminated(200, 3))
    yield _robust("breast cancer", datasets.breast_cancer()[0].to_numpy()[:, :10])
    yield _robust("tall", _contaminated(20_000, 5))
    yield _robust("wide", _contaminated(1500, 30))
    yield _robust(
        "rare 0/1 columns", np.column_stack([_contaminated(2000, 4), rare[:2000]])
    )
    yield from _neighbours("heavy tails", heavy)
    yield from _neighbours("wide", _groups(12_000, 40, 4))
    yield _forest("tall", _contaminated(100_000, 10))
    yield _monitor("tall", _groups(200_000, 30, 4), 3)


def _groups(n: int, d: int, k: int) -> Floats:
    """Gaussians of different shapes, whose centres are about six standard deviations apart."""
    rng = np.random.default_rng(d)
    shapes = (np.eye(d) + rng.normal(size=(k, d, d)) / np.sqrt(4 * d)) / 1.1
    centres = rng.normal(0, 4.5 / np.sqrt(d), (k, 1, d))
    return rng.permutation(
        (rng.normal(size=(k, n // k, d)) @ shapes + centres).reshape(-1, d)
    )


def _contaminated(n: int, d: int) -> Floats:
    X = _groups(n, d, 1)
    X[: n // 5] += 5
    return X


def _name(name: str, X: Numbers) -> str:
    return f"{name}, {len(X):,} × {X.shape[1]}"


def _mean_loss(log_density: Floats) -> float:
    return -float(np.mean(log_density, dtype=np.float64))


def _their_mixture(X: Numbers, k: int, **settings: object) -> Floats:
    return GaussianMixture(k, random_state=0, **settings).fit(X).score_samples(X)


def _gaussian(name: str, X: Numbers) -> Case:
    def empirical() -> Floats:
        fit = EmpiricalCovariance().fit(X)
        return -(fit.mahalanobis(X) + np.linalg.slogdet(2 * np.pi * fit.covariance_)[1]) / 2

    # With one component, the starting point is already the fit.
    peers: dict[str, Callable[[], Floats]] = {
        "GaussianMixture(1)": partial(
            _their_mixture, X, 1, init_params="random", max_iter=0
        )
    }
    if X.shape[1] < 100:  # beyond that, its distances take seconds
        peers["EmpiricalCovariance"] = empirical

    def ours() -> Floats:
        return anomaly.fit_gaussian(X).log_density(X)

    return Case("Gaussian", _name(name, X), ours, peers, _mean_loss, 1e-5)


def _kernel(name: str, X: Numbers, bandwidth: float) -> Case:
    train, new = X[::2], X[1::2]

    def theirs(algorithm: str) -> Floats:
        model = KernelDensity(bandwidth=bandwidth, algorithm=algorithm, rtol=1e-6)
        return model.fit(train).score_samples(new)

    def ours() -> Floats:
        return anomaly.fit_kde(train, bandwidth).log_density(new)

    # There is one right answer, so the loss is the error, on rows that we can sum in full.
    exponents = np.array([-((train - x) ** 2).sum(axis=1) for x in new[:75]])
    constant = np.log(len(train)) + X.shape[1] * np.log(2 * np.pi * bandwidth**2) / 2
    truth = np.logaddexp.reduce(exponents / (2 * bandwidth**2), axis=1) - constant

    def loss(log_density: Floats) -> float:
        return 1 + float(np.median(np.abs(log_density[:75] - truth)))

    peers = {tree: partial(theirs, tree) for tree in ("kd_tree", "ball_tree")}
    return Case("kernel density", _name(name, X), ours, peers, loss, 1e-5)


def _mixture(name: str, X: Numbers, k: int) -> Case:
    peers = {
        f"tol={tol:g}": partial(_their_mixture, X, k, tol=tol, max_iter=2000)
        for tol in (1e-3, 1e-4, 1e-6)
    }

    def ours() -> Floats:
        return anomaly.fit_mixture(X, k).log_density(X)

    return Case("mixture", f"{_name(name, X)}, k = {k}", ours, peers, _mean_loss, 1e-5)


def _grouping(name: str, unrelated: Numbers) -> Case:
    """Beside 0/1 columns the likelihood has no upper limit, so the known groups are the judge."""
    X, groups = datasets.blobs(5 * np.eye(4), len(unrelated) // 4)
    X = np.column_stack([X, unrelated])

    def loss(labels: Numbers) -> float:
        return 2 - metrics.adjusted_rand_index(groups, labels)

    def ours() -> Numbers:
        return anomaly.fit_mixture(X, 4).predict(X)

    peers = {"tol=0.001": lambda: GaussianMixture(4, random_state=0).fit_predict(X)}
    return Case("mixture", f"{_name(name, X)}, k = 4", ours, peers, loss, 1e-2)


def _robust(name: str, X: Numbers) -> Case:
    def loss(distances: Floats) -> float:
        """The geometric mean of the variances of the half that the fit puts nearest."""
        half = X[np.argsort(distances)[: (len(X) + X.shape[1] + 2) // 2]]
        half = half[:, ~np.isin(X, (0, 1)).all(axis=0)]  # a 0/1 column would make it zero
        return float(np.exp(np.linalg.slogdet(np.cov(half.T))[1] / half.shape[1]))

    def ours() -> Floats:
        return anomaly.fit_robust_gaussian(X).squared_distance(X)

    peers = {"MinCovDet": lambda: MinCovDet(random_state=0).fit(X).dist_}
    return Case("robust fit", _name(name, X), ours, peers, loss, 1e-2)


def _neighbours(name: str, X: Numbers) -> Iterator[Case]:
    train, new = X[::2], X[1::2]

    def distances() -> Floats:
        return -NearestNeighbors(n_jobs=-1).fit(train).kneighbors(new)[0][:, -1]

    def factors() -> Floats:
        return LocalOutlierFactor(novelty=True, n_jobs=-1).fit(train).score_samples(new)

    def ours(fit: Callable[[Numbers], NeighbourDetector]) -> Floats:
        return fit(train).score(new)

    for job, fit, peer, theirs in (
        ("k-NN distance", anomaly.fit_knn, "NearestNeighbors", distances),
        ("LOF", anomaly.fit_lof, "LocalOutlierFactor", factors),
    ):
        yield Case(job, _name(name, X), partial(ours, fit), {peer: theirs}, _mean_loss)


def _forest(name: str, X: Numbers) -> Case:
    def loss(scores: Floats) -> float:
        return 2 - metrics.roc_auc(scores, np.arange(len(X)) < len(X) // 5)

    def ours() -> Floats:
        return anomaly.fit_isolation_forest(X).score(X)

    peers = {
        "IsolationForest": lambda: IsolationForest(random_state=0).fit(X).score_samples(X)
    }
    # From seed to seed, the AUC of either forest varies between 0.98 and 1.
    return Case("isolation forest", _name(name, X), ours, peers, loss, 2e-2)


def _monitor(name: str, X: Numbers, k: int) -> Case:
    def theirs() -> Floats:
        pca = PCA(k).fit(Z := StandardScaler().fit_transform(X))
        return ((Z - pca.inverse_transform(pca.transform(Z))) ** 2).sum(axis=1)

    def ours() -> Floats:
        return anomaly.fit_pca_monitor(X, k).spe(X)

    return Case(
        "PCA monitor", _name(name, X), ours, {"PCA": theirs}, lambda spe: spe.mean()
    )
