"""References from a second file or sheet, matched to the spectra."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import limits
from calq.reading.parts import Records, Spectra, quoted
from calq.reading.replicates import less_ending
from calq.reading.stacking import stem
from calq.reading.vocabulary import id_rank

_MOST_KEYS = 8
_LESS_SUFFIX = "ids, less a replicate's suffix"
_EXTENSION = re.compile(r"\.(csv|txt|tsv|dpt|asc|prn|dat|xlsx?|spa|spc|j?dx|jcm)$", re.IGNORECASE)


class NoMatch(InputError):
    """The table has nothing to do with the spectra."""


@dataclass(frozen=True)
class _Keys:
    what: str
    cells: list[str]


def join(spectra: Records, parts: list[Spectra], table: Records, stated: str | None) -> None:
    """Add the table's columns to the spectra's records."""
    neither = spectra.ids is None and table.ids is None
    if stated == "order" or (neither and stated != "id"):
        rows: list[int | None] = _by_order(spectra, parts, table, stated)
    else:
        rows = _by_key(spectra, parts, table)
    width = len(spectra.columns) + len(table.columns)
    limits.within(len(spectra) * width, limits.REFERENCE_CELLS, "reference cells", "The input")
    known = {name_key(name): name for name in spectra.columns}
    for name, cells in table.columns.items():
        column = spectra.columns.setdefault(known.get(name_key(name), name), [""] * len(spectra))
        for index, row in enumerate(rows):
            if row is None or not cells[row]:
                continue
            if column[index] not in ("", cells[row]):
                raise InputError(
                    f'"{name}" is {quoted(cells[row])} in {table.places[row]}, but already '
                    f"{quoted(column[index])} for {spectra.places[index]}. Keep one, or rename it."
                )
            column[index] = cells[row]
    spectra.notes += table.notes


def _by_order(
    spectra: Records, parts: list[Spectra], table: Records, stated: str | None
) -> list[int | None]:
    if len(table) != len(spectra):
        raise NoMatch(
            f"{table.name} has {len(table)} rows for {len(spectra)} spectra, so they cannot be "
            "matched by row order. Give both a column of sample ids."
        )
    if len(parts) > 1 and not stated:
        raise InputError(
            f"{table.name} has no sample ids, and the spectra come from several files. Add ids, or "
            'set the option "join" to order if its rows follow the order of the files.',
            "join",
        )
    why = "" if stated else ", since neither has sample ids"
    spectra.notes.append(f"{table.name} was matched to the spectra by row order{why}.")
    if table.ids and (spectra.ids is None or spectra.id_column == "file name"):
        spectra.ids, spectra.id_column = table.ids, table.id_column
    return list(range(len(table)))


def _by_key(spectra: Records, parts: list[Spectra], table: Records) -> list[int | None]:
    ours, theirs, fold = _best_keys(spectra, parts, table)
    found: dict[str, list[int]] = defaultdict(list)
    for row, cell in enumerate(theirs.cells):
        if cell:
            found[fold(cell)].append(row)
    keys = [fold(cell) for cell in ours.cells]
    rows: list[int | None]
    if keys == [fold(cell) for cell in theirs.cells]:
        rows = list(range(len(table)))  # Replicates may then each have references of their own.
    else:
        for key in filter(found.__contains__, dict.fromkeys(keys)):
            _check_agreement(table, theirs, found[key])
        rows = [found[key][0] if key in found else None for key in keys]

    spectra.notes.append(
        f"{table.name} was matched to the spectra: its {theirs.what} to their {ours.what}."
    )
    lone = dict.fromkeys(
        cell for cell, row in zip(spectra.ids or ours.cells, rows, strict=True) if row is None
    )
    if lone:
        spectra.notes.append(f"{table.name} has no row for these spectra: {listing(lone, 50)}.")
    used = set(keys)
    if unused := [theirs.cells[where[0]] for key, where in found.items() if key not in used]:
        spectra.notes.append(f"{table.name} has rows with no spectrum: {listing(unused, 50)}.")

    # The table knows which files are replicates of one sample.
    by_file = spectra.id_column == "file name" or spectra.ids is None or ours.what == _LESS_SUFFIX
    if table.ids and (by_file or (theirs.cells is not table.ids and _outranks(table, spectra))):
        own = spectra.ids or ours.cells
        names = [_EXTENSION.sub("", name) for name in table.ids]
        spectra.ids = [
            old if row is None else names[row] for old, row in zip(own, rows, strict=True)
        ]
        if theirs.cells is not table.ids or spectra.id_column is None:
            spectra.id_column = table.id_column
    return rows


def _outranks(table: Records, spectra: Records) -> bool:
    theirs, ours = id_rank(table.id_column or ""), id_rank(spectra.id_column or "")
    return theirs is not None and (ours is None or theirs < ours)


def _best_keys(
    spectra: Records, parts: list[Spectra], table: Records
) -> tuple[_Keys, _Keys, Callable[[str], str]]:
    """The pair of keys that matches most spectra. Looser ones are tried only if none matches."""
    theirs = [_Keys(f'"{table.id_column}"', table.ids)] if table.ids else []
    theirs += [
        _Keys(f'"{name}"', cells)
        for name, cells in table.columns.items()
        if id_rank(name) is not None
        or name_key(name) == name_key(spectra.id_column or "")
        or all(_EXTENSION.search(cell) for cell in cells)
    ]
    for ours in _spectra_keys(spectra, parts):
        best, most = None, 0
        for own in ours[:_MOST_KEYS]:
            for other in theirs[:_MOST_KEYS]:
                for fold in _folds(own, other):
                    known = {fold(cell) for cell in other.cells if cell}
                    matched = sum(fold(cell) in known for cell in own.cells)
                    if matched > most:
                        best, most = (own, other, fold), matched
                    if most == len(spectra) and best:
                        return best
        if best:
            return best

    # Row numbers stand for ids only if they are the very same set: they may count from 0 or 1.
    own_ids, their_ids = spectra.ids or spectra.index, table.ids or table.index
    if own_ids and their_ids and set(own_ids) == set(their_ids):
        return _Keys("row names", own_ids), _Keys("row names", their_ids), str
    if spectra.ids and table.ids:
        raise NoMatch(
            f"No sample id of {table.name} ({listing(table.ids, 3)}) is among those of the spectra "
            f'({listing(spectra.ids, 3)}). Make them agree, name the column with the option "ids", '
            'or set the option "join" to order.',
            "join",
        )
    without = table.name if table.ids is None else spectra.name
    raise NoMatch(
        f"There are no sample ids in {without} to match references by. Name their column with the "
        'option "ids", or set the option "join" to order if the rows are in the same order.',
        "join",
    )


def _spectra_keys(spectra: Records, parts: list[Spectra]) -> Iterator[list[_Keys]]:
    """What the references may call each spectrum, from the surest to the loosest."""
    paths = [part.records.file or "" for part in parts for _ in part.records.places]
    by_file = spectra.id_column == "file name" or (len(parts) > 1 and spectra.ids is None)
    exact = [_Keys(f'"{spectra.id_column}"', spectra.ids)] if spectra.ids and not by_file else []
    exact += [
        _Keys(f'"{name}"', cells)
        for name, cells in spectra.columns.items()
        if id_rank(name) is not None
    ]
    if not by_file and len(parts) == 1:
        yield exact
        yield [_Keys(_LESS_SUFFIX, list(map(less_ending, spectra.ids or [])))]
        return
    stems = [stem(path) for path in paths]
    shorter = [re.sub(r"\.[0-9]+$", "", name) for name in stems]
    yield [*exact, _Keys("paths", paths)] if len(set(stems)) < len(set(paths)) else exact
    yield [_Keys("file names", stems), _Keys("file names, less the final number", shorter)]
    titles = [title for part in parts for title in part.titles or [""] * len(part.records)]
    folders = [PurePosixPath(path).parent.name for path in paths]
    # A title or a folder that all the spectra share tells none of them apart.
    yield [
        keys
        for keys in (_Keys("titles", titles), _Keys("folders", folders))
        if len(set(keys.cells)) > 1
    ]
    yield [_Keys("file names, less a replicate's suffix", list(map(less_ending, shorter)))]


def _folds(ours: _Keys, theirs: _Keys) -> Iterator[Callable[[str], str]]:
    """Ways to spell ids alike, as long as they keep different ids apart."""

    def exact(cell: str) -> str:
        return _EXTENSION.sub("", unicodedata.normalize("NFC", cell))

    def any_case(cell: str) -> str:
        return name_key(exact(cell))

    def any_zeros(cell: str) -> str:
        return re.sub(r"^0+(?=[0-9]+$)", "", any_case(cell))  # Excel turns 007 into 7.

    yield exact
    for fold in (any_case, any_zeros):
        sides = (set(map(exact, ours.cells)), set(map(exact, theirs.cells)))
        if all(len(set(map(fold, side))) == len(side) for side in sides):
            yield fold


def _check_agreement(table: Records, keys: _Keys, rows: list[int]) -> None:
    for name, cells in table.columns.items() if rows[1:] else []:
        for row in rows[1:]:
            if cells[row] != cells[rows[0]]:
                raise InputError(
                    f"{table.places[rows[0]]} and {table.places[row]} are both for "
                    f'{quoted(keys.cells[row])} but differ in "{name}". '
                    "Keep one row for each sample."
                )
