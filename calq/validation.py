"""How sure the figures are. Replicates are not independent, so every test counts samples."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import betaincinv, chdtri, fdtrc, stdtr, stdtrit

from calq.arrays import Floats, Ints, first_seen_codes, sum_by_group
from calq.figures import RegressionFigures

LEVEL = 0.05
_RESAMPLES = 2000
_SEARCH_RESAMPLES = 300
_BLOCK_CELLS = 1_000_000


def effective_samples(groups: Ints) -> float:
    """How many equally replicated samples would give a mean over these rows as surely (Kish)."""
    replicates = np.bincount(groups)
    return len(groups) ** 2 / int(replicates @ replicates)


def interval_half_width(residuals: Floats, groups: Ints) -> float:
    """The ⌈0.95(n + 1)⌉-th smallest absolute residual; the largest, where n is under 19.

    Samples weigh alike in the count, or one that was measured very often would set the width.
    """
    order, rows, replicates = np.argsort(np.abs(residuals)), len(groups), np.bincount(groups)
    ranks = np.cumsum(rows / len(replicates) / replicates[groups[order]])
    position = np.searchsorted(ranks, (1 - LEVEL) * (rows + 1) - 1e-6)
    return float(abs(residuals[order[min(int(position), rows - 1)]]))


def widened(half_width: float, error: float, freedom: int) -> float:
    """An interval with a further, independent error, of which only a few cases were seen."""
    return float(np.hypot(half_width, stdtrit(freedom, 1 - LEVEL / 2) * error))


def validate(
    predicted: Floats,
    reference: Floats,
    groups: Ints,
    expected: tuple[float, int],
    rng: Generator,
) -> dict[str, Any]:
    """The figures of an independent test, with significance tests and an interval for RMSEP.

    `expected` is the cross-validated error that SEP is held against, and its number of samples.
    """
    groups = first_seen_codes(groups)
    figures = asdict(RegressionFigures.of(predicted, reference))
    counts = {"rows": len(groups), "samples": int(groups.max()) + 1}
    report, samples = counts | {"rmsep": figures.pop("rmse")} | figures, effective_samples(groups)
    if samples <= 2:
        return report | dict.fromkeys(("rmsep_interval", "bias_test", "slope_test", "sep_test"))
    errors = predicted - reference
    squares = sum_by_group(errors**2, groups)
    return report | {
        "rmsep_interval": _rmse_interval(squares, np.bincount(groups), samples, rng),
        "bias_test": _t_test(errors.mean(), errors.std() / (samples - 1) ** 0.5, samples - 1),
        "slope_test": _slope_test(predicted, reference, samples),
        "sep_test": _sep_test(figures["sep"], samples, *expected),
    }


def _outcome(statistic: float | None, p: float) -> dict[str, Any]:
    return {"statistic": statistic, "p": float(p), "significant": bool(p < LEVEL)}


def _t_test(difference: float, standard_error: float, freedom: float) -> dict[str, Any]:
    if standard_error == 0:
        return _outcome(None, float(difference == 0))
    t = float(difference / standard_error)
    return _outcome(t, 2 * stdtr(freedom, -abs(t)))


def _slope_test(predicted: Floats, reference: Floats, samples: float) -> dict[str, Any] | None:
    """Does the slope of reference on predicted differ from 1?"""
    if not np.ptp(predicted):
        return None
    x, y = predicted - predicted.mean(), reference - reference.mean()
    slope, freedom = x @ y / (x @ x), samples - 2
    return _t_test(slope - 1, np.sqrt(np.sum((y - slope * x) ** 2) / freedom / (x @ x)), freedom)


def _sep_test(sep: float, samples: float, error: float, calibrated: int) -> dict[str, Any] | None:
    """Is SEP larger than cross-validation led one to expect?"""
    if error == 0:
        return None
    f = (sep / error) ** 2
    return _outcome(f, fdtrc(samples - 1, calibrated - 1, f))


def _blocks(resamples: int, width: int) -> Iterator[int]:
    step = max(1, _BLOCK_CELLS // width)
    return (min(step, resamples - start) for start in range(0, resamples, step))


def share_interval(share: float, samples: float) -> list[float]:
    """The 95 % Clopper-Pearson interval for an error rate."""
    wrong, right = share * samples, (1 - share) * samples
    return [
        float(betaincinv(wrong, right + 1, LEVEL / 2)) if wrong > 0 else 0.0,
        float(betaincinv(wrong + 1, right, 1 - LEVEL / 2)) if right > 0 else 1.0,
    ]


def _rmse_interval(losses: Floats, rows: Ints, samples: float, rng: Generator) -> list[float]:
    """A 95 % bootstrap interval, from each sample's summed squares and its number of rows.

    Few samples rarely hold the large errors, so it is widened to that of normal errors.
    """
    means = []
    for resamples in _blocks(_RESAMPLES, len(rows)):
        drawn = rng.integers(len(rows), size=(resamples, len(rows)))
        means.append(losses[drawn].sum(axis=1) / rows[drawn].sum(axis=1))
    tails = [LEVEL / 2, 1 - LEVEL / 2]
    low, high = np.quantile(np.concatenate(means), tails)
    normal = losses.sum() / rows.sum() * samples / chdtri(samples, tails)
    return np.sqrt([min(low, normal[0]), max(high, normal[1])]).tolist()


def paired_test(differences: Floats, rng: Generator) -> dict[str, Any]:
    """Do two models differ in loss, sample by sample? A randomisation test (van der Voet, 1994)."""
    observed, as_large = abs(differences.sum()) * (1 - 1e-12), 1
    differing = differences[differences != 0]
    if not len(differing):
        return _outcome(0.0, 1.0)
    for resamples in _blocks(_RESAMPLES, len(differing)):
        signs = rng.integers(2, size=(resamples, len(differing)), dtype=np.int8) * 2 - 1
        as_large += int(np.count_nonzero(np.abs(signs @ differing) >= observed))
    return _outcome(float(differences.mean()), as_large / (_RESAMPLES + 1))


def search_losses(losses: Floats, rng: Generator) -> Floats:
    """Each sample's loss under a winner that was chosen without it (Tsamardinos et al., 2018).

    `losses` is candidates × samples, out of fold. Samples are drawn with replacement; the winner
    on those drawn is scored on those left out.
    """
    candidates, samples = losses.shape
    if candidates == 1:
        return losses[0]
    total, times = np.zeros(samples), np.zeros(samples)
    for resamples in _blocks(_SEARCH_RESAMPLES, max(samples, candidates)):
        draws = rng.integers(samples, size=(resamples, samples))
        drawn = np.array([np.bincount(draw, minlength=samples) for draw in draws])
        winners = np.argmin(drawn @ losses.T, axis=1)
        total += np.sum(losses[winners] * (drawn == 0), axis=0)
        times += np.sum(drawn == 0, axis=0)
    return total / np.maximum(times, 1)
