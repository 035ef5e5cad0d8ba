"""From the columns beside the spectra to sample ids and reference columns."""

import re
from collections.abc import Sequence

from calq.dataset import name_key
from calq.errors import InputError, choices
from calq.reading import limits
from calq.reading.columns import tidy
from calq.reading.numerals import Decimal, is_number
from calq.reading.options import ReadOptions
from calq.reading.parts import Records
from calq.reading.vocabulary import id_rank, names_label

Named = tuple[str, list[str]]
_SEARCHED = 40  # The columns among which ids are looked for.
_INDEX_NAME = re.compile(
    r"|Unnamed: ?0(\.\d+)?|X|X\.?1|0|\.\.\.1|index|level_0|#|row", re.IGNORECASE
)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|\d{1,2}:\d\d.*")
_WHOLE = re.compile(r"[0-9]+([.,]0+)?")


def make_records(
    name: str,
    places: list[str],
    columns: Sequence[Named],
    decimal: Decimal,
    options: ReadOptions,
) -> Records:
    """`columns` have the name "" where the file gives none."""
    records = Records(name, places)
    named = [(" ".join(title.split()), cells) for title, cells in columns if title or any(cells)]
    limits.within(len(named), limits.REFERENCE_COLUMNS, "columns beside its spectra", name)
    while named and _INDEX_NAME.fullmatch(named[0][0]) and not _wanted(named[0][0], options):
        cells = named[0][1]
        has_other_ids = any(id_rank(title) is not None for title, _ in named[1:_SEARCHED])
        numbered = all(cell.isascii() and cell.isdigit() for cell in cells)
        if not (_counts(cells) or (numbered and has_other_ids and _distinct(cells))):
            break
        if len(named) == 1 and named[0][0].casefold() == "x":
            break
        records.index = named.pop(0)[1]

    chosen = _stated_ids(named, options.ids) if options.ids else _guess_ids(named, records.notes)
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
    return None if name_key(wanted) == "none" else _guess_ids(named, [])


def _guess_ids(named: list[Named], notes: list[str]) -> int | None:
    ranked = sorted(
        (rank, position)
        for position, (title, cells) in enumerate(named)
        if (rank := id_rank(title)) is not None and any(cells)
    )
    for rank, position in ranked[:_SEARCHED]:
        title, cells = named[position]
        kinds = len(set(cells))
        # "Sample" or "Name" over a few words that each fill many rows is a label.
        few = 1 < kinds < 10 and len(cells) > (10 if rank < 3 else 3) * kinds
        worded = not all(re.search(r"\d", cell) for cell in set(cells))
        if rank in (0, 2) or not (few and worded) or _fixes_a_reference(cells, named):
            return position
        notes.append(
            f'"{title}" has only {kinds} values, so it was read as a class. '
            f'If it holds sample ids, set the option "ids" to {title}.'
        )
    for position, (title, cells) in enumerate(named[:_SEARCHED]):
        if id_rank(title) is None and _looks_like_ids(title, cells, position, named):
            return position
    return None


def _looks_like_ids(title: str, cells: list[str], position: int, named: list[Named]) -> bool:
    if not all(cells) or names_label(title) or all(map(_DATE.fullmatch, cells)):
        return False
    kinds = set(cells)
    unnamed = position == 0 and bool(_INDEX_NAME.fullmatch(title))
    called_id = bool(re.search(r"(?:[\W_]|^)(?i:id|no|nr)\.?$|[a-z]I[Dd]$|^(?i:id)[\W_]", title))
    if 2 * sum(map(is_number, kinds)) >= len(kinds) and not called_id:
        padded = any(re.fullmatch(r"0[0-9]+", cell) for cell in kinds)
        whole = all(map(_WHOLE.fullmatch, kinds)) and (padded or (unnamed and title != "x"))
        if not whole:
            return False
    if _distinct(cells):
        return position == 0 or called_id or len(cells) >= 8
    if position > 0 and not called_id:
        return False
    numbered = all(re.search(r"\d", cell) for cell in kinds)
    small_groups = len(cells) <= 12 * len(kinds) and len(kinds) >= 8
    if unnamed or called_id:
        return small_groups or (numbered and len(cells) <= 4 * len(kinds))
    return small_groups and (numbered or _fixes_a_reference(cells, named))


def _fixes_a_reference(cells: list[str], named: list[Named]) -> bool:
    """Replicates of a sample share its measured reference values; members of a class do not."""
    kinds = len(set(cells))
    return any(
        2 * len(values := set(other)) > kinds
        and len(values) > 1
        and len(set(zip(cells, other, strict=True))) == kinds
        and any(is_number(value) and not _WHOLE.fullmatch(value) for value in values)
        for _, other in named[:_SEARCHED]
        if other is not cells
    )


def _tidy_ids(cells: list[str], title: str, places: list[str]) -> list[str]:
    for place, cell in zip(places, cells, strict=True):
        if not cell:
            raise InputError(
                f'{place} has no sample id in "{title}". Fill it in, or set the option "ids" '
                "to another column or to none.",
                "ids",
            )
    if all(map(_WHOLE.fullmatch, cells)):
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
    return any(
        all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1)
    )


def _distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)
