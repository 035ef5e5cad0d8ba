"""SIMCA: a principal component model of each class, and a limit on the distance from it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Mask, State
from calq.models.model import NO_CLASS, Model, Setting, Tuning
from calq.models.pca import Components, principal_components, seconds_for_components
from calq.problem import Problem, Size
from calq.row_wise import in_blocks, row_products

_MOST_FREEDOM = 250  # Degrees of freedom, bounded as in DD-SIMCA's own programs.
_ROUNDING = 1e-14  # A mean residual below this share of the sum of squares is rounding.


class SIMCA(Model):
    """Soft independent modelling of class analogy (Wold, 1976; Pomerantsev and Rodionova, 2014).

    A row goes to the nearest class that accepts it, or to none. One class is enough to train on.
    """

    method: Literal["simca"] = "simca"
    limit: Literal["data_driven", "f_test"] = "data_driven"
    """`data_driven` joins the score and residual distances with fitted chi-squares; `f_test`
    compares a row's residual variance with the class's."""
    alpha: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    """The share of a class's own members that its limit is set to reject."""
    components: Annotated[int, Field(ge=1, le=200)] | None = None
    """The number of components of each class, or fewer where its samples are too few. Left out,
    cross-validation chooses it."""
    max_components: Annotated[int, Field(ge=1, le=200)] = 10
    """The most components that cross-validation tries."""
    classifies: ClassVar[bool] = True
    one_class: ClassVar[bool] = True

    def grid(self, problem: Problem) -> Sequence[Setting]:
        samples = np.bincount(problem.sample_references.astype(np.int64)).max()
        points = problem.spectra.shape[1]
        most = max(min(self.components or self.max_components, int(samples) - 2, points - 1), 1)
        return [{"components": k} for k in range(most if self.components else 1, most + 1)]

    def tune(self, problem: Problem, relearn: Callable[[Mask], Problem] | None = None) -> Tuning:
        """One class has no strangers to count, and accepting everything would make no errors.

        So add, to the share of held-out members rejected, the share of adulterated members that
        would pass, were their residual variances spread evenly up to the one-component limit.
        """
        tuning = super().tune(problem, relearn)
        if np.ptp(problem.reference) > 0 or len(tuning.grid) == 1:
            return tuning
        _, (_, residual_weights) = self._model(problem, problem.reference[0], len(tuning.grid))
        passing = np.minimum(residual_weights[0] / residual_weights, 1)
        return replace(tuning, chosen=int(np.argmin(tuning.curve + passing)))

    def fit(self, problem: Problem, setting: Setting) -> State:
        components = int(setting["components"])
        classes = np.unique(problem.reference)
        models = [self._model(problem, code, components) for code in classes]
        return {
            "classes": classes,
            "class_count": np.array(problem.classes),
            "centres": np.array([pca.centre for pca, _ in models]),
            "loadings": np.array([pca.loadings for pca, _ in models]),
            "variances": np.array([pca.variances for pca, _ in models]),
            "weights": np.array([weights[:, -1] for _, weights in models]),
        }

    def predict(self, state: State, spectra: Floats) -> Floats:
        return _decide(state["classes"], self._scaled_distances(state, spectra))

    def diagnose(self, state: State, spectra: Floats) -> State:
        """Rows × classes, 1 being the limit; infinite for a class that had no training row."""
        distances = np.full((len(spectra), int(state["class_count"])), np.inf)
        distances[:, state["classes"].astype(np.int64)] = self._scaled_distances(state, spectra).T
        return {"distances": distances}

    def path(self, problem: Problem, grid: Sequence[Setting], spectra: Floats) -> Floats:
        counts = np.array([int(setting["components"]) for setting in grid])
        classes = np.unique(problem.reference)
        models = (self._model(problem, code, counts.max()) for code in classes)
        scaled = [(_distances(pca, spectra) * weights).sum(axis=1) for pca, weights in models]
        return _decide(classes, np.array(scaled)).T[counts - 1]

    def cost(self, size: Size) -> float:
        classes = max(size.classes, 1)
        each = seconds_for_components(size.rows // classes, size.points) + 4e-4
        return (size.fits + 1) * classes * each

    def _scaled_distances(self, state: State, spectra: Floats) -> Floats:
        """Classes present × rows."""
        pcas = map(Components, state["centres"], state["loadings"], state["variances"])
        return np.array(
            [
                (_distances(pca, spectra)[:, :, -1] * weights).sum(axis=1)
                for pca, weights in zip(pcas, state["weights"], strict=True)
            ]
        )

    def _model(self, problem: Problem, code: float, components: int) -> tuple[Components, Floats]:
        """A class's PCA, and the 2 × components weights that make h and q sum to 1 at the limit.

        Components that the class is too small for have zero loadings, and so change nothing.
        """
        members = problem.reference == code
        spectra, samples = problem.spectra[members], len(np.unique(problem.groups[members]))
        most = min(components, samples - 2, spectra.shape[1] - 1)
        centre, loadings, variances = principal_components(spectra, most)
        missing = components - len(variances)
        pca = Components(
            centre,
            np.hstack([loadings, np.zeros((len(centre), missing))]),
            np.concatenate([variances, np.ones(missing)]),
        )
        distances = _distances(pca, spectra)
        floor = _ROUNDING * (variances.sum() + _ROUNDING * (centre @ centre)) or _ROUNDING
        typical = np.maximum(distances.mean(axis=0), [[_ROUNDING], [floor]])
        used = np.minimum(np.arange(1, components + 1), len(variances))
        return pca, self._weights(_freedom(distances / typical), samples, used) / typical

    def _weights(self, freedom: Floats, samples: int, components: Floats) -> Floats:
        """For h and q over their means."""
        from scipy.special import chdtri, fdtri

        if self.limit == "data_driven":
            return freedom / chdtri(freedom.sum(axis=0), self.alpha)
        # The textbook gives a residual as many degrees of freedom as it has points. Neighbouring
        # points are so correlated that its limit rejects a third or more of the class's own rows.
        left = np.maximum(samples - components - 1, 1)
        critical = fdtri(freedom[1], freedom[1] * left, 1 - self.alpha)
        return np.array([np.zeros_like(critical), left / samples / critical])


def _distances(pca: Components, spectra: Floats) -> Floats:
    """Rows × 2 × components: the score distance h and the residual q, for 1, 2, ... components."""

    def of_block(rows: Floats) -> Floats:
        centred = rows - pca.centre
        squares = row_products(centred, pca.loadings) ** 2
        total = (centred[:, None, :] @ centred[:, :, None])[:, 0]
        h = np.cumsum(squares / pca.variances, axis=1)
        return np.stack([h, np.maximum(total - np.cumsum(squares, axis=1), 0)], axis=1)

    return in_blocks(of_block, spectra, len(pca.centre))


def _freedom(relative: Floats) -> Floats:
    """Degrees of freedom of the chi-squares with these distances' moments, given a mean of 1."""
    variance = relative.var(axis=0, ddof=min(len(relative) - 1, 1))
    return np.round(2 / variance.clip(2 / _MOST_FREEDOM, 2))


def _decide(classes: Floats, scaled: Floats) -> Floats:
    return np.where(scaled.min(axis=0) <= 1, classes[scaled.argmin(axis=0)], NO_CLASS)
