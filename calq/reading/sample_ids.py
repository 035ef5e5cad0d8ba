"""Which column holds the sample ids."""

import re

from calq.errors import InputError
from calq.reading.numerals import is_number
from calq.reading.vocabulary import id_rank, names_label

Named = tuple[str, list[str]]
SEARCHED = 40  # The columns among which ids are looked for.
INDEX_NAME = re.compile(r"|Unnamed: ?0(\.\d+)?|X|X\.?1|0|\.\.\.1|index|level_0|#|row", re.I)
WHOLE = re.compile(r"[0-9]+([.,]0+)?")
_DATE = re.compile(
    r"\d{1,4}[-/.](\d{1,2}|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[-/.]\d{1,4}([ T].*)?"
    r"|\d{1,2}:\d\d.*",
    re.I,
)
_QUANTITY = re.compile(r"[/(\[]|\b(n|ref)$", re.I)  # "Sample (g)" and "Sample N" may be measured.
_AMOUNT = re.compile(r"[<>≤≥] ?[\d.,]+ ?%?|-?[\d.,]+ ?(%|°\w*|pp[mb]|[mµμk]?g/\w+)")
_ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+[1-9]\d")
_SCAN = re.compile("scan|spectr|measurement", re.I)


def guess_ids(named: list[Named], notes: list[str]) -> int | None:
    ranked = sorted(
        (rank, position)
        for position, (title, cells) in enumerate(named)
        if (rank := id_rank(title)) is not None and any(cells)
    )
    for rank, position in ranked[:SEARCHED]:
        title, cells = named[position]
        if rank < 3 and (cut := next(filter(_ROUNDED.fullmatch, cells), None)):
            raise InputError(
                f'The sample id {cut} in "{title}" was rounded by a spreadsheet. Save the ids '
                'as text, or set the option "ids" to another column or to none.',
                "ids",
            )
        if (rank >= 3 or _QUANTITY.search(title)) and measured(cells):
            continue
        if not _is_class(title, rank, cells, named):
            return _repeated_ids(named, position)
        notes.append(
            f'"{title}" repeats a few values, so it was read as a class. '
            f'If it holds sample ids, set the option "ids" to {title}.'
        )
    for position, (title, cells) in enumerate(named[:SEARCHED]):
        if id_rank(title) is None and _looks_like_ids(title, cells, position, named):
            return position
    return None


def _repeated_ids(named: list[Named], chosen: int) -> int:
    """Ids that only count the rows give way to a column that ties replicates together."""
    cells = named[chosen][1]
    if not (all(cell.isdecimal() and len(cell) < 10 for cell in cells) and distinct(cells)):
        return chosen
    if max(map(int, cells)) - min(map(int, cells)) >= 1.2 * len(cells):
        return chosen
    for position, (title, other) in enumerate(named[:SEARCHED]):
        rank = id_rank(title)
        if distinct(other) or not all(other) or measured(other):
            continue
        if rank in (0, 1) and not _is_class(title, 1, other, named):
            return position
        if fixes_a_reference(other, named) and _looks_like_ids(title, other, position, named):
            return position
    return chosen


def _is_class(title: str, rank: int, cells: list[str], named: list[Named]) -> bool:
    """Whether a column that is named like ids holds a label or a replicate's number instead."""
    kinds = set(cells)
    if len(kinds) == 1:
        return len(cells) > 10 and any(measured(other) for _, other in named[:SEARCHED])
    few = len(kinds) < 10 and len(cells) > (10 if rank < 3 else 3) * len(kinds)
    if all(map(str.isdigit, kinds)):
        likely = rank >= 3 and (few or bool(_SCAN.search(title) and not distinct(cells)))
    else:
        likely = rank not in (0, 2) and few and not all(re.search(r"\d", cell) for cell in kinds)
    return likely and not fixes_a_reference(cells, named)


def _looks_like_ids(title: str, cells: list[str], position: int, named: list[Named]) -> bool:
    if not all(cells) or names_label(title) or all(map(_DATE.fullmatch, cells)):
        return False
    kinds = set(cells)
    if 2 * sum(bool(_AMOUNT.fullmatch(cell)) for cell in kinds) > len(kinds):
        return False
    unnamed = position == 0 and bool(INDEX_NAME.fullmatch(title))
    called_id = bool(re.search(r"(?:[\W_]|^)(?i:id|no|nr)\.?$|[a-z]I[Dd]$|^(?i:id)[\W_]", title))
    if 2 * sum(map(is_number, kinds)) >= len(kinds) and not called_id:
        padded = any(re.fullmatch(r"0[0-9]+", cell) for cell in kinds)
        whole = all(map(WHOLE.fullmatch, kinds)) and (padded or (unnamed and title != "x"))
        if not whole:
            return False
    if distinct(cells):
        return position == 0 or called_id or len(cells) >= 8
    numbered = all(re.search(r"\d", cell) for cell in kinds)
    small_groups = len(cells) <= 12 * len(kinds) and len(kinds) >= 8
    if unnamed or called_id:
        return small_groups or (numbered and len(cells) <= 4 * len(kinds))
    numbered = numbered and (position == 0 or len(cells) <= 4 * len(kinds))
    return small_groups and (numbered or fixes_a_reference(cells, named))


def fixes_a_reference(cells: list[str], named: list[Named]) -> bool:
    """Replicates of a sample share its measured reference values; members of a class do not."""
    kinds = len(set(cells))
    return any(
        2 * len(values := set(other)) > kinds
        and len(values) > 1
        and len(set(zip(cells, other, strict=True))) == kinds
        and any(is_number(value) and not WHOLE.fullmatch(value) for value in values)
        for _, other in named[:SEARCHED]
        if other is not cells
    )


def distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def measured(cells: list[str]) -> bool:
    """Mostly numbers with fractions, and not all the same."""
    kinds = set(cells[:200])
    fractions = sum(is_number(cell) and not WHOLE.fullmatch(cell) for cell in kinds)
    return 2 * fractions > len(kinds) > 1
