"""PLS on many training sets of one problem."""

import numpy as np

from calq.arrays import Floats, Ints, Mask
from calq.kernels.scaling import Centred, centre_columns
from calq.problem import Problem


def centred_spectra(problem: Problem) -> Centred:
    return problem.shared("centred spectra", lambda: centre_columns(problem.spectra))


def _block(spectra: Centred, y: Floats, training: Mask, components: int) -> tuple[Floats, Floats]:
    x, m = spectra.values, training.astype(float)
    count = m.sum(axis=1, keepdims=True)
    r = y - (m @ y)[:, None] / count
    scores, rotations, path = [], [], []
    b = np.zeros((len(m), x.shape[1]))
    for a in range(components):
        w = (r * m) @ x
        left = (r * r * m).sum(axis=1, keepdims=True)
        alive = ((w * w).sum(axis=1, keepdims=True) > spectra.noise * left) & (a < count - 1)
        alive &= left > 1e-28 * (y @ y)
        t = w @ x.T
        t -= (t * m).sum(axis=1, keepdims=True) / count
        for old, rotation in zip(scores, rotations, strict=True):
            c = (t * old * m).sum(axis=1, keepdims=True)
            t -= c * old
            w -= c * rotation
        scale = alive / np.sqrt((t * t * m).sum(axis=1, keepdims=True) + 1e-300)
        scores.append(t * scale)
        rotations.append(w * scale)
        q = (scores[-1] * r * m).sum(axis=1, keepdims=True)
        r = r - q * scores[-1]
        b += q * rotations[-1]
        path.append(r)
    return np.array(path), b


def squared_errors(
    problem: Problem, training: Mask, components: int, variables: Ints | None = None
) -> Floats:
    spectra = centred_spectra(problem if variables is None else problem.with_variables(variables))
    paths = (_block(spectra, y, training, components)[0] for y in problem.responses)
    return sum((path**2 * ~training).sum(axis=(1, 2)) for path in paths) + np.zeros(components)


def misclassified(problem: Problem, training: Mask, components: int) -> Floats:
    spectra = centred_spectra(problem)
    fitted = np.array([y - _block(spectra, y, training, components)[0] for y in problem.responses])
    labels = fitted[0] > 0.5 if len(fitted) == 1 else fitted.argmax(axis=0)
    return ((labels != problem.reference) & ~training).sum(axis=(1, 2)).astype(float)


def coefficients(problem: Problem, training: Mask, components: int) -> Floats:
    spectra = centred_spectra(problem)
    return np.array([_block(spectra, y, training, components)[1] for y in problem.responses])


def resampling_seconds(rows: int, points: int, fits: int, components: int) -> float:
    return 1e-4 + 1e-10 * fits * components * rows * min(rows, 2 * points)
