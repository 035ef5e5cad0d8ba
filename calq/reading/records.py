"""From the columns beside the spectra to sample ids and reference columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

from calq.dataset import name_key
from calq.errors import InputError, choices
from calq.reading import limits
from calq.reading.columns import tidy
from calq.reading.numerals import Decimal
from calq.reading.options import ReadOptions
from calq.reading.parts import Records
from calq.reading.sample_ids import INDEX_NAME, SEARCHED, WHOLE, Named, distinct, guess_ids
from calq.reading.vocabulary import id_rank

_NO_NAME = re.compile(r"(Unnamed: ?\d+|\.\.\.\d+)?")


def make_records(
    name: str,
    places: list[str],
    columns: Sequence[Named],
    decimal: Decimal,
    options: ReadOptions,
) -> Records:
    """`columns` have the name "" where the file gives none."""
    records = Records(name, places)
    named = [
        (" ".join(title.split()), cells)
        for title, cells in columns
        if any(cells) or not _NO_NAME.fullmatch(title)
    ]
    limits.within(len(named), limits.REFERENCE_COLUMNS, "columns beside its spectra", name)
    while named and INDEX_NAME.fullmatch(named[0][0]) and not _wanted(named[0][0], options):
        cells = named[0][1]
        has_other_ids = any(id_rank(title) is not None for title, _ in named[1:SEARCHED])
        numbered = all(cell.isascii() and cell.isdigit() for cell in cells)
        if not (_counts(cells) or (numbered and has_other_ids and distinct(cells))):
            break
        if len(named) == 1 and named[0][0].casefold() == "x":
            break
        records.index = named.pop(0)[1]

    chosen = _stated_ids(named, options.ids) if options.ids else guess_ids(named, records.notes)
    for position, (title, cells) in enumerate(named):
        if position == chosen:
            records.id_column = title or "first column"
            records.ids = _tidy_ids(cells, title, places)
            continue
        title = _unused(title or f"column {position + 1}", position, records)

        def place(row: int, title: str = title) -> str:
            return f'{places[row]}, "{title}"'

        records.columns[title] = tidy(title, cells, decimal, options.missing, place, records.notes)
    return records


def no_id_column(wanted: str, names: Sequence[str]) -> InputError:
    return InputError(
        f'There is no column "{wanted}" for the option "ids". {choices(wanted, [*names, "none"])}',
        "ids",
    )


def _wanted(title: str, options: ReadOptions) -> bool:
    return bool(options.ids) and name_key(title) == name_key(options.ids or "")


def _stated_ids(named: list[Named], wanted: str) -> int | None:
    for position, (title, _) in enumerate(named):
        if name_key(title or f"column {position + 1}") == name_key(wanted):
            return position
    # The column may be in another of the files, so its absence is judged when all are read.
    return None if name_key(wanted) == "none" else guess_ids(named, [])


def _tidy_ids(cells: list[str], title: str, places: list[str]) -> list[str]:
    for place, cell in zip(places, cells, strict=True):
        if not cell:
            raise InputError(
                f'{place} has no sample id in "{title}". Fill it in, or set the option "ids" '
                "to another column or to none.",
                "ids",
            )
    if all(map(WHOLE.fullmatch, cells)):
        whole = [re.split("[.,]", cell)[0] for cell in cells]  # pandas writes 12 as 12.0.
        if len(set(whole)) == len(set(cells)) and not any(
            cell.endswith("000") and not cell.isdigit() for cell in cells
        ):
            return whole
    # ="007" is how an export keeps Excel from dropping the zeros.
    return [cell[2:-1] if re.fullmatch('=".+"', cell) else cell for cell in cells]


def _unused(title: str, position: int, records: Records) -> str:
    name = title
    while name in records.columns:
        name = f"{name} (column {position + 1})"
    if name != title:
        records.notes.append(f'{records.name} has "{title}" again, which was named "{name}".')
    return name


def _counts(cells: list[str]) -> bool:
    """Row numbers. Those of pandas start at 0, and again wherever tables were put together."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 9 else -2 for cell in cells]
    if list(map(str, numbers)) != cells or 0 in numbers[1:10]:
        return False
    start = numbers[0] if numbers else 0
    return start in (0, 1) and all(
        number == before + 1 or number == start == 0 for before, number in pairwise(numbers)
    )
