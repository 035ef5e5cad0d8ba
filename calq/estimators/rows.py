"""What comes with the rows of X: their targets, groups and levels."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from calq.arrays import Floats, Ints
from calq.dataset import group_rows
from calq.errors import InputError

_MOST_CLASS_CODES = 10


def means_classes(y: Any, kind: str | None) -> bool:
    if kind not in (None, "calibration", "classification"):
        raise InputError(f'kind is "calibration" or "classification", not {kind!r}.', "kind")
    if kind or y is None:
        return kind == "classification"
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return True
    values = np.asarray(y).ravel()
    inferred = pd.api.types.infer_dtype(values)
    if inferred == "string":
        # One "n.a." makes pandas read a whole column of measurements as text.
        numbers = pd.to_numeric(values, errors="coerce")
        return pd.isna(numbers).mean() >= 0.5 or not _are_measurements(numbers[pd.notna(numbers)])
    if inferred == "integer":
        codes = np.unique(values[pd.notna(values)])
        consecutive = codes[0] in (0, 1) and (np.diff(codes) == 1).all()
        return len(codes) <= _MOST_CLASS_CODES and consecutive
    return inferred == "boolean"


def refuse_unusable(y: ArrayLike, classes: bool) -> None:
    """The faults of y for which scikit-learn's own checks name neither the row nor a remedy."""
    given = np.asarray(y, dtype=object)
    if given.ndim == 2 and given.shape[1] > 1:
        raise InputError(
            f"y has {given.shape[1]} columns, and calq takes one target at a time. Fit each on "
            "its own, as scikit-learn's MultiOutputRegressor does."
        )
    cells = given.ravel()
    if (missing := pd.isna(cells)).any():
        raise InputError(f"y is NaN or missing in row {missing.argmax() + 1}. Leave that row out.")
    if not classes and (wrong := pd.isna(pd.to_numeric(cells, errors="coerce"))).any():
        raise InputError(
            f'y, row {wrong.argmax() + 1}: "{cells[wrong.argmax()]}" is not a number. Correct it, '
            "or use a classifier such as PLSDA if y holds classes."
        )


def grouped(spectra: Floats, groups: ArrayLike | None) -> Ints:
    return group_rows(spectra, None if groups is None else coded(groups, "groups", len(spectra)))


def coded(labels: ArrayLike, name: str, rows: int) -> Ints:
    """Equal labels get equal numbers, in the order of their text, as in a job."""
    given = np.asarray(labels, dtype=object)
    if given.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} needs a label for each of {rows} rows, not shape {given.shape}.")
    if (missing := pd.isna(given)).any():
        raise InputError(f"{name} has no label for row {missing.argmax() + 1}. Give each row one.")
    return np.unique([str(each) for each in given.ravel()], return_inverse=True)[1]


def _are_measurements(numbers: np.ndarray) -> bool:
    return bool((numbers % 1).any()) or len(np.unique(numbers)) > _MOST_CLASS_CODES
