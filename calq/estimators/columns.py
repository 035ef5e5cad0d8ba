"""The spectral axis that a table's column names give."""

from typing import Any

import numpy as np
import pandas as pd

from calq.arrays import Floats, Ints
from calq.axis import Axis
from calq.errors import InputError, listing


def has_number_names(table: Any) -> bool:
    """Whether the names are numbers, other than those that pandas gives to an array's columns."""
    if not isinstance(table, pd.DataFrame) or table.columns.equals(pd.RangeIndex(table.shape[1])):
        return False
    return table.columns.inferred_type in {"integer", "floating", "mixed-integer-float"}


def with_text_names(table: Any, fitted: np.ndarray | None = None) -> Any:
    """scikit-learn checks and passes on only the names that are text, and wavelengths must last.

    A table on the `fitted` axis takes its spelling: a CSV file turns 1100 into "1100.0".
    """
    if fitted is not None and isinstance(table, pd.DataFrame) and table.shape[1] == len(fitted):
        if np.array_equal(table.columns, fitted):
            return table
        if np.allclose(_numbers(table.columns), _numbers(fitted), rtol=1e-7, atol=0):
            return table.set_axis(fitted, axis="columns")
    if not has_number_names(table):
        return table
    return table.set_axis([f"{name:.15g}" for name in table.columns.tolist()], axis="columns")


def refuse_strays(table: Any) -> None:
    """An id or a reference left among the wavelengths would be treated as one of them."""
    if isinstance(table, pd.DataFrame):
        strays = table.columns[np.isnan(_numbers(table.columns))]
        if 0 < 2 * len(strays) < table.shape[1]:
            raise InputError(
                f"X's column names are points of an axis, except: {listing(strays)}. "
                "Drop those columns, or pass X.to_numpy() if they are meant as variables."
            )


def axis_of(names: np.ndarray | None, points: int) -> tuple[Axis, Ints | None]:
    """The ascending axis, and the order that sorts the columns along it unless they are sorted."""
    values: Floats = np.arange(points, dtype=np.float64)
    if names is not None:
        numbers = _numbers(names)
        if np.isfinite(numbers).all() and len(np.unique(numbers)) == points:
            values = numbers
    if (np.diff(values) > 0).all():
        return Axis.whole(values), None
    order = np.argsort(values)
    return Axis.whole(values[order]), order


def _numbers(names: Any) -> Floats:
    return pd.to_numeric(np.asarray(names), errors="coerce").astype(np.float64)
