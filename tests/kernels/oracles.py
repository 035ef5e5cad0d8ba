"""Textbook PLS, and the data that the kernels are tried on."""

import json

import numpy as np
import pandas as pd

from calq.axis import Axis
from calq.problem import Problem
from calq.selection.selector import add_tallies


def nipals(spectra, responses, components):
    """Components × responses × points: the coefficients, by deflation. Responses are rows."""
    x = spectra - spectra.mean(axis=0)
    y = np.atleast_2d(responses).T - np.atleast_2d(responses).mean(axis=1)
    weights, loadings, slopes, path = [], [], [], []
    for _ in range(min(components, len(x) - 1, x.shape[1])):
        weights.append(np.linalg.svd(x.T @ y, full_matrices=False)[0][:, 0])
        score = x @ weights[-1]
        loadings.append(x.T @ score / (score @ score))
        slopes.append(y.T @ score / (score @ score))
        x, y = x - np.outer(score, loadings[-1]), y - np.outer(score, slopes[-1])
        w, p = np.array(weights).T, np.array(loadings)
        path.append((w @ np.linalg.solve(p @ w, np.array(slopes))).T)
    return np.array(path + path[-1:] * (components - len(path)))


def held_out_predictions(spectra, responses, rows, components):
    """Components × responses × held-out rows."""
    y = np.atleast_2d(responses)[:, rows]
    centred = spectra[~rows] - spectra[rows].mean(axis=0)
    return nipals(spectra[rows], y, components) @ centred.T + y.mean(axis=1)[:, None]


def press(spectra, responses, training, components):
    """Of PLS1, summed over the responses."""
    return sum(
        ((held_out_predictions(spectra, y, rows, components) - y[~rows]) ** 2).sum(axis=(1, 2))
        for y in np.atleast_2d(responses)
        for rows in training
    )


def pls1(spectra, responses, components):
    """Responses × points."""
    return np.array([nipals(spectra, y, components)[-1, 0] for y in np.atleast_2d(responses)])


def problem_of(spectra, reference, groups=None, **fields):
    groups = np.arange(len(spectra)) if groups is None else groups
    axis = Axis.whole(np.arange(spectra.shape[1], dtype=float))
    return Problem(spectra, np.asarray(reference, dtype=float), groups, axis, **fields)


def factor_data(rows, points, seed=0):
    rng = np.random.default_rng(seed)
    amounts = rng.normal(size=(rows, 6))
    spectra = amounts @ rng.normal(size=(6, points)) + rng.normal(3, 0.3, (rows, points))
    return spectra, amounts[:, 0] + rng.normal(5, 0.2, rows)


def factor_problem(rows, points, classes=0, seed=0, **fields):
    spectra, reference = factor_data(rows, points, seed)
    if classes:
        reference = np.argsort(np.argsort(reference)) * classes // rows
    return problem_of(spectra, reference, classes=classes, **fields)


def real(shared, name, target):
    table = pd.read_csv(shared / "data" / f"{name}.csv").dropna(subset=[target])
    spectra = np.ascontiguousarray(table[[c for c in table if c[0].isdigit()]], dtype=float)
    return spectra, table[target].to_numpy()


def published(shared):
    return json.loads((shared / "reference" / "gasoline.json").read_text(encoding="utf-8"))


def select(selector, problem):
    tallies = (selector.run_unit(problem, unit) for unit in selector.units(problem.size))
    return selector.combine(problem, add_tallies(tallies))
