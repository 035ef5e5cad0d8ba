"""Is a spectrum like those of the calibration? Hotelling's T² and the Q residual say."""

from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats
from calq.models.pca import principal_components
from calq.problem import Problem
from calq.row_wise import in_blocks, row_products

_MOST_COMPONENTS = 10
_MOST_ROWS = 500  # Ten components and two limits gain nothing from more.
_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Domain:
    """The calibration's principal components, and how far from them a spectrum may lie."""

    centre: Floats
    loadings: Floats
    variances: Floats
    t2_limit: float = np.inf
    q_limit: float = np.inf

    def distances(self, spectra: Floats) -> tuple[Floats, Floats]:
        """Each row's T² and Q."""

        def of_block(rows: Floats) -> Floats:
            residuals = rows - self.centre
            scores = row_products(residuals, self.loadings)
            residuals -= row_products(scores, self.loadings.T)
            t2 = np.vecdot(scores, scores / self.variances)
            return np.column_stack([t2, np.vecdot(residuals, residuals)])

        t2, q = in_blocks(of_block, spectra, len(self.centre)).T
        return t2, q


def fit_domain(problem: Problem) -> tuple[Domain, Floats, Floats]:
    """The domain, with each calibration row's T² and Q.

    A row lies closer to components that it helped to fit than a new one will, and an outlier
    hides by pulling one towards itself. So distances, and the limits, come from held-out rows.
    """
    spectra = problem.spectra
    rows = np.linspace(0, len(spectra) - 1, min(len(spectra), _MOST_ROWS)).astype(np.int64)
    components = max(1, min(_MOST_COMPONENTS, problem.samples // 6, spectra.shape[1] - 1))
    whole = Domain(*principal_components(spectra[rows], components))
    t2, q = whole.distances(spectra)
    folds = problem.venetian(_FOLDS)[rows]
    for fold in np.unique(folds):
        held_out = rows[folds == fold]
        others = Domain(*principal_components(spectra[rows[folds != fold]], components))
        t2[held_out], q[held_out] = others.distances(spectra[held_out])
    # Noise-free spectra leave only rounding errors in Q.
    rounding = 1e-12 * float(whole.variances.sum()) + 1e-24 * float(whole.centre @ whole.centre)
    limits = upper_limit(t2), max(upper_limit(q), rounding)
    return Domain(whole.centre, whole.loadings, whole.variances, *limits), t2, q


def upper_limit(distances: Floats) -> float:
    """Three standard deviations up a log-normal, fitted to quantiles that outliers do not move.

    Distances in two clusters would make that far too wide, so the 95th percentile caps it.
    """
    middle, high = np.quantile(distances, [0.5, 0.8413])
    cap = 4 * np.quantile(distances, 0.95, method="lower")
    return float(min(middle * (high / middle) ** 3, cap) if middle > 0 else distances.max())
