from instructor.answers import Answers

ANSWERS = {
    "assign": Answers(
        """
def assign(X, centroids):
    table = np.array([[np.linalg.norm(x - c, 2) for c in centroids] for x in X])
    return np.argmin(table, axis=1)
""",
        """
def assign(X, centroids):
    def distance(a, b):
        return sum((p - q) ** 2 for p, q in zip(a, b))
    return [min(range(len(centroids)), key=lambda j: distance(x, centroids[j])) for x in X]
""",
        {
            "argmin on the wrong axis": (
                {"axis=1": "axis=0"},
                {"    return [": "    X, centroids = centroids, X\n    return ["},
            ),
            "farthest centroid": ({"argmin": "argmax"}, {"[min(": "[max("}),
            "L1 distance": ({"c, 2)": "c, 1)"}, {"(p - q) ** 2": "abs(p - q)"}),
        },
    ),
    "update": Answers(
        """
def update(X, labels, k):
    means = np.array([np.mean(X[labels == j], axis=0) for j in range(k)])
    if np.isnan(means).any():
        worst = np.linalg.norm(X - means[labels], axis=1).argmax()
        means[np.isnan(means[:, 0])] = X[worst]
    return means
""",
        """
def update(X, labels, k):
    result = np.empty_like(X[:k], dtype=float)
    empty = [j for j in range(k) if j not in labels]
    for j in range(k):
        if j not in empty:
            members = [x for x, label in zip(X, labels) if label == j]
            result[j] = sum(members) / len(members)
    for j in empty:
        result[j] = max(zip(X, labels), key=lambda p: sum((p[0] - result[p[1]]) ** 2))[0]
    return result.tolist()
""",
        {
            "mean without an axis": (
                {", axis=0": ""},
                {"sum(members) / len(members)": "np.mean(members)"},
            ),
            "median for mean": (
                {"np.mean": "np.median"},
                {"sum(members) / len(members)": "np.percentile(members, 50, axis=0)"},
            ),
            "integer centroids": (
                {"return means": "return means.astype(int)"},
                {", dtype=float": ""},
            ),
            "empty cluster not refilled": (
                {"np.isnan(means).any()": "False"},
                {"j not in empty": "True"},
            ),
        },
    ),
    "lloyd": Answers(
        """
def lloyd(X, centroids):
    new = centroids.copy()
    for _ in range(1000):
        old = new.copy()
        labels = assign(X, new)
        new[:] = update(X, np.array(labels), len(new))
        if np.array_equal(old, new):
            break
    return new, labels, np.sum(np.linalg.norm(X - new[labels], axis=1) ** 2)
""",
        """
def lloyd(X, centroids):
    labels, before = list(assign(X, centroids)), None
    while labels != before:
        before = list(labels)
        centroids = np.array(update(X, np.array(labels), len(centroids)))
        labels[:] = assign(X, centroids)
    total = 0
    for x, j in zip(X, labels):
        total += (x - centroids[j]) @ (x - centroids[j])
    return [centroids, labels, total]
""",
        {
            "stops after one iteration": (
                {"old = new.copy()": "old = new"},
                {"before = list(labels)": "before = labels"},
            ),
            "inertia not squared": (
                {" ** 2": ""},
                {
                    "(x - centroids[j]) @ (x - centroids[j])": "np.linalg.norm(x - centroids[j])"
                },
            ),
            "inertia averaged": ({"np.sum": "np.mean"}, {"total]": "total / len(X)]"}),
            "input modified": (
                {"centroids.copy()": "centroids"},
                {"centroids = np.array": "centroids[...] = np.array"},
            ),
        },
    ),
    "restarts": Answers(
        """
def restarts(X, k, runs, seed):
    rng = np.random.default_rng(seed)
    starts, inertias = [], []
    for run in range(runs):
        start = rng.permutation(X)[:k]
        centroids, _, inertia = lloyd(X, start)
        if not inertias or inertia < min(inertias):
            best = centroids
        starts.append(start)
        inertias.append(inertia)
    return starts, inertias, best
""",
        """
def restarts(X, k, runs, seed):
    rows = [np.random.default_rng(seed + r).choice(len(X), k, False) for r in range(runs)]
    starts = X[np.array(rows)]
    fits = [lloyd(X, start) for start in starts]
    return starts, np.array([fit[2] for fit in fits]), min(fits, key=lambda f: f[2])[0]
""",
        {
            "starts are not data points": (
                {"rng.permutation(X)[:k]": "rng.uniform(-3, 3, (k, 2))"},
                {"X[np.array(rows)]": "X[np.array(rows)].round()"},
            ),
            "seeding with replacement": (
                {"rng.permutation(X)[:k]": "X[rng.integers(len(X), size=k)]"},
                {"k, False": "k"},
            ),
            "restarts share a seed": (
                {"rng.permutation": "np.random.default_rng(seed).permutation"},
                {"seed + r": "seed"},
            ),
            "inertias are not the final ones": (
                {"inertias.append(inertia)": "inertias.append(inertia / len(X))"},
                {"[fit[2] for": "[fit[2] ** 0.5 for"},
            ),
            "starts are not random": (
                {"rng.permutation(X)[:k]": "np.roll(X, run, axis=0)[:k]"},
                {"rows = [": "rows = [range(r, r + k) for r in range(runs)]  # ["},
            ),
            "seed ignored": ({"rng(seed)": "rng(42)"}, {"seed + r": "r"}),
            "starts cannot be repeated": ({"rng(seed)": "rng()"}, {"seed + r": ""}),
            "best run not kept": (
                {"inertias, best": "inertias, centroids"},
                {"min(fits": "max(fits"},
            ),
        },
    ),
    "absorb": Answers(
        """
def absorb(batch, centroids, counts):
    labels = assign(batch, centroids)
    centroids, counts = centroids.copy(), counts.copy()
    for i, x in enumerate(batch):
        j = labels[i]
        counts[j] += 1
        centroids[j] += (x - centroids[j]) / counts[j]
    return centroids, counts
""",
        """
def absorb(batch, centroids, counts):
    member = np.eye(len(counts))[assign(batch, centroids)]
    sums, sizes = member.T @ batch, member.sum(axis=0)[:, None]
    means = (sums + counts[:, None] * centroids) / (sizes + counts[:, None])
    return np.where(sizes > 0, means, centroids), counts + sizes.ravel()
""",
        {
            "earlier points forgotten": (
                {"/ counts[j]": "/ list(labels[: i + 1]).count(j)"},
                {"means = (": "means = sums / sizes  # ("},
            ),
            "means averaged without weights": (
                {
                    "(x - centroids[j]) / counts[j]": "(x - old[j]) / 2 / list(labels).count(j)",
                    "    for i": "    old = centroids.copy()\n    for i",
                },
                {"means = (": "means = 0.5 * sums / sizes + 0.5 * centroids  # ("},
            ),
            "centroids move during the batch": (
                {"labels[i]": "assign(batch, centroids)[i]"},
                {
                    "    member =": "    while len(batch) > 1:\n        centroids, counts = absorb(batch[:1], centroids, counts)\n        batch = batch[1:]\n    member ="
                },
            ),
            "unused centroid lost": (
                {
                    "return centroids,": "return centroids * counts[:, None] / counts[:, None],"
                },
                {"np.where(sizes > 0, means, centroids)": "means"},
            ),
            "input modified": (
                {"centroids.copy(), counts.copy()": "centroids, counts"},
                {
                    "counts + sizes.ravel()": "np.add(counts, sizes.ravel().astype(int), out=counts)"
                },
            ),
        },
    ),
    "trimmed_step": Answers(
        """
def trimmed_step(X, centroids, m):
    labels = np.array(assign(X, centroids))
    far = np.linalg.norm(X - centroids[labels], axis=1)
    kept = np.ones(len(X), bool)
    kept[np.argsort(-far)[:m]] = False
    groups = [X[(labels == j) & kept] for j in range(len(centroids))]
    return np.array([g.mean(0) if len(g) else c for g, c in zip(groups, centroids)]), kept
""",
        """
def trimmed_step(X, centroids, m):
    labels = assign(X, centroids)
    rows = sorted(range(len(X)), key=lambda i: sum((X[i] - centroids[labels[i]]) ** 2))
    rows = rows[: len(rows) - m]
    result = []
    for j, centroid in enumerate(centroids):
        members = [i for i in rows if labels[i] == j]
        result.append(X[members].mean(axis=0) if members else centroid)
    return result, [i in rows for i in range(len(X))]
""",
        {
            "nearest points trimmed": (
                {"(-far)": "(far)"},
                {"** 2))": "** 2), reverse=True)"},
            ),
            "trimmed by distance from the overall mean": (
                {"centroids[labels]": "X.mean(0)"},
                {"centroids[labels[i]]": "sum(X) / len(X)"},
            ),
            "trimmed points still pull": (
                {" & kept": ""},
                {"i in rows if": "i in range(len(X)) if"},
            ),
            "nothing kept when m is 0": (
                {"(-far)[:m]": "(far)[-m:]"},
                {"len(rows) - m": "-m"},
            ),
            "emptied cluster gives NaN": (
                {" if len(g) else c": ""},
                {" if members else centroid": ""},
            ),
        },
    ),
    "lloyd_with_gaps": Answers(
        """
def lloyd_with_gaps(X, centroids):
    for _ in range(200):
        labels = np.array([np.nansum((x - centroids) ** 2, axis=1).argmin() for x in X])
        new = np.array([np.nanmean(X[labels == j], axis=0) for j in range(len(centroids))])
        new = np.where(np.isnan(new), centroids, new)
        if np.array_equal(new, centroids, equal_nan=True):
            break
        centroids = new
    return centroids, labels, np.nansum((X - centroids[labels]) ** 2)
""",
        """
def lloyd_with_gaps(X, centroids):
    known, values, seen = 1.0 - np.isnan(X), np.nan_to_num(X), []
    while len(seen) < 2 or seen[-1] != seen[-2]:
        costs = np.array([(known * (values - c) ** 2).sum(axis=1) for c in centroids])
        seen.append(costs.argmin(axis=0).tolist())
        member = np.eye(len(centroids))[seen[-1]].T
        sizes = member @ known
        centroids = np.where(member @ known > 0, member @ values / sizes, centroids)
    return centroids, seen[-1], costs.min(axis=0).sum()
""",
        {
            "gaps read as zeros": (
                {"    for _": "    X = np.nan_to_num(X)\n    for _"},
                {"1.0 - np.isnan(X)": "np.ones(X.shape)"},
            ),
            "gaps count in the distances": (
                {"(x - c": "(np.nan_to_num(x) - c", "(X - c": "(np.nan_to_num(X) - c"},
                {"known * (values": "(values"},
            ),
            "gaps filled with the column's mean": (
                {"    for _": "    X = np.where(X == X, X, np.nanmean(X, 0))\n    for _"},
                {
                    "    known,": "    X = np.nan_to_num(X) + np.isnan(X) * np.nanmean(X, 0)\n    known,"
                },
            ),
            "mean divides by the cluster's size": (
                {
                    "np.nanmean(X[labels == j], axis=0)": "np.nansum(X[labels == j], axis=0) / sum(labels == j)"
                },
                {"sizes = member @ known": "sizes = member.sum(axis=1)[:, None]"},
            ),
            "unmeasured coordinate lost": (
                {"np.isnan(new), centroids, new": "True, new, new"},
                {"sizes, centroids)": "sizes, 0)"},
            ),
            "stops after one iteration": (
                {"range(200)": "range(1)"},
                {"len(seen) < 2 or seen[-1] != seen[-2]": "not seen"},
            ),
        },
    ),
}
