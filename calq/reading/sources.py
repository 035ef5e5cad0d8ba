"""From what the caller gave to one dataset."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np

from calq.dataset import Column, Dataset
from calq.errors import InputError
from calq.reading import Upload
from calq.reading.options import ReadOptions


def read_sources(sources: Any, axis: Any, options: ReadOptions) -> Dataset:
    source = sources[0]
    if isinstance(source, list) and isinstance(source[0], str | Path | Upload):
        source = source[0]
    if not isinstance(source, str | Path | Upload):
        spectra = np.atleast_2d(np.array(source, dtype=float))
        x = np.arange(1.0, spectra.shape[1] + 1) if axis is None else np.array(axis, dtype=float)
        order = np.argsort(x)
        ids = tuple(str(row + 1) for row in range(len(spectra)))
        return Dataset(spectra.take(order, axis=1), x[order], ids)
    name = Path(source.name if isinstance(source, Upload) else source).name
    try:
        content = source.stream.read() if isinstance(source, Upload) else Path(source).read_bytes()
        header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
        first = next(i for i, cell in enumerate(header) if cell[:1].isdigit())
        x = np.array(header[first:], dtype=float)
        order = np.argsort(x)
        spectra = np.array([row[first:] for row in rows], dtype=float).take(order, axis=1)
    except (ValueError, StopIteration, OSError, IndexError, csv.Error) as fault:
        raise InputError(f"{name} is not a table of spectra ({fault}).") from None
    cells = {header[i]: tuple(row[i] for row in rows) for i in range(first)}
    key = "sample" if "sample" in cells else None
    ids = cells.pop("sample", tuple(str(row + 1) for row in range(len(rows))))
    return Dataset(
        spectra,
        x[order],
        ids,
        {column: Column(values) for column, values in cells.items()},
        tuple(f"{name}, row {row + 2}" for row in range(len(rows))),
        {"layout": "one spectrum in each row", "sample_column": key, "notes": []},
    )
