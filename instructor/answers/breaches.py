"""For rules that the questions state, edits that make the master's solution break just that rule."""

ERRORS = "((X - centroids[labels]) ** 2).sum(axis=1)"
TO_EACH = "((X[:, None] - centroids[np.unique(labels)]) ** 2).sum(axis=2)"
DRAW = "rng.choice(len(X), k, replace=False)"
F1 = "2 * precision * recall / (precision + recall)"

BREACHES = {
    "assign": {
        "labels count from 0": {"argmin(axis=0)": "argmin(axis=0) + 1"},
        "every feature counts": {"(differences**2)": "(differences[..., :2] ** 2)"},
    },
    "update": {
        "one point is not an empty cluster": {
            "    centroids = np.zeros": "    X, labels = (a[np.bincount(labels)[labels] > 1] for a in (X, labels))\n    centroids = np.zeros"
        },
        "farthest from its own mean, not from the nearest": {ERRORS: f"{TO_EACH}.min(1)"},
        "farthest from its own mean, not from any": {ERRORS: f"{TO_EACH}.max(1)"},
        "farthest from its own mean, not the data's": {"centroids[labels]": "X.mean(0)"},
        "the distance is Euclidean": {ERRORS: "abs(X - centroids[labels]).sum(axis=1)"},
        "the other means stay": {
            "X[errors.argmax()]": "X[errors.argmax()]\n"
            "        labels = np.where(errors == errors.max(), j, labels)\n"
            "        return update(X, labels, k)"
        },
        "the last cluster may be the empty one": {"range(k)": "range(labels.max())"},
    },
    "lloyd": {
        **{
            f"goes on past {steps} iterations": {
                "while True": f"for step in range({steps}, 0, -1)",
                "if np": "if step == 1 or np",
            }
            for steps in (10, 20, 50)
        },
        "no label changes": {
            "np.array_equal(labels, previous)": "sum(labels != previous) < 2"
        },
        "starts from centroids": {
            "labels = assign(X, centroids)\n    while": "labels = assign(X, X[: len(centroids)])\n    while"
        },
    },
    "restarts": {
        "a fixed seed": {"default_rng(seed)": "default_rng(0)"},
        "no seed": {"default_rng(seed)": "default_rng()"},
        "the global generator": {"rng.choice": "np.random.choice"},
        "no draws": {DRAW: "(np.arange(k) + _) % len(X)"},
        "a pattern from the seed": {DRAW: "(np.arange(k) + k * _ + seed) % len(X)"},
        "one order": {"return starts, inertias": "return starts, np.sort(inertias)"},
        "the best run's end": {"fits[inertias.argmin()][0]": "starts[inertias.argmin()]"},
        "the first run": {"inertias.argmin()": "0"},
        "the last run": {"inertias.argmin()": "-1"},
    },
    "absorb": {
        "one new point moves a centroid": {
            "        moved[j] = (": "        moved[j] = moved[j] if len(new) == 1 else ("
        },
        "counts include the old points": {
            "return moved, totals": "return moved, totals - counts"
        },
        "a count of 0 can grow": {
            "np.unique(labels)": "np.unique(labels[counts[labels] > 0])"
        },
        "an idle centroid stays": {"centroids.copy()": "0 * centroids"},
    },
    "trimmed_step": {
        "one point left moves a centroid": {
            "np.unique(labels[kept])": "np.flatnonzero(np.bincount(labels[kept]) > 1)"
        },
        "True for the rows kept": {"return moved, kept": "return moved, ~kept"},
        "m from all the rows together": {
            "np.argsort(errors)": "np.argsort([np.sum(errors[labels == j] < e) - np.sum(labels == j) for e, j in zip(errors, labels)])"
        },
        "an emptied centroid stays": {"centroids.copy()": "0 * centroids"},
        "the distance is Euclidean": {ERRORS: "abs(X - centroids[labels]).sum(axis=1)"},
    },
    "lloyd_with_gaps": {
        "one known value moves a coordinate": {"known > 0": "known > 1"},
        **{
            f"goes on past {n} iterations": {"range(100)": f"range({n})"}
            for n in (10, 20, 50)
        },
        "a coordinate stays as it now is": {
            "centroids, labels = c": "start = centroids\n    centroids, labels = c",
            "means, centroids[j])": "means, start[j])",
        },
        "an empty cluster is not refilled": {
            "members = X[labels == j]": "members = X[labels == j] if j in labels else X[:1]"
        },
        "J is not rescaled for the gaps": {"np.nansum((X": "X.shape[1] * np.nanmean((X"},
    },
    "fit_ridge": {
        "more columns than rows": {"Z.T @ y)": "Z.T @ y) * (len(X) > X.shape[1])"},
    },
    "fit_smooth": {
        "first differences": {"np.eye(X.shape[1]), axis": "np.eye(X.shape[1]), 2, axis"},
        "no ridge besides": {"D.T @ D": "(D.T @ D + 0.01 * np.eye(X.shape[1]))"},
    },
    "shrink_groups": {
        "entries need not be adjacent": {
            "    theta = ": "    groups = np.sort(groups)\n    theta = "
        },
        "no weight for a group's size": {"t / length": "t * len(part) ** 0.5 / length"},
        "a zero sum is not a zero group": {"length > t": "length > t and part.sum()"},
        "a zero entry is not a zero group": {"length > t": "length > t and part.all()"},
        "t may be 0": {"length > t": "length > t > 0"},
    },
    "balanced_cost": {
        "scores up to 1000": {
            "intercept + X @ coef": "np.clip(intercept + X @ coef, -900, 900)"
        },
        "n counts both classes": {"2 * len(y)": "2 * sum(y)"},
        "a free intercept": {"coef @ coef": "coef @ coef + intercept**2"},
    },
    "forward_errors": {
        "np.std": {".std(axis=0)": ".std(axis=0, ddof=1)"},
        "training rows accumulate": {"slice(end),": "slice(end - first, end),"},
        "a model for each stage": {"slice(end),": "slice(first),"},
        "a scaler for each stage": {"X[past].": "X[:first]."},
        "a short last block": {"first, len(y), step": "first, len(y) - step + 1, step"},
        "a last block of one row": {"first, len(y), step": "first, len(y) - 1, step"},
        "the order of lams": {"enumerate(lams)": "enumerate(sorted(lams))"},
        "λ and not its position": {"lams[errors.argmin()]": "errors.argmin()"},
    },
    "affinity": {
        "equal rows are joined": {"np.fill_diagonal(W, 0)": "W[squared == 0] = 0"},
    },
    "fiedler_vector": {
        "unit length": {"[:, 1]": "[:, 1] * len(W) ** 0.5"},
        "unnormalized": {"eigh(L)": "eigh(L / np.sqrt(np.outer(W.sum(1), W.sum(1))))"},
    },
    "embedding": {
        "normalized": {"eigh(L)": "eigh(np.diag(W.sum(1)) - W)"},
    },
    "costs_of_moving": {
        "a side may keep one vertex": {"products > 0": "products >= len(W)"},
        "A may not be emptied": {"products > 0": "size < len(W)"},
        "B may not be emptied": {"products > 0": "size > 0"},
        "np.inf": {"np.inf": "1e300"},
    },
    "communities": {
        "B's eigenvector, not L's": {
            "eigh(B).eigenvectors[:, -1]": "eigh(np.diag(degrees) - W).eigenvectors[:, 1]"
        },
        "B's eigenvector, not W's": {"(B).eigenvectors[:, -1]": "(W).eigenvectors[:, -2]"},
        "split by signs": {"-1] > 0)": "-1].argsort().argsort() < len(W) // 2)"},
        "the split's Q": {
            "B[labels[:, None] == labels].sum()": "np.linalg.eigvalsh(B)[-1] * len(W) / 2"
        },
    },
    "place": {
        "ν may be above 1": {"(1 - values)": "abs(1 - values)"},
        "old degrees do not change": {
            "old_degrees))": "old_degrees + weights.sum(axis=0)))"
        },
        "new points are not joined": {
            "outer(weights.sum(axis=1)": "outer(weights.sum(axis=1) + affinity(X_new, sigma).sum(1)"
        },
    },
    "spread_labels": {
        "k comes from the labels": {"labels.max() + 1": "min(labels.max() + 1, 3)"},
        "columns in the order of the classes": {
            "np.arange(labels.max() + 1)": "list(dict.fromkeys(labels[~free]))"
        },
    },
    "log_density": {
        "hundreds of standard deviations": {"-(squared +": "-(np.minimum(squared, 1e4) +"},
        "one column": {"offsets = X - mean": "offsets = np.squeeze(X - mean)"},
    },
    "precision_recall": {
        "false alarms are alarms": {"if flagged.any()": "if hits"},
        "one alarm is an alarm": {"flagged.any()": "flagged.sum() > 1"},
    },
    "best_epsilon": {
        "the first candidate": {"np.argmax(scores)": "1 + np.argmax(scores[1:])"},
        "the last candidate": {"np.argmax(scores)": "np.argmax(scores[:-1])"},
        "F1, not the mean": {F1: "precision + recall"},
        "F1, not the product": {F1: "precision * recall"},
        "F1, not precision": {F1: "precision"},
        "F1, not recall": {F1: "recall"},
        "F1 and not its position": {"candidates[np.argmax(scores)]": "np.argmax(scores)"},
    },
    "density_with_gaps": {
        "one reading is enough": {"live.any()": "live.sum() > 1"},
        "no reading gives 0": {"np.zeros(len(X))": "np.full(len(X), np.nan)"},
        "0 is a reading": {"~np.isnan(x)": "np.nan_to_num(x) != 0"},
        "rows lack different sensors": {"np.isnan(x)": "np.isnan(X).any(axis=0)"},
    },
    "lasting_alarms": {
        "the S that raised the alarm": {
            "return totals,": "return totals * (totals <= limit),"
        },
        "a run may start at the first row": {
            "in enumerate(evidence)": "in list(enumerate(evidence))[1:]"
        },
        "no restart at the limit": {"carried = 0 if": "carried = limit if"},
    },
    "discoveries": {
        "r may be 1": {"ordered[passing]": "ordered[1:][passing[1:]]"},
        "r passes although 1 does not": {
            "ordered[passing]": "ordered[passing & passing[0]]"
        },
        "fit to train alone": {"(train)": "(np.vstack([train, held_out]))"},
        "the order of new": {"return p,": "return ordered,"},
        "r may be n": {"ordered[passing]": "ordered[:-1][passing[:-1]]"},
        "none if no r passes": {"initial=0": "initial=ordered[0]"},
        "each row against r's bound": {
            "p <= ordered[passing].max(initial=0)": "passing[p.argsort().argsort()]"
        },
    },
}

