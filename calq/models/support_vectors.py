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

# Values of γC, which sets how closely the kernel's linear part is fitted, each with SVR's ε.
_CLOSENESS = ((0.3, 0.1), (3, 0.05), (30, 0.02))
_FEW_ROWS = 150  # With more, the closest fit takes LIBSVM several times as long as the rest.


class _SupportVectors(Radial):
    c: Annotated[float, Field(ge=1e-3, le=1e5)] | None = None
    """C, the price of an error: the larger, the closer the fit. Left out, cross-validation
    chooses it."""

    def _fits(self, gamma: float, rows: int) -> list[tuple[float, float]]:
        """Each C to try, with the ε that suits it."""
        levels = _CLOSENESS if rows <= _FEW_ROWS else _CLOSENESS[:-1]
        return [(self.c or min(round(product / min(gamma, 1), 2), 1e5), e) for product, e in levels]


class SVR(_SupportVectors):
    """Support-vector regression with a radial kernel (Drucker et al., 1997)."""

    method: Literal["svr"] = "svr"
    epsilon: Annotated[float, Field(ge=0, le=1)] | None = None
    """The error that costs nothing, in standard deviations of the target. Left out,
    cross-validation chooses it."""
    regresses: ClassVar[bool] = True
    gammas: ClassVar[tuple[float, ...]] = (0.02, 0.2)

    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        fits = dict.fromkeys(
            (c, tube if self.epsilon is None else self.epsilon)
            for c, tube in self._fits(gamma, rows)
        )
        return [{"c": c, "epsilon": tube} for c, tube in fits]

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
        return 5e-4 + (1e-7 if rows <= _FEW_ROWS else 2e-8) * rows**2


class SVM(_SupportVectors):
    """A support-vector classifier with a radial kernel (Cortes and Vapnik, 1995).

    Each pair of classes has a machine, and the class with the most votes wins.
    """

    method: Literal["svm"] = "svm"
    classifies: ClassVar[bool] = True
    gammas: ClassVar[tuple[float, ...]] = (0.01, 0.1, 1.0)

    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        return [{"c": c} for c in dict(self._fits(gamma, rows))]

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
