from instructor.answers import Answers

ANSWERS = {
    "fit_gaussian": Answers(
        """
def fit_gaussian(X):
    return np.mean(X, axis=0), np.cov(X.T, bias=True)
""",
        """
def fit_gaussian(X):
    mean = sum(X) / len(X)
    cov = sum(np.outer(x - mean, x - mean) for x in X) / len(X)
    return [mean, cov]
""",
        {
            "n − 1 for n": (
                {", bias=True": ""},
                {"in X) / len(X)": "in X) / (len(X) - 1)"},
            ),
            "correlation ignored": (
                {"np.cov(X.T, bias=True)": "np.diag(X.var(0))"},
                {"np.outer(x - mean, x - mean)": "(x - mean) ** 2"},
            ),
            "standard deviation for variance": (
                {"np.cov(X.T, bias=True)": "np.std(X, axis=0)"},
                {"cov]": "cov**0.5]"},
            ),
        },
    ),
    "log_density": Answers(
        """
def log_density(X, mean, cov):
    P = np.linalg.inv(cov)
    constant = np.sqrt((2 * np.pi) ** len(cov) * np.linalg.det(cov))
    return np.array([-0.5 * (x - mean) @ P @ (x - mean) - np.log(constant) for x in X])
""",
        """
def log_density(X, mean, cov):
    variances, axes = np.linalg.eigh(cov)
    terms = ((X - mean) @ axes) ** 2 / variances + np.log(2 * np.pi * variances)
    return -terms.sum(axis=1) / 2
""",
        {
            "Σ for Σ⁻¹": (
                {"np.linalg.inv(cov)": "cov"},
                {"2 / variances": "2 * variances"},
            ),
            "correlation ignored": (
                {"np.linalg.inv(cov)": "np.diag(1 / cov.diagonal())"},
                {"np.linalg.eigh(cov)": "np.diag(cov), np.eye(len(cov))"},
            ),
            "wrong normalizer": ({" ** len(cov)": ""}, {"2 * np.pi * ": ""}),
            "underflow": (
                {
                    "-0.5 * (x - mean) @ P @ (x - mean) - np.log(constant)": "np.log(np.exp(-0.5 * (x - mean) @ P @ (x - mean)) / constant)"
                },
                {
                    "-terms.sum(axis=1) / 2": "np.log(np.exp(-terms / 2).prod(axis=1) + 1e-300)"
                },
            ),
        },
    ),
    "precision_recall": Answers(
        """
def precision_recall(log_p, is_anomaly, log_epsilon):
    flags = np.less(log_p, log_epsilon)
    return is_anomaly[flags].mean() if any(flags) else 1, flags[is_anomaly].mean()
""",
        """
def precision_recall(log_p, is_anomaly, log_epsilon):
    alarms = {i for i, value in enumerate(log_p) if value < log_epsilon}
    faults = {i for i, fault in enumerate(is_anomaly) if fault}
    both = len(alarms & faults)
    return np.array([both / len(alarms) if alarms else 1, both / len(faults)])
""",
        {
            "inequality flipped": ({"np.less": "np.greater"}, {"value <": "value >="}),
            "precision and recall swapped": (
                {
                    "return is": "return (is",
                    "[is_anomaly].mean()": "[is_anomaly].mean())[::-1]",
                },
                {"len(faults)])": "len(faults)])[::-1]"},
            ),
            "threshold itself flagged": (
                {"np.less": "np.less_equal"},
                {"value <": "value <="},
            ),
            "no alarms gives 0/0": (
                {" if any(flags) else 1": ""},
                {" if alarms else 1": ""},
            ),
            "precision 1 for false alarms": (
                {"any(flags)": "any(flags & is_anomaly)"},
                {"if alarms else": "if both else"},
            ),
        },
    ),
    "best_epsilon": Answers(
        """
def best_epsilon(log_p, is_anomaly, candidates):
    def score(candidate):
        p, r = map(float, precision_recall(log_p, is_anomaly, candidate))
        return 2 * p * r / (p + r) if p + r else 0
    return max(candidates, key=score)
""",
        """
def best_epsilon(log_p, is_anomaly, candidates):
    flags = log_p[None] < candidates[:, None]
    hits = (flags * is_anomaly).sum(1)
    scores = 2 * hits / (flags.sum(1) + is_anomaly.sum())
    return candidates[scores.argmax()]
""",
        {
            "ε tuned on accuracy": (
                {
                    "2 * p * r / (p + r) if p + r else 0": "-np.sum((log_p < candidate) != is_anomaly)"
                },
                {"scores = 2": "scores = (flags == is_anomaly).mean(1)  # 2"},
            ),
            "F1 of 0/0": (
                {" if p + r else 0": ""},
                {
                    "    scores = 2": "    p, r = np.where(flags.any(1), hits / flags.sum(1), 1), hits / sum(is_anomaly)\n    scores = 2 * p * r / (p + r)  # 2"
                },
            ),
            "threshold itself flagged": (
                {"is_anomaly, candidate))": "is_anomaly, candidate + 1e-9))"},
                {"[None] <": "[None] <="},
            ),
            "score returned for threshold": (
                {"max(candidates, key=score)": "max(map(score, candidates))"},
                {"candidates[scores.argmax()]": "scores.max()"},
            ),
            "last candidate returned": (
                {
                    "max(candidates, key=score)": "[c for c in candidates if score(c) > -1][-1]"
                },
                {"scores.argmax()": "np.flatnonzero(scores > -1)[-1]"},
            ),
        },
    ),
    "density_with_gaps": Answers(
        """
def density_with_gaps(X, mean, cov):
    result = []
    for x in X:
        live = np.flatnonzero(x == x)
        offset, S = (x - mean)[live], cov[live][:, live]
        constant = len(live) * np.log(2 * np.pi) + np.log(np.linalg.det(S))
        result.append(-(offset @ np.linalg.inv(S) @ offset + constant) / 2 if len(live) else 0)
    return result
""",
        """
def density_with_gaps(X, mean, cov):
    result, dead = np.zeros(len(X)), np.isnan(X)
    for gaps in np.unique(dead[~dead.all(axis=1)], axis=0):
        rows = (dead == gaps).all(axis=1)
        S = np.delete(np.delete(cov, gaps, 0), gaps, 1)
        result[rows] = log_density(X[rows][:, ~gaps], mean[~gaps], S)
    return result
""",
        {
            "gap filled with a guess": (
                {"        live =": "        x = np.where(x == x, x, mean)\n        live ="},
                {"X[rows][:, ~gaps], mean[~gaps], S": "np.nan_to_num(X[rows]), mean, cov"},
            ),
            "block taken from Σ⁻¹": (
                {"cov[live][:, live]": "np.linalg.inv(np.linalg.inv(cov)[live][:, live])"},
                {
                    "(cov, gaps": "(np.linalg.inv(cov), gaps",
                    "[~gaps], S": "[~gaps], np.linalg.inv(S)",
                },
            ),
            "normalizer counts dead sensors": (
                {"len(live) * np": "len(x) * np"},
                {", S)": ", S) + gaps.sum() * np.log((2 * np.pi) ** -0.5)"},
            ),
        },
    ),
    "lasting_alarms": Answers(
        """
def lasting_alarms(X, mean, cov, shift, limit):
    evidence = (X - mean - shift / 2) @ np.linalg.solve(cov, shift)
    totals, alarms, total = [], [], 0
    for e in evidence:
        total = max(0, total + e)
        totals.append(total)
        alarms.append(total > limit)
        total *= not alarms[-1]
    return totals, alarms
""",
        """
def lasting_alarms(X, mean, cov, shift, limit):
    e = log_density(X - shift, mean, cov) - log_density(X, mean, cov)
    S, first = np.zeros(len(X)), 0
    for t in range(len(X)):
        S[t] = max(e[start : t + 1].sum() for start in range(first, t + 2))
        if S[t] > limit:
            first = t + 1
    return S, S > limit
""",
        {
            "evidence reversed": (
                {"X - mean - shift / 2": "mean + shift / 2 - X"},
                {"    S, first": "    e = -e\n    S, first"},
            ),
            "total goes below zero": (
                {"max(0, total + e)": "total + e"},
                {"range(first, t + 2)": "[first]"},
            ),
            "alarm at the limit itself": ({"> limit": ">= limit"}, {"> limit": ">= limit"}),
            "no restart after an alarm": (
                {"total *= not alarms[-1]": "pass"},
                {"first = t + 1": "pass"},
            ),
            "shift has the wrong sign": (
                {"    evidence =": "    shift = -shift\n    evidence ="},
                {"X - shift": "X + shift"},
            ),
            "shift taken as the fault's mean": (
                {"    evidence =": "    shift = shift - mean\n    evidence ="},
                {"X - shift, mean": "X, shift"},
            ),
            "Σ for Σ⁻¹": (
                {"np.linalg.solve(cov, shift)": "(cov @ shift)"},
                {"mean, cov)": "mean, np.linalg.inv(cov))"},
            ),
            "constant in the evidence not halved": (
                {"shift / 2": "shift"},
                {"    e = log": "    X = X - shift / 2\n    e = log"},
            ),
            "constant left out of the evidence": (
                {" - shift / 2": ""},
                {"    e = log": "    X = X + shift / 2\n    e = log"},
            ),
        },
    ),
    "discoveries": Answers(
        """
def discoveries(train, held_out, new, rate):
    model = fit_gaussian(train)
    normal = list(log_density(held_out, *model))
    p = [np.mean(np.array(normal + [own]) <= own) for own in log_density(new, *model)]
    order, count = np.argsort(p), 0
    for r, i in enumerate(order, 1):
        if p[i] <= rate * r / len(p):
            count = r
    return p, np.isin(range(len(p)), order[:count])
""",
        """
def discoveries(train, held_out, new, rate):
    P, n = np.linalg.inv(np.cov(train.T)), len(new)
    far = lambda X: np.einsum("ij,jk,ik->i", X - train.mean(0), P, X - train.mean(0))
    p = ((far(held_out)[:, None] >= far(new)).sum(0) + 1) / (len(held_out) + 1)
    r = max(r for r in range(n + 1) if sum(p <= rate * r / n) >= r)
    return p, p <= rate * r / n
""",
        {
            "row not counted in its own pool": (
                {"normal + [own]": "normal"},
                {".sum(0) + 1": ".sum(0)"},
            ),
            "inequality flipped": ({"<= own": ">= own"}, {">= far(new)": "<= far(new)"}),
            "p-values compared with the rate itself": (
                {"rate * r / len(p)": "rate"},
                {"p, p <= rate * r / n": "p, p <= rate"},
            ),
            "equal densities not counted": (
                {"np.array(normal + [own]) <= own": "np.array(normal + [-np.inf]) < own"},
                {">= far(new)": "> far(new)"},
            ),
            "p-value on its bound not flagged": (
                {"p[i] <= rate": "p[i] < rate"},
                {"sum(p <= rate": "sum(p < rate"},
            ),
            "stops at the first failure": (
                {"count = r\n": "count = r\n        else:\n            break\n"},
                {
                    "if sum(p <= rate * r / n) >= r": "if all(sum(p <= rate * s / n) >= s for s in range(r + 1))"
                },
            ),
            "results left in sorted order": (
                {
                    "return p, np.isin(range(len(p)), order[:count])": "return sorted(p), np.arange(len(p)) < count"
                },
                {"return p, p <=": "return np.sort(p), np.sort(p) <="},
            ),
            "fitted to the held-out rows": (
                {"fit_gaussian(train)": "fit_gaussian(held_out)"},
                {"    P, n =": "    train = held_out\n    P, n ="},
            ),
        },
    ),
}
