"""One PLS model with all its matrices, at the full accuracy of the spectra."""

from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats
from calq.kernels.scaling import Centred, centre_columns


@dataclass(frozen=True, eq=False)
class Fit:
    """Each matrix has a row for each component. Scores have unit length on the fitted rows."""

    centre: Floats
    means: Floats
    weights: Floats
    """Of unit length."""
    rotations: Floats
    """Scores are (spectra − centre) @ rotations.T."""
    loadings: Floats
    slopes: Floats
    """Of each response on the scores."""

    @property
    def coefficients(self) -> Floats:
        """Responses × points."""
        return self.slopes.T @ self.rotations


def fit_pls(spectra: Centred, responses: Floats, components: int) -> Fit:
    """PLS1, or PLS2 for several responses. It stops early where the rank runs out.

    The spectra are never deflated: w = Xᵀr for the residual r, and t = Xw is made orthogonal
    to the earlier scores.
    """
    x, y = spectra.values, centre_columns(responses.T)
    residuals = y.values
    most = min(components, len(x) - 1, x.shape[1])
    weights, rotations = np.empty((2, most, x.shape[1]))
    scores, slopes = np.empty((most, len(x))), np.empty((most, len(responses)))
    found = 0
    while found < most:
        weight = _dominant(residuals.T @ x)
        strength, left = weight @ weight, np.vdot(residuals, residuals)
        if strength <= spectra.noise * left or left <= 1e-28 * y.energy:
            break
        weight -= (weights[:found] @ weight) @ weights[:found]
        weights[found] = weight = weight / np.sqrt(weight @ weight)
        score = x @ weight
        overlaps = scores[:found] @ score
        score -= overlaps @ scores[:found]
        length = np.sqrt(score @ score)
        scores[found] = score / length
        rotations[found] = (weight - overlaps @ rotations[:found]) / length
        slopes[found] = scores[found] @ residuals
        residuals -= scores[found, :, None] * slopes[found]
        found += 1
    return Fit(
        centre=spectra.centre,
        means=y.centre,
        weights=weights[:found],
        rotations=rotations[:found] / spectra.unit,
        loadings=scores[:found] @ x * spectra.unit,
        slopes=slopes[:found] * y.unit,
    )


def _dominant(covariances: Floats) -> Floats:
    """The longest unit combination of the responses' covariances with the spectra."""
    if len(covariances) == 1:
        return covariances[0]
    return np.linalg.eigh(covariances @ covariances.T)[1][:, -1] @ covariances
