from instructor.answers import Answers

ANSWERS = {
    "ridge_cost": Answers(
        """
def ridge_cost(X, y, intercept, coef, lam):
    n = len(X)
    return 0.5 * np.mean((y - X.dot(coef) - intercept) ** 2) + lam / (2 * n) * np.sum(coef**2)
""",
        """
def ridge_cost(X, y, intercept, coef, lam):
    theta = np.r_[intercept, coef].reshape(-1, 1)
    errors = np.c_[np.ones(len(y)), X] @ theta - y.reshape(-1, 1)
    return ((errors**2).sum() + lam * np.linalg.norm(theta[1:]) ** 2) / 2 / len(y)
""",
        {
            "intercept penalized": (
                {"np.sum(coef**2)": "(np.sum(coef**2) + intercept**2)"},
                {"theta[1:]": "theta"},
            ),
            "intercept left out of the predictions": (
                {" - intercept": ""},
                {"np.ones(len(y))": "np.zeros(len(y))"},
            ),
            "sum for mean": ({"np.mean": "np.sum"}, {" / len(y)": ""}),
            "missing ½": ({"0.5 * ": ""}, {" / 2": ""}),
            "λ off by a factor of n": ({"(2 * n)": "2"}, {"+ lam": "+ lam * len(y)"}),
            "norm not squared": (
                {"np.sum(coef**2)": "np.sum(coef**2) ** 0.5"},
                {"]) ** 2": "])"},
            ),
            "(n,) broadcast against (n, 1)": (
                {"X.dot(coef)": "X.dot(coef[:, None])"},
                {"y.reshape(-1, 1)": "y"},
            ),
            "denominator without brackets": (
                {"0.5 * np": "0.5 * n * n * np", "(2 * n)": "2 * n"},
                {"2 / len(y)": "2 * len(y)"},
            ),
        },
    ),
    "ridge_gradient": Answers(
        """
def ridge_gradient(X, y, intercept, coef, lam):
    A, theta = np.c_[np.ones(len(y)), X], np.r_[intercept, coef]
    gradient = A.T @ (A @ theta - y) / len(y) + lam / len(y) * np.r_[0, coef]
    return gradient[0], gradient[1:]
""",
        """
def ridge_gradient(X, y, intercept, coef, lam):
    by_intercept, by_coef = 0, lam * coef
    for x, target in zip(X, y):
        error = intercept + x @ coef - target
        by_intercept, by_coef = by_intercept + error, by_coef + error * x
    return [by_intercept / len(y), list(by_coef / len(y))]
""",
        {
            "penalty gradient missing": (
                {" + lam / len(y) * np.r_[0, coef]": ""},
                {"lam * coef": "0"},
            ),
            "penalty gradient negated": ({"+ lam": "- lam"}, {"lam * coef": "-lam * coef"}),
            "intercept penalized": (
                {"np.r_[0, coef]": "theta"},
                {"= 0,": "= lam * intercept,"},
            ),
            "λ off by a factor of n": (
                {"lam / len(y)": "lam"},
                {"lam * coef": "lam * coef * len(y)"},
            ),
        },
    ),
    "fit_ridge": Answers(
        """
def fit_ridge(X, y, lam):
    A = np.hstack([np.ones((len(X), 1)), X])
    penalty = np.diag([0] + [lam] * X.shape[1])
    theta = np.linalg.inv(A.T @ A + penalty) @ A.T @ y
    return theta[0], theta[1:]
""",
        """
def fit_ridge(X, y, lam):
    means, level = X.mean(0), y.mean()
    gram = (X - means).T @ (X - means)
    gram[np.diag_indices_from(gram)] += lam
    coef = np.linalg.lstsq(gram, (X - means).T @ (y - level))[0]
    return level - means @ coef, coef
""",
        {
            "intercept penalized": (
                {"[0] +": "[lam] +"},
                {
                    "X.mean(0), y.mean()": "X.sum(0) * 0, 0\n    X, means = np.c_[y * 0 + 1, X], 0",
                    "level - means @ coef, coef": "coef[0], coef[1:]",
                },
            ),
            "λ added to every entry": (
                {"+ penalty": "+ lam"},
                {"[np.diag_indices_from(gram)]": ""},
            ),
            "λ off by a factor of n": (
                {
                    "A.T @ A + penalty) @ A.T @ y": "A.T @ A / len(y) + penalty) @ A.T @ y / len(y)"
                },
                {"+= lam": "+= lam / len(y)"},
            ),
            "intercept ignores the centring": (
                {"theta[0]": "np.mean(y)"},
                {"level - means @ coef": "level"},
            ),
        },
    ),
    "fit_smooth": Answers(
        """
def fit_smooth(X, y, lam):
    A = np.c_[np.ones(len(y)), X]
    penalty = np.zeros((A.shape[1], A.shape[1]))
    for j in range(1, A.shape[1] - 1):
        penalty[j : j + 2, j : j + 2] += [[1, -1], [-1, 1]]
    theta = np.linalg.solve(A.T @ A + lam * penalty, A.T @ y)
    return theta[0], theta[1:]
""",
        """
def fit_smooth(X, y, lam):
    d = X.shape[1]
    D = np.eye(d - 1, d + 1, 1) - np.eye(d - 1, d + 1, 2)
    stacked = np.vstack([np.c_[np.ones(len(y)), X], lam**0.5 * D])
    intercept, *coef = np.linalg.lstsq(stacked, np.r_[y, np.zeros(len(D))])[0]
    return intercept, coef
""",
        {
            "an end coefficient is shrunk": (
                {"    theta =": "    penalty[1, 1] = 2\n    theta ="},
                {"d - 1": "d"},
            ),
            "differences wrap around": (
                {
                    "    theta =": "    penalty[np.ix_([1, -1], [1, -1])] += [[1, -1], [-1, 1]]\n    theta ="
                },
                {"    stacked =": "    D = np.vstack([D, D.sum(axis=0)])\n    stacked ="},
            ),
            "intercept tied to the first coefficient": (
                {"range(1, ": "range("},
                {
                    "np.eye(d - 1, d + 1, 1) - np.eye(d - 1, d + 1, 2)": "np.eye(d, d + 1) - np.eye(d, d + 1, 1)"
                },
            ),
            "sums for differences": (
                {"[[1, -1], [-1, 1]]": "1"},
                {") - np.eye": ") + np.eye"},
            ),
            "plain ridge": (
                {"theta[0], theta[1:]": "fit_ridge(X, y, lam)"},
                {
                    "np.eye(d - 1, d + 1, 1) - np.eye(d - 1, d + 1, 2)": "np.eye(d, d + 1, 1)"
                },
            ),
        },
    ),
    "shrink_groups": Answers(
        """
def shrink_groups(z, groups, t):
    lengths = np.sqrt(np.bincount(groups, z**2))[groups]
    return z * np.maximum(lengths - t, 0) / np.where(lengths > 0, lengths, 1)
""",
        """
def shrink_groups(z, groups, t):
    result = []
    for value, group in zip(z, groups):
        length = sum(v * v for v, g in zip(z, groups) if g == group) ** 0.5
        result.append(0 if length <= t else value - t * value / length)
    return result
""",
        {
            "entries thresholded one by one": (
                {"np.sqrt(np.bincount(groups, z**2))[groups]": "abs(z)"},
                {"length = sum": "length = abs(value)  # sum"},
            ),
            "shrunk past zero": (
                {"np.maximum(lengths - t, 0)": "(lengths - t)"},
                {"length <= t": "length == 0"},
            ),
            "hard threshold": (
                {"np.maximum(lengths - t, 0)": "lengths * (lengths > t)"},
                {" - t * value / length": ""},
            ),
            "short groups left as they were": (
                {
                    "np.maximum(lengths - t, 0)": "np.where(lengths > t, lengths - t, lengths)"
                },
                {"append(0 if": "append(value if"},
            ),
            "zero group gives NaN": (
                {"np.where(lengths > 0, lengths, 1)": "lengths"},
                {"length <= t": "length < t"},
            ),
            "last group skipped": (
                {"return z *": "return (groups < max(groups)) * z *"},
                {"if length <= t": "if length <= t or group == max(groups)"},
            ),
            "not divided by the length": (
                {" / np.where(lengths > 0, lengths, 1)": ""},
                {"value - t * value / length": "value * (length - t)"},
            ),
        },
    ),
    "balanced_cost": Answers(
        """
def balanced_cost(X, y, intercept, coef, lam):
    z = X @ coef + intercept
    losses = np.maximum(z, 0) - y * z + np.log1p(np.exp(-abs(z)))
    weights = 0.5 / np.bincount(y)[y]
    return weights @ losses + lam * np.sum(coef**2) / 2 / len(y)
""",
        """
def balanced_cost(X, y, intercept, coef, lam):
    from scipy.special import expit, log_expit
    z = X @ coef + intercept
    ones, zeros = log_expit(z[y == 1]), log_expit(-z[y == 0])
    return -(ones.mean() + zeros.mean()) / 2 + lam * coef.dot(coef) / (2 * len(X))
""",
        {
            "classes not balanced": (
                {"weights @ losses": "np.mean(losses)"},
                {"(ones.mean() + zeros.mean()) / 2": "(ones.sum() + zeros.sum()) / len(y)"},
            ),
            "classes swapped": (
                {"- y * z": "- (1 - y) * z"},
                {"z = X @ coef + intercept": "z = -(X @ coef + intercept)"},
            ),
            "log loss has the wrong sign": (
                {"return weights": "return -weights"},
                {"return -(": "return ("},
            ),
            "log loss overflows": (
                {
                    "np.maximum(z, 0) - y * z + np.log1p(np.exp(-abs(z)))": "np.log(1 + np.exp(z)) - y * z"
                },
                {
                    "    z =": "    log_expit = lambda z: np.log(np.clip(expit(z), 1e-15, 1))\n    z ="
                },
            ),
            "penalty multiplied by n": (
                {"/ 2 / len(y)": "/ 2 * len(y)"},
                {"(2 * len(X))": "2 * len(X)"},
            ),
            "intercept left out of the scores": (
                {" + intercept": ""},
                {" + intercept": ""},
            ),
        },
    ),
    "forward_errors": Answers(
        """
def forward_errors(X, y, lams, first, step):
    errors = []
    for lam in lams:
        squares = []
        for end in range(first, len(X), step):
            mean, std = np.mean(X[:end], 0), np.std(X[:end], 0)
            b, w = fit_ridge((X[:end] - mean) / std, y[:end], lam)
            rows = np.arange(end, min(end + step, len(X)))
            squares.append((y[rows] - b - (X[rows] - mean) / std @ w) ** 2)
        errors.append(np.concatenate(squares).mean())
    return errors, lams[np.argmin(errors)]
""",
        """
def forward_errors(X, y, lams, first, step):
    from lib.preprocessing import fit_scaler
    total, end = np.zeros(len(lams)), first
    while end < len(y):
        Z = fit_scaler(X[:end]).transform(X)
        fits = [fit_ridge(Z[:end], y[:end], lam) for lam in lams]
        misses = np.array([b + Z @ w - y for b, w in fits])[:, end : end + step]
        total += (misses**2).sum(axis=1)
        end += step
    return total / (len(y) - first), min(zip(total, lams))[1]
""",
        {
            "scaler fitted on held-out rows": (
                {"np.mean(X[:end], 0), np.std(X[:end], 0)": "X.mean(0), X.std(0)"},
                {"fit_scaler(X[:end])": "fit_scaler(X[: end + step])"},
            ),
            "penalty counted in the validation error": (
                {"** 2)": "** 2 + lam * w @ w / len(rows))"},
                {"sum(axis=1)": "sum(axis=1) + lams * [w @ w for b, w in fits]"},
            ),
            "λ chosen on training error": (
                {
                    "np.arange(end, min(end + step, len(X)))": "np.arange(end)",
                    "np.concatenate(squares).mean()": "np.mean([s.mean() for s in squares])",
                },
                {"end : end + step]": ":end]"},
            ),
            "one spread for all the columns": (
                {"np.std(X[:end], 0)": "np.std(X[:end])"},
                {
                    "fit_scaler(X[:end]).transform(X)": "(X - X[:end].mean()) / X[:end].std()"
                },
            ),
            "blocks weighted equally": (
                {"np.concatenate(squares).mean()": "np.mean([s.mean() for s in squares])"},
                {
                    ".sum(axis=1)": ".mean(axis=1)",
                    "(len(y) - first)": "((end - first) / step)",
                },
            ),
            "intercept left out of the predictions": (
                {"y[rows] - b - ": "y[rows] - "},
                {"[b + Z @ w": "[Z @ w"},
            ),
            "errors carried from one λ to the next": (
                {
                    "    errors = []": "    errors, squares = [], []",
                    "        squares = []\n": "",
                },
                {"    return total": "    total = total.cumsum()\n    return total"},
            ),
            "only the last block counted": (
                {"np.concatenate(squares)": "squares[-1]"},
                {"total +=": "total ="},
            ),
        },
    ),
}
