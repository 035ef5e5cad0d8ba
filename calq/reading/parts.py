"""What one file or sheet yields: spectra, or a table of references to join to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from calq.arrays import Floats
from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import limits


@dataclass
class Records:
    """What is known about each row, apart from its spectrum."""

    name: str
    places: list[str]
    ids: list[str] | None = None
    id_column: str | None = None
    index: list[str] | None = None
    """The row numbers that R or pandas wrote."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sheet: str | None = None
    file: str | None = None
    """The path inside the folder or zip that was given, or else the file's name."""

    def __len__(self) -> int:
        return len(self.places)


@dataclass
class Spectra:
    """Rows × points along `axis`, which is in the file's own order."""

    values: Floats
    axis: Floats
    records: Records
    layout: str
    quantity: str | None = None
    titles: list[str] | None = None
    """The names that the instrument stored, by which references may be keyed."""
    unit: str | None = None
    """Of the axis, if the file states it."""


Part = Spectra | Records


@dataclass(frozen=True)
class Trace:
    """One spectrum of an instrument's file."""

    x: Floats
    y: Floats
    title: str = ""
    quantity: str | None = None
    references: dict[str, str] = field(default_factory=dict)
    unit: str | None = None


def from_traces(
    traces: Sequence[Trace], name: str, kind: str, item: str, signal: str | None
) -> list[Part]:
    """One part for each run of traces that share an axis. `signal` picks by number or title."""
    limits.within(len(traces), limits.ROWS, "spectra", name)
    numbered = list(enumerate(traces, 1))
    several = len(traces) > 1
    if signal and several:
        wanted = {name_key(one) for one in (signal, *signal.split(","))}
        numbered = [(n, trace) for n, trace in numbered if {str(n), name_key(trace.title)} & wanted]
        if not numbered:
            raise InputError(
                f'{name} has no {item} "{signal}". Set the option "signal" to one of: '
                f"{listing(f'{n} {trace.title}'.strip() for n, trace in enumerate(traces, 1))}.",
                "signal",
            )
    titled = several and all(trace.title for trace in traces)
    titled = titled and len({trace.title for trace in traces}) > 1

    runs: list[list[tuple[int, Trace]]] = []
    for number, trace in numbered:
        last = runs[-1][0][1] if runs else None
        if not (last and last.quantity == trace.quantity and np.array_equal(last.x, trace.x)):
            runs.append([])
        runs[-1].append((number, trace))

    parts: list[Part] = []
    for run in runs:
        members = [trace for _, trace in run]
        limits.within_shape(len(run), len(members[0].x), name)
        places = [f"{name}, {item} {number}" if several else name for number, _ in run]
        titles = [trace.title for trace in members]
        keys = dict.fromkeys(key for trace in members for key in trace.references)
        limits.within(len(keys) * len(run), limits.REFERENCE_CELLS, "reference cells", name)
        records = Records(
            places[0] if len(runs) > 1 else name,
            places,
            titles if titled else None,
            "title" if titled else None,
            columns={key: [trace.references.get(key, "") for trace in members] for key in keys},
        )
        values = np.array([trace.y for trace in members], dtype=np.float64)
        first = members[0]
        parts.append(Spectra(values, first.x, records, kind, first.quantity, titles, first.unit))
    return parts


def interferogram(name: str) -> InputError:
    return InputError(
        f"{name} holds an interferogram, not a spectrum. Transform it in the instrument's "
        'software, or set the option "signal" to interferogram to read it as it is.',
        "signal",
    )


def quoted(cell: str) -> str:
    """A cell for a message: short, and with no control characters."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in cell[:60])
    return f'"{shown}…"' if len(cell) > 60 else f'"{shown}"'
