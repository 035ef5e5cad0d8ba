"""The figures of merit of a set of predictions. A figure that the data cannot give is None."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats, Ints
from calq.models.model import NO_CLASS


def ratio(top: float | Floats, bottom: float | Floats) -> float | None:
    return float(top / bottom) if bottom > 0 else None


def rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


@dataclass(frozen=True)
class RegressionFigures:
    """With e = predicted − reference."""

    rmse: float
    bias: float
    """mean(e)"""
    sep: float | None
    """The standard deviation of e."""
    slope: float | None
    """Of reference on predicted."""
    r2: float | None
    r: float | None
    rpd: float | None
    """The reference's standard deviation over the RMSE."""

    @classmethod
    def of(cls, predicted: Floats, reference: Floats) -> "RegressionFigures":
        errors = predicted - reference
        several = len(errors) > 1
        x, y = _centred(predicted), _centred(reference)
        unexplained = ratio(errors @ errors, y @ y)
        return cls(
            rmse=rmse(errors),
            bias=float(errors.mean()),
            sep=float(errors.std(ddof=1)) if several else None,
            slope=ratio(x @ y, x @ x),
            r2=None if unexplained is None else 1 - unexplained,
            r=ratio(x @ y, np.sqrt(x @ x) * np.sqrt(y @ y)),
            rpd=ratio(reference.std(ddof=1), rmse(errors)) if several else None,
        )


def _centred(values: Floats) -> Floats:
    """Exactly zero for equal values, whose mean can be off by a rounding."""
    return values - values.mean() if np.ptp(values) else np.zeros_like(values)


def rpd_band(rpd: float) -> str:
    """The bands of Wu et al. (2016)."""
    if rpd < 1.5:
        return "very bad"
    return "poor" if rpd <= 2 else "good" if rpd <= 2.5 else "excellent"


def expected_classes(reference: Floats, trained: int) -> Floats:
    """The right answer for a class that the model was not trained on is none of its classes."""
    return np.where(reference < trained, reference, NO_CLASS)


def confusion_counts(
    predicted: Floats, reference: Floats | Ints, classes: int, trained: int
) -> Floats:
    """True classes × predicted ones, with a last column for rows that no class accepted."""
    counts = np.zeros((classes, trained + 1))
    np.add.at(counts, (reference.astype(int), predicted.astype(int)), 1)
    return counts


@dataclass(frozen=True)
class ClassFigures:
    error: float
    balanced_error: float
    """The mean of the classes' error rates."""
    sensitivity: dict[str, float | None]
    """For each class, the share of its rows that were given to it."""
    specificity: dict[str, float | None]
    """For each class, the share of the other rows that were not given to it."""
    confusion: dict[str, list]
    """`counts` has a row for each of `classes` and a column for each of `predicted`."""

    @classmethod
    def of(cls, counts: Floats, names: Sequence[str]) -> "ClassFigures":
        """From `confusion_counts`; the classes that were trained on come first in `names`."""
        trained = counts.shape[1] - 1
        sizes, given = counts.sum(axis=1), counts.sum(axis=0)
        right = np.array([row[min(code, trained)] for code, row in enumerate(counts)])
        others = counts.sum() - sizes
        known = list(enumerate(names[:trained]))
        columns: list[str | None] = [*names[:trained], *([None] if given[-1] else [])]
        return cls(
            error=float(1 - right.sum() / counts.sum()),
            balanced_error=float(1 - np.mean(right[sizes > 0] / sizes[sizes > 0])),
            sensitivity={name: ratio(right[k], sizes[k]) for k, name in known},
            specificity={n: ratio(others[k] - given[k] + right[k], others[k]) for k, n in known},
            confusion={
                "classes": list(names),
                "predicted": columns,
                "counts": counts[:, : len(columns)].astype(int).tolist(),
            },
        )
