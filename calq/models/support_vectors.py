"""Support-vector regression and classification, solved by scikit-learn's LIBSVM."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.model import Setting
from calq.models.quiet import quietly
from calq.models.radial import Radial

_FEW_ROWS = (
    250  # Above this, LIBSVM takes several times longer for the largest C than for the rest.
)


class _SupportVectors(Radial):
    c: Annotated[float, Field(ge=1e-3, le=1e5)] | None = None
    """C, the price of an error: the larger, the closer the fit. Left out, cross-validation
    chooses it."""

    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        # The kernel's linear part is of order γ, so γC sets how closely that part is fitted.
        products = (0.3, 3, 30) if rows <= _FEW_ROWS else (0.3, 3)
        prices = [float(f"{product / min(gamma, 1):.3g}") for product in products]
        return [{"c": c} for c in ([self.c] if self.c else prices)]


class SVR(_SupportVectors):
    """Support-vector regression with a radial kernel (Drucker et al., 1997)."""

    method: Literal["svr"] = "svr"
    epsilon: Annotated[float, Field(ge=0, le=1)] | None = None
    """The error that costs nothing, in standard deviations of the target. Left out,
    cross-validation chooses it."""
    regresses: ClassVar[bool] = True
    gammas: ClassVar[tuple[float, ...]] = (0.01, 0.1, 0.3)

    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        usual = (0.1, 0.02) if rows <= _FEW_ROWS else (0.05,)
        tubes = usual if self.epsilon is None else (self.epsilon,)
        return [c | {"epsilon": tube} for c in super().penalties(gamma, rows) for tube in tubes]

    def solve(self, kernel: Floats, reference: Floats, setting: Setting) -> State:
        from sklearn import svm

        mean, unit = reference.mean(), reference.std()
        epsilon = setting["epsilon"]
        # Solving to much better than the tube's width takes longer and changes nothing of note.
        tolerance = max(epsilon / 4, 1e-3)
        machine = svm.SVR(kernel="precomputed", C=setting["c"], epsilon=epsilon, tol=tolerance)
        with quietly():
            machine.fit(kernel, (reference - mean) / (unit or 1.0))
        weights = np.zeros((len(kernel), 1))
        weights[machine.support_] = unit * machine.dual_coef_.T
        return {"weights": weights, "offsets": mean + unit * machine.intercept_}

    def seconds_to_solve(self, rows: float) -> float:
        return 5e-4 + 2.5e-8 * rows**2


class SVM(_SupportVectors):
    """A support-vector classifier with a radial kernel (Cortes and Vapnik, 1995).

    Each pair of classes has a machine, and the class with the most votes wins.
    """

    method: Literal["svm"] = "svm"
    classifies: ClassVar[bool] = True
    gammas: ClassVar[tuple[float, ...]] = (0.01, 0.1, 1.0)

    def solve(self, kernel: Floats, reference: Floats, setting: Setting) -> State:
        from sklearn import svm

        classes, codes = np.unique(reference, return_inverse=True)
        pairs = np.array(list(combinations(range(len(classes)), 2)), dtype=np.int64).reshape(-1, 2)
        weights, offsets = np.zeros((len(kernel), len(pairs))), np.zeros(len(pairs))
        if len(classes) > 1:
            with quietly():
                machine = svm.SVC(kernel="precomputed", C=setting["c"], random_state=0)
                machine.fit(kernel, codes)
            # LIBSVM keeps a row's weight against each other class, skipping the row's own.
            own, (first, second) = codes[machine.support_, None], pairs.T
            against = machine.dual_coef_.T
            weights[machine.support_] = (own == first) * against[:, second - 1]
            weights[machine.support_] += (own == second) * against[:, first]
            # With two classes, scikit-learn turns LIBSVM's signs round.
            sign = -1 if len(classes) == 2 else 1
            weights, offsets = sign * weights, sign * machine.intercept_
        return {"classes": classes, "pairs": pairs, "weights": weights, "offsets": offsets}

    def decide(self, state: State, outputs: Floats) -> Floats:
        classes, (first, second) = state["classes"], state["pairs"].T
        ballots = np.eye(len(classes))
        votes = (outputs > 0) @ ballots[first] + (outputs <= 0) @ ballots[second]
        return classes[votes.argmax(axis=1)]

    def seconds_to_solve(self, rows: float) -> float:
        return 7e-4 + 6e-9 * rows**2
