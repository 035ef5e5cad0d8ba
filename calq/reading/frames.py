"""Parquet files and pandas data frames, as grids whose first row holds the names."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from calq.errors import InputError
from calq.reading import limits


def extract(name: str, content: bytes) -> dict[str, Any]:
    """A Parquet file's grid. Runs in the sandbox."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
    rows, width = parquet.metadata.num_rows, parquet.metadata.num_columns
    _check_size(rows, width, name)
    table = parquet.read(use_threads=False)
    described = table.schema.pandas_metadata or {}
    index = [title for title in described.get("index_columns", []) if isinstance(title, str)]

    columns = []
    for title, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            raise InputError(
                f'{name}, column "{title}" holds lists. Give each wavelength a column of its own.'
            )
        plain = pa.types.is_floating(column.type) and not column.null_count
        cells = _floats(column.combine_chunks()) if plain else column.to_pylist()
        columns.append(
            (title not in index, "" if title.startswith("__index_level_") else title, cells)
        )
    columns.sort(key=lambda column: column[0])
    return _grid([(title, cells) for _, title, cells in columns], table.num_rows)


def _floats(column: Any) -> np.ndarray:
    # `to_numpy` would import pandas, which takes longer than reading most files.
    code = f"f{column.type.bit_width // 8}"
    return np.frombuffer(column.buffers()[1], code)[column.offset :][: len(column)]


def frame_grid(frame: Any, name: str) -> dict[str, Any]:
    import pandas as pd

    _check_size(len(frame), len(frame.columns), name)
    columns = []
    if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name:
        for level, title in enumerate(frame.index.names):
            columns.append((title or "", frame.index.get_level_values(level)))
    for title, column in frame.items():
        named = [part for part in title if part != ""] if isinstance(title, tuple) else [title]
        columns.append((named[-1] if named else "", column))

    def cells(column: Any) -> Any:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
            return column.to_numpy()
        return [None if gone else cell for cell, gone in zip(column, column.isna(), strict=True)]

    return _grid([(title, cells(column)) for title, column in columns], len(frame))


def _check_size(rows: int, width: int, name: str) -> None:
    limits.within(rows, limits.ROWS, "rows", name)
    limits.within(width, limits.COLUMNS, "columns", name)
    limits.within(rows * width, limits.VALUES, "values", name)


def _grid(columns: list[tuple[object, Iterable[Any]]], rows: int) -> dict[str, Any]:
    numbers = np.full((rows + 1, len(columns)), np.nan)
    texts = []
    for column, (title, cells) in enumerate(columns):
        texts.append((0, column, str(title)))
        if isinstance(cells, np.ndarray):
            numbers[1:, column] = cells
            continue
        for row, cell in enumerate(cells, 1):
            # A float cannot hold every digit of a long id.
            if isinstance(cell, float) or (type(cell) is int and abs(cell) < 10**15):
                numbers[row, column] = cell
            elif cell is not None:
                texts.append((row, column, str(cell)))
    return {"numbers": numbers, "texts": texts}
