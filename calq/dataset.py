"""Spectra with their sample ids and reference columns, whatever file they came from."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from calq.arrays import Floats, Ints, first_seen_codes
from calq.errors import InputError, RowError, choices
from calq.packing import pack, unpack

FORMAT = 1
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")


def name_key(name: str) -> str:
    """Names match whatever their letter case and spaces."""
    return "".join(name.split()).casefold()


def label(cell: object) -> str:
    """A cell as a class or a level: 30, 30.0 and "30.00" are one level."""
    text = str(cell).strip()
    return f"{float(text):.15g}" if _NUMBER.fullmatch(text) and "." in text else text


def class_order(labels: Iterable[str]) -> Ints:
    """Numbers by value, then text. The order decides ties and folds, so it is one everywhere."""
    names = tuple(labels)
    return np.lexsort((np.array(names), Column(names).numbers))


@dataclass(frozen=True)
class Column:
    """A reference or descriptive column. Numbers have a decimal point; a missing cell is ""."""

    cells: tuple[str, ...]

    @cached_property
    def numbers(self) -> Floats:
        """NaN where the cell is missing or is not a number."""
        return np.array([float(cell) if _NUMBER.fullmatch(cell) else np.nan for cell in self.cells])

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array([label(cell) for cell in self.cells], dtype=object)

    @cached_property
    def missing(self) -> int:
        return self.cells.count("")

    @cached_property
    def numeric(self) -> bool:
        """Most cells decide: neither a typing error nor "<0.1" turns numbers into classes."""
        numbers = int(np.isfinite(self.numbers).sum())
        censored = (
            sum(cell.startswith(("<", ">", "≤", "≥")) for cell in self.cells) if numbers else 0
        )
        return 2 * (numbers + censored) >= len(self.cells) - self.missing


@dataclass(frozen=True, eq=False)
class Dataset:
    """`spectra` is rows × points, finite and C-ordered, along a strictly ascending `axis`."""

    spectra: Floats
    axis: Floats
    samples: tuple[str, ...]
    """Each row's sample id. Replicates repeat it."""
    columns: Mapping[str, Column] = field(default_factory=dict)
    places: tuple[str, ...] = ()
    """Where each row came from, such as "corn.csv, row 17". Not part of the id."""
    understood: Mapping[str, Any] = field(default_factory=dict)
    """What the reader decided, as JSON: layout, id column, notes. Not part of the id."""

    @property
    def rows(self) -> int:
        return len(self.samples)

    @property
    def points(self) -> int:
        return len(self.axis)

    @cached_property
    def id(self) -> str:
        """A hash of the content."""
        digest = hashlib.sha256(json.dumps([self.samples, self._cells()]).encode())
        for array in (self.axis, self.spectra):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    @cached_property
    def groups(self) -> Ints:
        """Each row's group: rows of one sample id, and identical spectra, are never split up."""
        return group_rows(self.spectra, self.samples)

    def column_name(self, name: str, field: str | None = None) -> str:
        """The column that a user means by `name`."""
        if name in self.columns:
            return name
        for known in self.columns:
            if name_key(known) == name_key(name):
                return known
        raise InputError(f'The data has no column "{name}". {choices(name, self.columns)}', field)

    def place(self, row: int) -> str:
        origin = self.places[row] if self.places else f"Row {row + 1}"
        return f'{origin} (sample "{self.samples[row]}")'

    @contextmanager
    def naming_rows(self, rows: Ints | None = None, field: str | None = None) -> Iterator[None]:
        """Give the user's name to a faulty row of `spectra[rows]`."""
        try:
            yield
        except RowError as fault:
            row = fault.row if rows is None else int(rows[fault.row])
            raise InputError(f"{self.place(row)}: {fault.cause}", field) from None

    def to_bytes(self) -> bytes:
        return pack(
            {
                "format": FORMAT,
                "spectra": self.spectra,
                "axis": self.axis,
                "samples": self.samples,
                "columns": self._cells(),
                "places": self.places,
                "understood": dict(self.understood),
            }
        )

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Dataset":
        stored = unpack(packed)
        if stored["format"] > FORMAT:
            raise InputError("A newer calq stored this dataset. Upgrade calq to open it.")
        return cls(
            stored["spectra"],
            stored["axis"],
            tuple(stored["samples"]),
            {name: Column(tuple(cells)) for name, cells in stored["columns"]},
            tuple(stored["places"]),
            stored["understood"],
        )

    def _cells(self) -> list[tuple[str, tuple[str, ...]]]:
        return [(name, column.cells) for name, column in self.columns.items()]


def group_rows(spectra: Floats, samples: Iterable[object] | None = None) -> Ints:
    """Group the rows that a sample id or an identical spectrum links, however indirectly."""
    parents = list(range(len(spectra)))

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = row = parents[parents[row]]
        return row

    for keys in (_fingerprints(spectra), () if samples is None else samples):
        first: dict[object, int] = {}
        for row, key in enumerate(keys):
            if (earlier := first.setdefault(key, row)) != row:
                parents[root(row)] = root(earlier)
    return first_seen_codes(np.array([root(row) for row in range(len(spectra))]))


def _fingerprints(spectra: Floats) -> list[bytes]:
    """Equal for identical spectra alone. A few points tell most apart, which spares the hash."""
    # Adding zero makes -0.0 and 0.0 the same bytes.
    glances = [row.tobytes() for row in spectra[:, :: spectra.shape[1] // 8 + 1] + 0.0]
    counts = Counter(glances)
    return [
        hashlib.sha256((spectra[row] + 0.0).data).digest() if counts[glance] > 1 else glance
        for row, glance in enumerate(glances)
    ]
