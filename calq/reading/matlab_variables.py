"""The matrices and lists of names in a MATLAB file, Eigenvector DataSet objects included."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np

from calq.errors import InputError
from calq.reading import limits

Variable = dict[str, Any]
_DEEPEST, _MOST_VARIABLES = 4, 10_000


def extract(name: str, content: bytes) -> dict[str, Variable]:
    """Each has `texts`, or `numbers` and what a DataSet knows of them. Runs in the sandbox."""
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError(f"{name} is in MATLAB's HDF5 format. Save it again with save -v7.")
    variables: dict[str, Variable] = {}
    values = 0
    for title, stored in loadmat(BytesIO(content)).items():
        for path, variable in _flatten(title, stored, 0) if not title.startswith("__") else []:
            variables[path] = variable
            values += variable["numbers"].size if "numbers" in variable else 0
            limits.within(len(variables), _MOST_VARIABLES, "variables", name)
            limits.within(values, limits.VALUES, "values", name)
    return variables


def _flatten(path: str, stored: Any, depth: int) -> Iterator[tuple[str, Variable]]:
    if not isinstance(stored, np.ndarray) or not stored.size or depth > _DEEPEST:
        return
    fields = stored.dtype.names or ()
    if {"data", "axisscale", "label"} <= set(fields) and stored.size == 1:
        if _is_matrix(stored.flat[0]["data"]):
            yield path, _dataset(stored.flat[0])
    elif fields and stored.size == 1:
        for field in fields:
            yield from _flatten(f"{path}.{field}", stored.flat[0][field], depth + 1)
    elif _is_matrix(stored):
        yield path, {"numbers": stored.astype(np.float64)}
    elif texts := _texts(stored):
        yield path, {"texts": texts}


def _dataset(stored: Any) -> Variable:
    """Its fields are cell arrays of mode × (values, name) × set."""

    def sets(field: str, mode: int) -> list[tuple[Any, str]]:
        cells = stored[field] if field in stored.dtype.names else np.empty(0)
        if cells.dtype != object or cells.ndim < 2 or len(cells) <= mode:
            return []
        pairs = np.atleast_3d(cells)[mode].T
        return [(pair[0], "".join(_texts(pair[1])) if len(pair) > 1 else "") for pair in pairs]

    numbers = stored["data"].astype(np.float64)
    rows, points = numbers.shape
    axes = [axis.ravel() for axis, _ in sets("axisscale", 1) if np.size(axis) == points]
    row_labels = [(name, _texts(texts)) for texts, name in sets("label", 0)]
    column_labels = [_texts(texts) for texts, _ in sets("label", 1)]
    classes = [
        (name or "class", [f"{code:g}" for code in codes.ravel().tolist()])
        for codes, name in sets("class", 0)
        if _is_matrix(codes) and codes.size == rows
    ]
    included = [np.size(kept) for mode in (0, 1) for kept, _ in sets("include", mode)[:1]]
    return {
        "numbers": numbers,
        "dataset": True,
        "axis": axes[0].astype(np.float64) if axes else None,
        "labels": [(name, texts) for name, texts in row_labels if len(texts) == rows],
        "classes": classes,
        "names": next((texts for texts in column_labels if len(texts) == points), None),
        "excludes": included not in ([], [rows, points]),
    }


def _is_matrix(stored: Any) -> bool:
    return isinstance(stored, np.ndarray) and stored.dtype.kind in "fiub" and stored.ndim == 2


def _texts(stored: Any) -> list[str]:
    """A char matrix, or a cell array of strings and single numbers."""
    if not isinstance(stored, np.ndarray) or stored.dtype.kind not in "UO":
        return []
    if stored.dtype.kind == "U":
        return [str(text).strip() for text in stored.ravel()]
    cells = [np.asarray(cell) for cell in stored.ravel()]
    if stored.size not in stored.shape or any(
        cell.size > 1 or cell.dtype.kind in "OV" for cell in cells
    ):
        return []
    return [str(cell.item()).strip() if cell.size else "" for cell in cells]
