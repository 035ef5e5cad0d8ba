"""Gaussian-process regression."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.model import Setting
from calq.models.radial import Radial


class GaussianProcess(Radial):
    """The mean of a Gaussian process with a radial kernel (Rasmussen and Williams, 2006)."""

    method: Literal["gaussian_process"] = "gaussian_process"
    noise: Annotated[float, Field(ge=1e-9, le=1e4)] | None = None
    """The noise's variance over the kernel's. Left out, cross-validation chooses it."""
    regresses: ClassVar[bool] = True
    gammas: ClassVar[tuple[float, ...]] = (0.001, 0.01, 0.1, 0.3)

    def penalties(self, gamma: float, rows: int) -> Sequence[Setting]:
        # The kernel's curvature is of order γ², and the noise decides how much of it is fitted.
        levels = [float(f"{share * min(gamma, 1) ** 2:.3g}") for share in (10, 1, 0.1)]
        return [{"noise": noise} for noise in ([self.noise] if self.noise else levels)]

    def solve(self, kernel: Floats, reference: Floats, setting: Setting) -> State:
        from scipy.linalg import cho_solve

        # NumPy's factorisation lets other threads run; SciPy's does not.
        np.fill_diagonal(kernel, 1 + setting["noise"])
        root, mean = np.linalg.cholesky(kernel.T), reference.mean()
        np.fill_diagonal(kernel, 1)
        weights = cho_solve((root.T, False), reference - mean, check_finite=False)
        return {"weights": weights[:, None], "offsets": np.array([mean])}

    def seconds_to_solve(self, rows: float) -> float:
        return 5e-5 + rows**2 * (2e-9 + 4e-12 * rows)
