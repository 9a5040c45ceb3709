"""Times scikit-learn on a series: learn.py METHOD FILE CONCEPTS ROWS_IN_A_RUN PENALTY..."""

import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, Ridge, RidgeCV, lasso_path

Array = NDArray[np.float64]


def standardised(values: Array) -> Array:
    result: Array = np.asfortranarray((values - values.mean(axis=0)) / values.std(axis=0))
    return result


def lasso_penalty(inputs: Array, targets: Array, penalties: Array) -> float:
    """The best for all targets on the last fifth of the rows, as fcm chooses it at this size."""
    cut = len(inputs) * 4 // 5
    x, y = np.asfortranarray(inputs[:cut]), np.asfortranarray(targets[:cut])
    gram, cross = x.T @ x, y.T @ x
    errors = np.zeros(len(penalties))
    for at in range(y.shape[1]):
        _, path, _ = lasso_path(
            x, y[:, at], alphas=penalties, precompute=gram, Xy=cross[at], check_input=False
        )
        used = path.any(axis=1)
        errors += ((inputs[cut:, used] @ path[used] - targets[cut:, at, None]) ** 2).sum(axis=0)
    return float(penalties[errors.argmin()])


def fit(method: str, runs: Array, penalties: Array) -> None:
    low, high = runs.min(axis=(0, 1)), runs.max(axis=(0, 1))
    scaled = 0.25 + (runs - low) / (2 * (high - low))
    before, after = (part.reshape(-1, len(low)) for part in (scaled[:, :-1], scaled[:, 1:]))
    inputs, targets = standardised(before), standardised(np.log(after / (1 - after)))
    if method == "ridge":
        Ridge(alpha=penalties[0] * len(inputs), fit_intercept=False).fit(inputs, targets)
    elif method == "ridge-chosen":
        RidgeCV(alphas=penalties * len(inputs), fit_intercept=False).fit(inputs, targets)
    else:
        is_given = method == "lasso"
        penalty = penalties[0] if is_given else lasso_penalty(inputs, targets, penalties)
        Lasso(alpha=penalty, precompute=True, fit_intercept=False).fit(inputs, targets)


def main() -> None:
    method, path, concepts, rows, *penalties = sys.argv[1:]
    runs = np.fromfile(path).reshape(-1, int(rows), int(concepts))
    # Some targets end at the iteration limit, which only makes the peer look quicker.
    warnings.simplefilter("ignore", ConvergenceWarning)
    start = time.perf_counter()
    fit(method, runs, np.array(penalties, dtype=float))
    print(time.perf_counter() - start)


main()
