"""The cells that hold spectra, parsed many rows at a time."""

import sys
from collections.abc import Sequence
from itertools import compress

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError
from calq.reading import limits
from calq.reading.numerals import read_numbers
from calq.reading.parts import quoted
from calq.reading.sheet import JOINT, Cut, Sheet


def parse_spectra(
    batch: list[Cut], sheet: Sheet, span: range, names: Sequence[str], large: bool
) -> Floats:
    """NaN marks a missing value. In a `large` table it pays to import Arrow's faster parser."""
    numbers = np.full((len(batch), len(span)), np.nan)
    written = [isinstance(cut.inside, str) for cut in batch]
    for row, cut in enumerate(batch):
        if not written[row]:
            numbers[row] = cut.inside
    lines = [str(cut.inside) for cut in compress(batch, written)]
    if lines and (parsed := _in_bulk(lines, sheet.decimal.mark, len(span), large)) is not None:
        numbers[written] = parsed
    for row in np.flatnonzero(~np.isfinite(numbers).all(axis=1)).tolist():
        numbers[row] = _cell_by_cell(batch[row], sheet, span, names)
    return numbers


def _in_bulk(lines: list[str], mark: str, points: int, large: bool) -> Floats | None:
    """None if some cell is not a plain number."""
    text = JOINT.join(lines)
    if mark == ",":
        if "." in text:
            return None
        text = text.replace(",", ".")
    if not text[:100].strip(f"{JOINT} "):
        return None
    try:
        if large or "pyarrow.compute" in sys.modules:
            parsed = _with_arrow(text)
        else:
            parsed = np.loadtxt([text], delimiter=JOINT, comments=None)
        return parsed.reshape(len(lines), points)
    except ValueError:
        return None


def _with_arrow(text: str) -> Floats:
    import pyarrow as pa
    import pyarrow.compute as pc

    # The cells stay where they are in the text, and each joint between them is a null.
    data = text.encode()
    joints = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(JOINT))
    offsets = np.empty(2 * len(joints) + 2, np.int32)
    offsets[0], offsets[1:-1:2], offsets[2::2], offsets[-1] = 0, joints, joints + 1, len(data)
    valid = bytes([0b01010101]) * (len(offsets) // 8 + 1)
    buffers = list(map(pa.py_buffer, (valid, offsets, data)))
    cells = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    pool = pa.system_memory_pool()  # Arrow's own would keep what it once took.
    cells = pc.ascii_trim_whitespace(cells, memory_pool=pool) if " " in text else cells
    numbers = pc.cast(cells, pa.float64(), memory_pool=pool)
    return np.frombuffer(numbers.buffers()[1], count=len(cells))[::2]


def _cell_by_cell(cut: Cut, sheet: Sheet, span: range, names: Sequence[str]) -> Floats:
    cells = [cell.strip() for cell in str(cut.inside).split(JOINT)]
    if len(cells) != len(span):
        raise limits.damaged(sheet.place(cut.number), "it holds a control character")

    def place(index: int) -> str:
        column = span[index]
        return sheet.place(cut.number, (names[column] if column < len(names) else "") or column)

    numbers = np.full(len(cells), np.nan)
    filled = [index for index, cell in enumerate(cells) if cell]
    texts = [cells[index] for index in filled]
    numbers[filled] = read_numbers(texts, sheet.decimal, lambda index: place(filled[index]))
    for index in np.flatnonzero(~np.isfinite(numbers)).tolist():
        if cells[index].casefold() not in ("", "na", "nan", "#n/a"):
            raise InputError(
                f"{place(index)}: {quoted(cells[index])} is not a number. "
                "Fix the cell or remove the row."
            )
    return numbers
