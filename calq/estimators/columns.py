"""The spectral axis that a table's column names give."""

from typing import Any

import numpy as np
import pandas as pd

from calq.arrays import Floats, Ints
from calq.axis import Axis


def with_text_names(table: Any) -> Any:
    """scikit-learn checks and passes on only the names that are text, and wavelengths must last."""
    if not isinstance(table, pd.DataFrame) or table.columns.equals(pd.RangeIndex(table.shape[1])):
        return table
    if table.columns.inferred_type not in {"integer", "floating", "mixed-integer-float"}:
        return table
    return table.set_axis([f"{name:.15g}" for name in table.columns.tolist()], axis="columns")


def axis_of(names: np.ndarray | None, points: int) -> tuple[Axis, Ints | None]:
    """The ascending axis, and the order that sorts the columns along it unless they are sorted."""
    values: Floats = np.arange(points, dtype=np.float64)
    if names is not None:
        numbers = pd.to_numeric(names, errors="coerce").astype(np.float64)
        if np.isfinite(numbers).all() and len(np.unique(numbers)) == points:
            values = numbers
    if (np.diff(values) > 0).all():
        return Axis.whole(values), None
    order = np.argsort(values)
    return Axis.whole(values[order]), order
