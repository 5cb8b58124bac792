"""Many logistic regressions on the same values at once: every AU and fold in one matrix product a step."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit

MAX_STEPS = 40
# A typical p(1 - p), for guessing the curvature before anything is fitted.
USUAL_VARIANCE = 0.03


def fit_logistic(
    values: np.ndarray,
    present: np.ndarray,
    counts: np.ndarray,
    intercept_spread: float,
    before: np.ndarray | float = 0.0,
) -> np.ndarray:
    """The most probable weights under a standard normal prior: a row of intercepts, then one for each value.

    `present`, `counts` (how much a frame counts) and `before` (log-odds to add to) are frames by regressions.
    """
    design = np.column_stack([np.full(len(values), intercept_spread, np.float32), values])
    counts = counts.astype(np.float32)
    # In these coordinates the loss is about as steep in every direction, so few steps are needed.
    curvature = design.T @ design * (USUAL_VARIANCE * float(counts.mean())) + np.eye(design.shape[1])
    back = solve_triangular(cholesky(curvature), np.eye(len(curvature))).astype(np.float32)

    def weights_at(point: np.ndarray) -> np.ndarray:
        return back @ point.reshape(len(back), -1).astype(np.float32)

    def loss_and_slope(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = weights_at(point)
        odds = design @ weights + before
        surprise = np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - present * odds
        loss = (counts * surprise).sum(dtype=float) + np.square(weights).sum(dtype=float) / 2
        slope = design.T @ (counts * (expit(odds) - present)) + weights
        return loss, (back.T @ slope).ravel().astype(float)

    start, options = np.zeros(len(back) * present.shape[1]), {"maxiter": MAX_STEPS, "ftol": 1e-5}
    weights = weights_at(minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=options).x)
    weights[0] *= intercept_spread
    return weights


def weighted_sum(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values @ weights[1:] + weights[0]
