"""Reference and descriptive columns, written one way however the file spelled them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse
from unicodedata import normalize

import numpy as np

from calq.reading.numerals import Decimal, is_number, numeral, plain_numbers, read_numbers

_NO_CLASS = {"NA", "N/A", "n/a", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", "-"}
_NO_NUMBER = re.compile(
    r"(?i:n[./]?[ad]\.?|-?nan|null|nil|missing|k\.a\.|<na>|#n/a|#nv|#[a-z/0]+[!?])|None|[-–—?.*]+|"
)
_WITH_UNIT = re.compile(r"(.*\d) ?(%|°\w*|pp[mb]|[mµμk]?g/(?:k?g|100 ?g|m?[lL]))")
_CODE = re.compile(r"0\d+|\d{16,}", re.ASCII)
SENTINELS = (-999, -9999, -99999)
HUGE_SENTINEL = -1e20  # Unscrambler writes -9.973E+23 for a missing value, and USGS -1.23E+34.


def is_missing_number(cell: str) -> bool:
    return bool(_NO_NUMBER.fullmatch(cell))


def tidy(
    name: str,
    cells: Sequence[str],
    decimal: Decimal,
    missing: str | None,
    place: Callable[[int], str],
    notes: list[str],
) -> list[str]:
    """Numbers get a decimal point and missing cells become "". Any other cell stays as it is."""
    if missing:
        spellings = {spelling.strip() for spelling in missing.split(",")}
        values = {float(one) for one in spellings if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", one)}
        cells = ["" if cell in spellings else cell for cell in cells]
    else:
        values = set()
    filled = set(cells) - {""}
    numbers = plain_numbers(cells, decimal)
    if numbers is None:
        filled = set(filterfalse(is_missing_number, filled))
        bare = _without_unit(filled)
        numeric = {cell for cell in filled if is_number(bare.get(cell, cell))}
        if 2 * sum(cell in numeric for cell in cells) < sum(cell in filled for cell in cells):
            return _classes(name, cells, notes)
        numbers = read_numbers([bare.get(cell, cell) for cell in cells], decimal, place)
    absent = np.isin(numbers, list(values))
    marked = (np.isin(numbers, SENTINELS) | (numbers < HUGE_SENTINEL)) & ~absent
    if marked.any() and not (numbers[~marked & ~absent] < -100).any():
        notes.append(f'In "{name}", {numbers[marked][0]:g} was read as a missing value.')
        absent |= marked
    return [
        "" if gone or cell not in filled else _spelled(cell, number)
        for cell, number, gone in zip(cells, numbers.tolist(), absent.tolist(), strict=True)
    ]


def _spelled(cell: str, number: float) -> str:
    if math.isfinite(number):
        text = numeral(number)  # Where it is the same, a copy would only take memory.
        return cell if text == cell or _CODE.fullmatch(cell) else text
    # "1.234" among decimal commas is in doubt, and must not pass for a number later.
    return f"{cell}?" if is_number(cell) and "." in cell else cell


def _without_unit(cells: set[str]) -> dict[str, str]:
    """Each cell's number, if all of them carry the same unit. Zero needs none."""
    found = [_WITH_UNIT.fullmatch(cell) for cell in cells if cell.strip("0.,")]
    if len({match and match[2] for match in found}) != 1:
        return {}
    return {match[0]: match[1] for match in found if match}


def _classes(name: str, cells: Sequence[str], notes: list[str]) -> list[str]:
    if not all(map(str.isascii, cells)):
        cells = [normalize("NFC", cell).replace("\xa0", " ") for cell in cells]
    counts = Counter(cells)
    absent = _NO_CLASS | {""}
    if "+" in counts:
        absent -= {"-"}
    if all(re.fullmatch("[A-Z]{2}", cell) for cell in counts.keys() - absent):
        absent -= {"NA"}  # One code among others, such as North America.
    usual: dict[str, str] = {}
    meant = dict.fromkeys(absent, "")
    for cell, _ in counts.most_common():
        if cell not in absent:
            # In short codes, such as the genotypes Aa and aa, letter case carries meaning.
            word = len(cell) > 4 or (len(cell) == 4 and (cell[1:].islower() or cell.isupper()))
            key = normalize("NFKC", cell)
            key = key.casefold().removesuffix(".") if word else key
            meant[cell] = usual.setdefault(key, cell)
    if respelled := next((cell for cell in counts if meant[cell] not in (cell, "")), None):
        notes.append(
            f'In "{name}", spellings that differ only in form were read as one class, '
            f'such as "{respelled}" and "{meant[respelled]}".'
        )
    return [meant[cell] for cell in cells]
