"""Small seeded problems for the models' tests, and the public data sets as problems."""

import numpy as np
import pandas as pd

from calq.arrays import first_seen_codes
from calq.axis import Axis
from calq.problem import Problem


def as_problem(spectra, reference, classes=0, groups=None, **fields):
    rows, points = spectra.shape
    return Problem(
        np.ascontiguousarray(spectra, dtype=float),
        np.asarray(reference, dtype=float),
        np.arange(rows) if groups is None else first_seen_codes(np.asarray(groups)),
        Axis.whole(np.arange(points, dtype=float)),
        classes,
        **fields,
    )


def mixtures(rows=60, points=40, classes=0, seed=0, **fields):
    """A problem and 30 more spectra with their references. A numeric target is curved."""
    rng = np.random.default_rng(seed)
    amounts = rng.normal(size=(rows + 30, 4))
    if classes:
        reference = np.arange(rows + 30) % classes
        angles = 2 * np.pi * reference / classes
        amounts[:, :2] += 5 * np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        reference = 10 + amounts[:, 0] + 0.4 * amounts[:, 0] ** 2 + 0.5 * amounts[:, 1]
    pure = rng.normal(size=(4, points)) * np.array([[1], [0.8], [0.5], [0.3]])
    spectra = 1 + amounts @ pure + rng.normal(0, 0.05, (rows + 30, points))
    problem = as_problem(spectra[:rows], reference[:rows], classes, **fields)
    return problem, spectra[rows:], reference[rows:]


def public(path, target, where=None):
    table = pd.read_csv(path)
    table = table.query(where) if where else table
    spectra = table.filter(regex=r"^[\d.]+$").to_numpy()
    if pd.api.types.is_numeric_dtype(table[target]):
        return as_problem(spectra, table[target], 0, table["sample"].to_numpy(str))
    names, codes = np.unique(table[target].to_numpy(str), return_inverse=True)
    return as_problem(spectra, codes, len(names), table["sample"].to_numpy(str))


def tuned(model, problem):
    return model.fit(problem, model.tune(problem).setting)
