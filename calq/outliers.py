"""Is a spectrum like those of the calibration? Hotelling's T² and the Q residual say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calq.arrays import Floats, Ints, Mask, first_seen_codes, mean_by_group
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
    """Of the scores about their class's mean."""
    class_scores: Floats
    """Each class's mean scores. A numeric target has one class."""
    t2_limit: float = np.inf
    q_limit: float = np.inf
    references: list[float] | None = None
    """The lowest and the highest value of a numeric target."""

    def distances(self, spectra: Floats) -> tuple[Floats, Floats]:
        """Each row's T², from the nearest class, and its Q."""

        def of_block(rows: Floats) -> Floats:
            residuals = rows - self.centre
            scores = row_products(residuals, self.loadings)
            residuals -= row_products(scores, self.loadings.T)
            apart = scores[:, None] - self.class_scores
            t2 = np.vecdot(apart, apart / self.variances).min(axis=1)
            return np.column_stack([t2, np.vecdot(residuals, residuals)])

        t2, q = in_blocks(of_block, spectra, len(self.centre)).T
        return t2, q


def are_outliers(
    t2: Floats, q: Floats, t2_limit: float, q_limit: float, extrapolated: Mask
) -> Mask:
    return (t2 > t2_limit) | (q > q_limit) | extrapolated


def are_extrapolated(values: Floats, limits: Sequence[float] | None) -> Mask:
    """A classifier has no limits."""
    lowest, highest = limits or (-np.inf, np.inf)
    return (values < lowest) | (values > highest)


def fit_domain(problem: Problem) -> tuple[Domain, Floats, Floats]:
    """The domain, with each calibration row's T² and Q.

    A row lies closer to components that it helped to fit than a new one will, and an outlier
    hides by pulling one towards itself. So distances, and the limits, come from held-out rows.
    """
    spectra, reference = problem.spectra, problem.reference
    classes = reference.astype(np.int64) if problem.classes else np.zeros(len(spectra), np.int64)
    rows = _spread_rows(classes)
    components = max(1, min(_MOST_COMPONENTS, problem.samples // 6, spectra.shape[1] - 1))
    whole = _fitted(spectra[rows], classes[rows], components)
    t2, q = whole.distances(spectra)
    folds = problem.venetian(_FOLDS)[rows]
    for fold in np.unique(folds):
        held_out, kept = rows[folds == fold], rows[folds != fold]
        others = _fitted(spectra[kept], classes[kept], components)
        t2[held_out], q[held_out] = others.distances(spectra[held_out])
    # Noise-free spectra leave only rounding errors in Q.
    rounding = 1e-12 * float(whole.variances.sum()) + 1e-24 * float(whole.centre @ whole.centre)
    limited = replace(
        whole,
        t2_limit=upper_limit(t2),
        q_limit=max(upper_limit(q), rounding),
        references=None if problem.classes else [float(reference.min()), float(reference.max())],
    )
    return limited, t2, q


def _spread_rows(classes: Ints) -> Ints:
    """Rows evenly spread within each class, so that a rare one is not passed over."""
    members = [np.flatnonzero(classes == code) for code in np.unique(classes)]
    most = len(classes) if len(classes) <= _MOST_ROWS else _MOST_ROWS // len(members)
    spread = [own[np.linspace(0, len(own) - 1, min(len(own), most)).astype(int)] for own in members]
    return np.sort(np.concatenate(spread))


def _fitted(spectra: Floats, classes: Ints, components: int) -> Domain:
    """The components are turned to the axes of the scatter within classes.

    By the scatter of all rows, a blend of two distant classes would be the most typical spectrum.
    """
    centre, loadings, variances = principal_components(spectra, components)
    codes = first_seen_codes(classes)
    if not codes.any() or not len(variances):
        return Domain(centre, loadings, variances, np.zeros((1, len(variances))))
    scores = (spectra - centre) @ loadings
    means = mean_by_group(scores, codes)
    within = scores - means[codes]
    scatter, turn = np.linalg.eigh(within.T @ within / max(len(scores) - len(means), 1))
    return Domain(centre, loadings @ turn, scatter.clip(min=1e-12 * variances[0]), means @ turn)


def upper_limit(distances: Floats) -> float:
    """Three standard deviations up a log-normal, fitted to quantiles that outliers do not move.

    Distances in two clusters would make that far too wide, so the 95th percentile caps it.
    """
    middle, high = np.quantile(distances, [0.5, 0.8413])
    cap = 4 * np.quantile(distances, 0.95, method="lower")
    return float(min(middle * (high / middle) ** 3, cap) if middle > 0 else distances.max())
