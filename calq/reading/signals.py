"""Columns that are no samples: copies of the axis, and the signals behind one measurement."""

import numpy as np

from calq.arrays import Floats
from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import axis_labels as labels
from calq.reading import vocabulary
from calq.reading.sheet import Row


def is_axis_again(values: Floats, axis: Floats, name: str, place: str) -> bool:
    """Some instruments write the axis before every spectrum, or in two units."""
    ends = values[[0, -1]]
    step = abs(axis[-1] - axis[0]) / len(axis)
    if np.abs(ends - axis[[0, -1]]).max() <= step and labels.same_axis(values, axis):
        return True
    if labels.reciprocal(ends, axis[[0, -1]]) and labels.reciprocal(values, axis):
        return True
    if "raman" in name.casefold() and np.ptp(values + 1e7 / axis) < 5:
        return True
    named = vocabulary.names_axis(name) and len(vocabulary.letters(name)) > 1
    if values[0] in (0, 1) and (np.diff(values) == 1).all():
        return True
    near = abs(values[0] - axis[0]) < 0.05 * abs(axis[0]) and labels.physical(axis)
    if (named or (near and labels.regular(values, 0.01))) and labels.ordered(values):
        raise InputError(
            f"{place} starts a second axis, which differs from the first. Save the spectra of "
            'each axis in a file of their own, and set the option "resample".'
        )
    return False


def choose_signal(
    columns: dict[int, Floats], title: Row, wanted: str | None, name: str, notes: list[str]
) -> list[int] | None:
    """The one column to read, if the columns are signals of one sample rather than samples."""
    kept = list(columns)
    options = listing(title[at] or at + 1 for at in kept)
    if wanted and len(kept) > 1:
        chosen = [at for at in kept if name_key(wanted) in (name_key(title[at]), str(at + 1))]
        if not chosen:
            raise InputError(
                f'{name} has no column "{wanted}". Set the option "signal" to one of: {options}.',
                "signal",
            )
        return chosen
    names = [title[at] for at in kept]
    signals = sum(vocabulary.names_signal(one) or vocabulary.names_summary(one) for one in names)
    results = [
        at for at in kept if vocabulary.names_signal(title[at]) and vocabulary.quantity(title[at])
    ]
    named = len(set(names)) > 1 and (signals == len(kept) or (results and len(kept) <= 8))
    if not (named or _are_unlike(columns, names)):
        return None
    if len(results) != 1:
        raise InputError(
            f'{name} holds several signals. Set the option "signal" to one of: {options}; or, if '
            f'each is a sample, set the option "spectra" to {kept[0] + 1}:{kept[-1] + 1}.',
            "signal",
        )
    notes.append(
        f"Of the signals {options}, {title[results[0]]} was read. "
        'The option "signal" chooses another.'
    )
    return results


def are_signals(names: list[str]) -> bool:
    """Such as Dark, Reference and Absorbance."""
    return (
        all(map(vocabulary.names_signal, names))
        and len(set(names)) > 1
        and any(map(vocabulary.quantity, names))
    )


def _are_unlike(columns: dict[int, Floats], names: list[str]) -> bool:
    """A few columns with no samples' names, of which one is flat or unlike another."""
    if not 1 < len(columns) <= 4 or any(len(name) > 1 or name.isdigit() for name in names):
        return False
    sizes = [np.fmax.reduce(np.abs(values)) for values in columns.values()]
    if max(sizes) > 10 * min(sizes) or any(np.ptp(one) == 0 for one in columns.values()):
        return True
    return not any(names) and bool(np.corrcoef(list(columns.values())).min() < 0.3)
