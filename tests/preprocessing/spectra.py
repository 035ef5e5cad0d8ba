"""Small spectra, and the shortest way to put them through a step."""

import numpy as np

from calq.axis import Axis
from calq.preprocessing.step import fit_chain
from calq.problem import Problem


def peaks(rows=20, points=200, seed=0):
    """Positive, noisy peaks on sloping baselines."""
    rng = np.random.default_rng(seed)
    position = np.linspace(0, 1, points)
    shapes = np.exp(-(((position - np.array([[0.2], [0.5], [0.7]])) / 0.04) ** 2))
    baselines = rng.uniform(0.5, 1, (rows, 1)) + rng.uniform(0, 0.4, (rows, 1)) * position
    return rng.uniform(0.3, 1, (rows, 3)) @ shapes + baselines + rng.normal(0, 0.01, (rows, points))


def problem_of(spectra, axis=None):
    """Pairs of rows are one sample, at two values of the factor `level`."""
    rows = np.arange(len(spectra))
    axis = axis or Axis.whole(np.arange(float(spectra.shape[1])))
    spectra = np.ascontiguousarray(spectra)
    return Problem(spectra, rows // 2 * 1.0, rows // 2, axis, factors={"level": rows % 2})


def treated(step, spectra, axis=None):
    problem = problem_of(spectra, axis)
    step.check(problem.axis)
    return fit_chain([step], problem)[1].spectra
