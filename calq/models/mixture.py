"""What a mixture of Gaussians predicts, whether bees or EM found its parameters."""

import numpy as np

from calq.arrays import Floats, State
from calq.row_wise import row_products


def mixture(weights: Floats, means: Floats, covariances: Floats) -> State:
    """From each Gaussian's weight, means, and covariance matrix or its diagonal."""
    if covariances.ndim == 2:
        covariances = covariances[:, :, None] * np.eye(means.shape[1])
    roots = np.linalg.cholesky(covariances)
    return {
        "means": np.ascontiguousarray(means),
        "whiteners": np.ascontiguousarray(np.linalg.inv(roots).mT),
        "log_heights": np.log(weights) - np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1),
    }


def likeliest_class(state: State, scores: Floats) -> Floats:
    """`state["classes"]` gives each Gaussian's class, ascending."""
    classes, firsts = np.unique(state["classes"], return_index=True)
    return classes[np.add.reduceat(_responsibilities(state, scores), firsts, axis=1).argmax(axis=1)]


def conditional_mean(state: State, scores: Floats) -> Floats:
    """Each Gaussian's line (`slopes`, `intercepts`), weighted by its responsibility."""
    lines = row_products(scores, state["slopes"]) + state["intercepts"]
    return (_responsibilities(state, scores) * lines).sum(axis=1)


def _responsibilities(state: State, scores: Floats) -> Floats:
    squares = [
        (row_products(scores - mean, whitener) ** 2).sum(axis=1)
        for mean, whitener in zip(state["means"], state["whiteners"], strict=True)
    ]
    log_densities = state["log_heights"] - 0.5 * np.column_stack(squares)
    densities = np.exp(log_densities - log_densities.max(axis=1, keepdims=True))
    return densities / densities.sum(axis=1, keepdims=True)
