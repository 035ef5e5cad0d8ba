"""How steady each PLS coefficient is from one training set to the next."""

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats
from calq.cross_validation import CrossValidation
from calq.kernels.centring import Variables
from calq.kernels.resampling import centred_responses, coefficient_moments
from calq.kernels.work import PASS, PRODUCT, resampling_seconds, responses
from calq.problem import Problem, Size


def reliability(
    problem: Problem, x: Variables, scheme: CrossValidation, components: int, rng: Generator
) -> Floats:
    """|mean| / standard deviation of each coefficient; for classes, the largest class's."""
    blocks = scheme.training(problem.sample_references, rng)
    if problem.samples < x.rows:
        blocks = (block.take(problem.groups, axis=1) for block in blocks)
    y, sets = centred_responses(problem).matrix, scheme.fits(problem.samples)
    mean, deviation = coefficient_moments(x, y, blocks, sets, components)
    # The floor gives a finite figure for a coefficient that never varies, and 0 if it is 0.
    return (np.abs(mean) / np.maximum(deviation, 1e-12 * np.abs(mean) + 1e-300)).max(axis=0)


def reliability_seconds(size: Size, sets: int, components: int) -> float:
    per_point = min(sets, size.rows / 2) * size.rows * PRODUCT / 8 + 10 * size.rows * PASS / 8
    return resampling_seconds(size, sets, components) + responses(size) * size.points * per_point
