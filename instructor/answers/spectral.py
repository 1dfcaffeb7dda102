from instructor.answers import Answers

ANSWERS = {
    "affinity": Answers(
        """
def affinity(X, sigma):
    W = np.zeros((len(X), len(X)))
    for i, j in np.ndindex(W.shape):
        if i != j:
            W[i, j] = np.exp(-np.linalg.norm(X[i] - X[j]) ** 2 / (2 * sigma * sigma))
    return W
""",
        """
def affinity(X, sigma):
    norms = (X * X).sum(1)
    squares = abs(norms[:, None] + norms - 2 * X @ X.T)
    return np.exp(-squares / 2 / sigma**2) * (1 - np.eye(len(X)))
""",
        {
            "distance not squared": ({" ** 2": ""}, {"-squares": "-squares**0.5"}),
            "σ² for 2σ²": ({"2 * sigma": "sigma"}, {" / 2 /": " /"}),
            "denominator without brackets": (
                {"(2 * sigma * sigma)": "2 * sigma * sigma"},
                {"2 / sigma": "2 * sigma"},
            ),
            "self-loops kept": ({"i != j": "True"}, {" * (1 - np.eye(len(X)))": ""}),
        },
    ),
    "fiedler_vector": Answers(
        """
def fiedler_vector(W):
    values, vectors = np.linalg.eig(np.diag(W.sum(0)) - W)
    vectors = vectors[:, np.argsort(values)]
    return -vectors[:, 1]
""",
        """
def fiedler_vector(W):
    from scipy.linalg import eig, eigh
    W = W + np.eye(len(W))  # self-loops cancel in D - W
    D = np.eye(len(W)) * W.sum(1)
    return list(eigh(D - W)[1].T[1])
""",
        {
            "W − D for D − W": (
                {"np.diag(W.sum(0)) - W": "W - np.diag(W.sum(0))"},
                {"(D - W)": "(W - D)"},
            ),
            "degrees not put on a diagonal": (
                {"np.diag(W.sum(0))": "W.sum(0)", "eig(": "eigh("},
                {"np.eye(len(W)) * W.sum(1)": "W.sum(1) - 1 + np.eye(len(W))"},
            ),
            "smallest eigenvector": ({"[:, 1]": "[:, 0]"}, {".T[1]": ".T[0]"}),
            "largest eigenvector": ({"[:, 1]": "[:, -1]"}, {".T[1]": ".T[-1]"}),
            "third eigenvector": ({"[:, 1]": "[:, 2]"}, {".T[1]": ".T[2]"}),
            "rows of eigh": ({"[:, 1]": "[1, :]"}, {".T[1]": "[1]"}),
            "unsorted eig": ({"np.argsort(values)": ":"}, {"eigh(D": "eig(D"}),
        },
    ),
    "embedding": Answers(
        """
def embedding(W, k):
    root = np.diag(1 / np.sqrt(W.sum(1)))
    U = np.linalg.eigh(root @ W @ root)[1][:, ::-1][:, :k]
    return np.array([row / np.linalg.norm(row) for row in U])
""",
        """
def embedding(W, k):
    d = W.sum(0)
    U = np.linalg.eigh((np.diag(d) - W) / np.sqrt(np.outer(d, d)))[1][:, 0:k]
    U = U @ np.linalg.qr(np.random.default_rng(1).normal(size=(k, k)))[0]
    return U / np.sqrt((U**2).sum(1))[:, None]
""",
        {
            "D⁻¹ for D^-½": (
                {"np.sqrt(W.sum(1))": "W.sum(1)"},
                {"np.sqrt(np.outer(d, d))": "d[:, None]"},
            ),
            "rows not normalized": (
                {"row / np.linalg.norm(row)": "row"},
                {".sum(1))[:, None]": ".sum(0))"},
            ),
            "largest eigenvectors": ({"[:, ::-1]": ""}, {"0:k": "-k:"}),
            "first eigenvector skipped": (
                {"[:, :k]": "[:, 1:][:, :k]"},
                {"0:k": "1 : k + 1"},
            ),
            "* for @": (
                {"root @ W @ root": "root * W * root"},
                {
                    "(np.diag(d) - W) / np.sqrt(np.outer(d, d))": "np.diag(d**-0.5) * (np.diag(d) - W) * np.diag(d**-0.5)"
                },
            ),
            "rows divided by their squared length": (
                {"np.linalg.norm(row)": "(row @ row)"},
                {"np.sqrt((U**2).sum(1))": "(U**2).sum(1)"},
            ),
        },
    ),
    "costs_of_moving": Answers(
        """
def costs_of_moving(W, in_a):
    costs = []
    for i in range(len(W)):
        side = in_a.copy()
        side[i] = not side[i]
        a, b = side.sum(), (~side).sum()
        costs.append(W[np.ix_(side, ~side)].sum() * (1 / a + 1 / b) if a and b else np.inf)
    return costs
""",
        """
def costs_of_moving(W, in_a):
    sides = (in_a ^ np.eye(len(W), dtype=bool)).astype(float)
    cuts = (W * abs(sides[:, :, None] - sides[:, None, :])).sum(axis=(1, 2)) / 2
    sizes = sides.sum(1)
    costs = cuts / sizes + cuts / (len(W) - sizes)
    return np.nan_to_num(costs, nan=float("inf"))
""",
        {
            "cut counted twice": (
                {"np.ix_(side, ~side)": "side[:, None] != side"},
                {" / 2": ""},
            ),
            "sizes from before the move": (
                {"1 / a + 1 / b": "1 / in_a.sum() + 1 / (~in_a).sum()"},
                {"sides.sum(1)": "sum(in_a)"},
            ),
            "moves not undone": (
                {"in_a.copy()": "in_a"},
                {"np.eye(": "np.tri("},
            ),
            "empty side not refused": (
                {" if a and b else np.inf": ""},
                {', nan=float("inf")': ""},
            ),
            "only one side's vertices move": (
                {"not side[i]": "False"},
                {"in_a ^": "in_a |"},
            ),
        },
    ),
    "communities": Answers(
        """
def communities(W):
    d = W.sum(0)
    B = W - d[:, None] * d / d.sum()
    values, vectors = np.linalg.eig(B)
    s = np.sign(vectors[:, values.argmax()].real)
    return s < 0, s @ B @ s / (2 * d.sum())
""",
        """
def communities(W):
    d, v, n = W.sum(1), W.sum(), len(W)
    top = np.linalg.eigh(np.outer(d, d) / v - W)[1][:, 0]
    labels = [int(entry > 0) for entry in top]
    pairs = [(i, j) for i in range(n) for j in range(n) if labels[i] == labels[j]]
    return labels, sum(W[i, j] - d[i] * d[j] / v for i, j in pairs) / v
""",
        {
            "wrong end of the spectrum": ({"argmax": "argmin"}, {"[:, 0]": "[:, -2]"}),
            "modularity off by a factor of 2": (
                {"(2 * d.sum())": "d.sum()"},
                {"pairs) / v": "pairs) / (2 * v)"},
            ),
            "modularity of the relaxed vector": (
                {"s @ B @ s": "values.max().real"},
                {
                    "sum(W[i, j] - d[i] * d[j] / v for i, j in pairs)": "top @ (W - np.outer(d, d) / v) @ top / 2"
                },
            ),
            "pairs with i = j left out": (
                {"s @ B @ s": "(s @ B @ s - 2 * np.trace(B))"},
                {"if labels[i]": "if i != j and labels[i]"},
            ),
        },
    ),
    "place": Answers(
        """
def place(X_new, X, sigma, values, vectors):
    W, n = affinity(np.vstack([X, X_new]), sigma), len(X)
    old, new = W[:n, :n].sum(1), W[n:, :n].sum(1)
    return np.diag(new**-0.5) @ W[n:, :n] @ np.diag(old**-0.5) @ vectors / (1 - values)
""",
        """
def place(X_new, X, sigma, values, vectors):
    def weights(x):
        return np.exp(-((X - x) ** 2).sum(1) / (2 * sigma**2))
    degrees = np.array([weights(x).sum() - 1 for x in X])
    rows = [weights(x) / np.sqrt(weights(x).sum() * degrees) @ vectors for x in X_new]
    return [row / (1 - values) for row in rows]
""",
        {
            "eigenvalue left out": ({" / (1 - values)": ""}, {"row / (1": "row * (1"}),
            "ν for 1 − ν": ({"(1 - values)": "values"}, {"(1 - values)": "values"}),
            "old degrees include self-loops": (
                {"W[:n, :n].sum(1)": "(W[:n, :n] + np.eye(n)).sum(1)"},
                {".sum() - 1": ".sum()"},
            ),
            "random-walk scaling": (
                {"new**-0.5": "1 / new", " @ np.diag(old**-0.5)": ""},
                {"np.sqrt(weights(x).sum() * degrees)": "weights(x).sum()"},
            ),
            "D⁻¹ for D^-½": ({"**-0.5": "**-1"}, {"np.sqrt(": "("}),
        },
    ),
    "spread_labels": Answers(
        """
def spread_labels(X, labels, sigma):
    W = affinity(X, sigma)
    known, free = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
    L = np.diag(W.sum(0)) - W
    F = np.zeros((len(X), max(labels) + 1))
    F[known, labels[known]] = 1
    F[free] = -np.linalg.inv(L[np.ix_(free, free)]) @ L[np.ix_(free, known)] @ F[known]
    return F
""",
        """
def spread_labels(X, labels, sigma):
    W = affinity(X, sigma)
    step = W / W.sum(1, keepdims=True) * (labels < 0)[:, None]
    fixed = np.array([labels == c for c in range(max(labels) + 1)]).T * 1.0
    return np.linalg.solve(np.eye(len(X)) - step, fixed)
""",
        {
            "scores negated": (
                {"= -np": "= np"},
                {"step, fixed)": "step, fixed) * np.where(labels < 0, -1, 1)[:, None]"},
            ),
            "only direct neighbours heard": (
                {"L[np.ix_(free, free)]": "np.diag(L[free, free])"},
                {"np.linalg.solve(np.eye(len(X)) - step, fixed)": "fixed + step @ fixed"},
            ),
            "labelled rows left at zero": (
                {"    return F": "    F[known] = 0\n    return F"},
                {"step, fixed)": "step, step @ fixed)"},
            ),
            "classes returned in place of scores": (
                {"return F": "return F.argmax(1)"},
                {"step, fixed)": "step, fixed).argmax(1)"},
            ),
            "labelled rows left out": (
                {"return F": "return F[free]"},
                {"step, fixed)": "step, fixed)[labels < 0]"},
            ),
            "last class left out": (
                {"return F": "return F[:, :-1]"},
                {"max(labels) + 1": "max(labels)"},
            ),
            "class 0 taken as unlabelled": (
                {"labels >= 0": "labels > 0", "labels < 0": "labels <= 0"},
                {"labels < 0": "labels <= 0", "labels == c": "(labels == c) * (c > 0)"},
            ),
        },
    ),
}
