"""What was understood of a user's files, as JSON."""

from collections import Counter
from typing import Any

import numpy as np

from calq.dataset import Column, Dataset

_MOST_CLASSES = 100


def summarise(dataset: Dataset) -> dict[str, Any]:
    """`samples` counts the distinct ids, and `replicates` is the most rows that share one."""
    rows_of = Counter(dataset.samples)
    return {
        "rows": dataset.rows,
        "points": dataset.points,
        "axis": dataset.axis.tolist(),
        "unit": dataset.understood.get("unit"),
        "first_spectrum": dataset.spectra[0].tolist(),
        "samples": len(rows_of),
        "sample_column": dataset.understood.get("sample_column"),
        "replicates": max(rows_of.values()),
        "layout": dataset.understood.get("layout", "one spectrum in each row"),
        "notes": list(dataset.understood.get("notes", [])),
        "columns": [_describe(name, column) for name, column in dataset.columns.items()],
    }


def _describe(name: str, column: Column) -> dict[str, Any]:
    if not column.numeric:
        classes = sorted(set(column.labels) - {""})
        return {
            "name": name,
            "kind": "class",
            "missing": column.missing,
            "classes": classes[:_MOST_CLASSES],
            "class_count": len(classes),
        }
    known = column.numbers[np.isfinite(column.numbers)]
    return {
        "name": name,
        "kind": "numeric",
        "missing": column.missing,
        "min": float(known.min()) if known.size else None,
        "max": float(known.max()) if known.size else None,
    }
