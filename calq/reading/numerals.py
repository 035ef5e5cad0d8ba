"""Numbers as people write them: with either decimal mark, and with or without grouped thousands."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from calq.arrays import Floats
from calq.errors import InputError

_PLAIN = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_PLAIN_LETTERS = re.compile(r"[0-9.eE+-]*")
_FIXED = re.compile(r"-?[0-9]+(?:\.[0-9]*)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*(?:\.\d*)?", re.ASCII)
_SWAP_MARKS = str.maketrans(".,", ",.")
_TO_ASCII = str.maketrans("０１２３４５６７８９．，＋－−–’\xa0\u202f\u2009", "0123456789.,+---'   ")


@dataclass(frozen=True)
class Decimal:
    """A file's decimal mark, and whether the user stated it."""

    mark: str = "."
    stated: bool = False

    @classmethod
    def of(cls, cells: Iterable[str], option: str | None, usual: str = ".") -> "Decimal":
        if option:
            return cls("," if option == "comma" else ".", stated=True)
        cells = list(cells)
        if not any("," in cell for cell in cells):
            return cls()
        votes = Counter(_shown_mark(*readings(cell)) for cell in cells)
        if votes["."] != votes[","]:
            return cls("." if votes["."] > votes[","] else ",")
        return cls(usual if any(usual in cell and is_number(cell) for cell in cells) else ".")


def readings(cell: str) -> tuple[float, float]:
    """The cell's value if the mark is a point, and if it is a comma. NaN where it has none."""
    if not cell.isascii():
        cell = cell.translate(_TO_ASCII)
    return _with_point(cell), _with_point(cell.translate(_SWAP_MARKS))


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or not all(map(math.isnan, readings(cell)))


def rough_number(cell: str, decimal: Decimal) -> float:
    """The likeliest value: enough to find a table's layout."""
    if decimal.mark == "." and len(cell) < 30 and _FIXED.fullmatch(cell):
        return float(cell)
    point, comma = readings(cell)
    first, second = (point, comma) if decimal.mark == "." else (comma, point)
    return second if math.isnan(first) else first


def rough_numbers(cells: Sequence[str], decimal: Decimal) -> Floats:
    plain = plain_numbers(cells, decimal)
    return np.array([rough_number(cell, decimal) for cell in cells]) if plain is None else plain


def plain_numbers(cells: Sequence[str], decimal: Decimal) -> Floats | None:
    """A short cut for cells that are all empty or numbers with a decimal point."""
    if decimal.mark != "." or not _PLAIN_LETTERS.fullmatch("".join(cells)):
        return None
    try:
        return np.array([cell or "nan" for cell in cells], dtype=np.float64)
    except ValueError:
        return None


def read_numbers(cells: Sequence[str], decimal: Decimal, place: Callable[[int], str]) -> Floats:
    """The values of cells that belong together, with NaN for any that is not a number.

    "1,234" has two readings. Its neighbours settle which is meant, or else the file's mark does.
    """
    if (plain := plain_numbers(cells, decimal)) is not None:
        return plain
    both = np.array([readings(cell) for cell in cells]).reshape(-1, 2)
    point, comma = both[:, 0], both[:, 1]
    values: Floats = np.where(np.isnan(point), comma, point)
    doubtful = np.abs(point - comma) > 0
    if not doubtful.any():
        return values
    shown = {_shown_mark(*pair) for pair in both.tolist()} - {None}
    marks = shown if shown and not decimal.stated else {decimal.mark}
    reaches_hundreds = bool((np.abs(values[~doubtful]) >= 100).any())
    for index in np.flatnonzero(doubtful).tolist():
        fraction, thousands = sorted(both[index], key=abs)
        written = "." if fraction == point[index] else ","
        if written in marks:
            values[index] = fraction
        elif decimal.stated or (reaches_hundreds and (shown or written == ",")):
            values[index] = thousands
        elif shown:
            values[index] = np.nan
        else:
            raise InputError(
                f'{place(index)}: "{cells[index]}" could be {fraction:g} or {thousands:g}. '
                'Set the option "decimal" to point or comma.',
                "decimal",
            )
    return values


def numeral(value: float) -> str:
    """The shortest text that reads back as this value."""
    return repr(value + 0.0).removesuffix(".0")


def _with_point(cell: str) -> float:
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    elif not _PLAIN.fullmatch(cell):
        return math.nan
    return value if math.isfinite(value := float(cell)) else math.nan


def _shown_mark(point: float, comma: float) -> str | None:
    if math.isnan(point) == math.isnan(comma):
        return None
    return "," if math.isnan(point) else "."