# The automatic changes that leave a solution right, by a piece of the changed line.
HARMLESS = {
    "assign": [".mean(axis=2)"],
    "update": ["** 2).mean(axis=1)"],
    "lloyd": ["** 2).sum(axis=0)"],
    "trimmed_step": ["** 2).mean(axis=1)"],
    "lloyd_with_gaps": ["range(101)", "range(99)", "dropped: break", "(known, 0)"],
    "balanced_cost": ["y >= 1", "y <= 0"],
    # The intercept absorbs any shift of the columns.
    "forward_errors": ["Z = X /", "(X + X[past]", "X[past].sum("],
    "fiedler_vector": ["W.sum(axis=0)"],
    "embedding": ["W.mean(axis=1)", "W.sum(axis=0)"],
    "costs_of_moving": ["products > 1", "(products, 2)", "(products, 0)"],
    "communities": ["W.sum(axis=0)", "] >= 0", "] < 0"],
    "place": ["sigma).sum(axis=0)"],
    "spread_labels": ["W.sum(axis=0)"],
    # Centring one of the two factors is enough.
    "fit_gaussian": ["@ X /", "= X.T @", "(X + mean)"],
    "best_epsilon": ["else -1", "(precision * recall /", "(3 * prec", "(1 * prec"],
    "density_with_gaps": ["if True", "part)[-1]"],
    # This differs only for a total that equals a limit above 0, which rounding would decide.
    "lasting_alarms": ["totals[t] >= limit"],
    "discoveries": ["initial=-1"],
}
