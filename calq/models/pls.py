"""Partial least squares, for a numeric target and for classes."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, Mask, State
from calq.cross_validation import Rule, justified
from calq.kernels.resampling import (
    centred_responses,
    centred_spectra,
    misclassified,
    squared_errors,
)
from calq.kernels.single_fit import fit_pls
from calq.kernels.work import fit_seconds, resampling_seconds
from calq.models.model import Model, Setting
from calq.problem import Problem, Size

Components = Annotated[int, Field(ge=1, le=100)]


class _LatentVariables(Model):
    """The state's scores, (spectra − centre) @ rotations, are orthogonal on the fitted rows."""

    linear: ClassVar[bool] = True

    max_components: Components = 10
    """The most components that cross-validation may choose."""
    components: Components | None = None
    """Use this many components instead of choosing."""
    rule: Rule | None = None
    """How the number of components is chosen, in place of the cross-validation's own rule."""

    def grid(self, problem: Problem) -> Sequence[Setting]:
        rows, points = problem.spectra.shape
        most = max(1, min(self.components or self.max_components, rows - 1, points))
        return [{"components": k} for k in range(most if self.components else 1, most + 1)]

    def fit(self, problem: Problem, setting: Setting) -> State:
        fit = fit_pls(centred_spectra(problem), problem.responses, int(setting["components"]))
        coefficients = fit.coefficients
        return {
            "coefficients": coefficients,
            "intercept": fit.means - (coefficients * fit.centre).sum(axis=1),
            "centre": fit.centre,
            "rotations": np.ascontiguousarray(fit.rotations.T),
            "loadings": np.ascontiguousarray(fit.loadings.T),
        }

    def predict(self, state: State, spectra: Floats) -> Floats:
        # A dot product for each row: a matrix product would round by the row's place in the batch.
        rows = np.ascontiguousarray(spectra)[:, None]
        return self._decide(np.vecdot(rows, state["coefficients"]) + state["intercept"])

    def losses(self, problem: Problem, grid: Sequence[Setting], training: Mask) -> Floats:
        counts = np.array([setting["components"] for setting in grid], dtype=np.int64)
        x, most = centred_spectra(problem), int(counts.max())
        if problem.classes:
            return misclassified(x, problem.responses, training, most)[counts - 1]
        y = centred_responses(problem)
        return squared_errors(x, y.matrix, training, most)[counts - 1] * y.unit * y.unit

    def choose(self, problem: Problem, losses: Floats) -> int:
        return justified(losses, problem.samples, self.rule or problem.cv.rule)

    def cost(self, size: Size) -> float:
        components = self.components or self.max_components
        tuning = resampling_seconds(size, size.fits, components, downdates=not size.classes)
        return tuning + fit_seconds(size, components)

    def _decide(self, responses: Floats) -> Floats:
        return responses[:, 0]


class PLS(_LatentVariables):
    """Partial least squares regression on centred spectra (Wold, Sjöström and Eriksson, 2001)."""

    regresses: ClassVar[bool] = True

    method: Literal["pls"] = "pls"


class PLSDA(_LatentVariables):
    """PLS discriminant analysis on the classes' 0/1 indicators (Barker and Rayens, 2003)."""

    classifies: ClassVar[bool] = True

    method: Literal["pls_da"] = "pls_da"

    def _decide(self, responses: Floats) -> Floats:
        labels = responses[:, 0] > 0.5 if responses.shape[1] == 1 else responses.argmax(axis=1)
        return labels.astype(np.float64)
