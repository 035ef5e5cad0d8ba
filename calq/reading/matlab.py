"""Which of a MATLAB file's variables are the spectra, the axis and the references."""

from difflib import SequenceMatcher

import numpy as np

from calq.arrays import Floats
from calq.dataset import name_key
from calq.errors import InputError, listing
from calq.reading import axis_labels as labels
from calq.reading import limits
from calq.reading.head import FEWEST_UNNAMED_POINTS
from calq.reading.layout import either_way
from calq.reading.matlab_variables import Variable
from calq.reading.numerals import Decimal, numeral
from calq.reading.options import ReadOptions
from calq.reading.parts import Part, Spectra
from calq.reading.records import Named, make_records
from calq.reading.soundness import check_ends
from calq.reading.tables import stated_span
from calq.reading.vocabulary import names_axis


def read_matlab(name: str, variables: dict[str, Variable], options: ReadOptions) -> list[Part]:
    axes = {
        title: axis
        for title, one in variables.items()
        if (axis := _as_axis(title, one)) is not None
    }
    candidates = _candidates(variables, axes)
    title = _choose(name, candidates, variables, options.signal)
    chosen = variables[title]
    others = {key: one for key, one in variables.items() if key not in (title, *candidates)}
    others = {
        key: one
        for key, one in others.items()
        if key in axes or not _is_anothers(key, title, candidates)
    }
    matrix = chosen["numbers"]
    if not chosen.get("dataset") and _runs_down(matrix, axes, others, options.layout, name):
        matrix = matrix.T
    rows, width = matrix.shape
    limits.within_shape(rows, width, name)

    axis, names = chosen.get("axis"), chosen.get("names")
    for key, one in list(others.items()) if not chosen.get("dataset") else []:
        if axis is None and key in axes and len(axes[key]) == width:
            axis = axes[key]
            del others[key]
        elif names is None and len(one.get("texts", ())) == width != rows:
            names = others.pop(key)["texts"]
    span = range(width)
    runs = labels.find_runs(names, Decimal()) if names and axis is None else []
    if options.spectra:
        span = stated_span(options.spectra, names or [], width, name)
    elif runs and 2 * len(runs[0].span) > width:
        span = runs[0].span
    notes = []
    if axis is not None:
        axis = axis[span.start : span.stop]
    elif runs and runs[0].span.start <= span.start and span.stop <= runs[0].span.stop:
        axis = runs[0].values[span.start - runs[0].span.start :][: len(span)]
    else:
        axis = np.arange(1.0, len(span) + 1)
        notes.append(f"{name} gives no wavelengths, so its points are numbered.")
        if not options.spectra:
            check_ends(matrix, span, name)

    columns = _described(chosen)
    inside = [at for at in range(width) if at not in span]
    columns += [
        (names[at] if names else f"column {at + 1}", _cells(matrix[:, at])) for at in inside
    ]
    wanted = name_key(options.references or "")
    if wanted in map(name_key, variables):
        others = {
            key: one for key, one in variables.items() if name_key(key) == wanted or "texts" in one
        }
    parts: list[Part] = []
    paired = []
    for key, one in others.items():
        beside = _as_columns(key, one, rows) if key not in axes or not names_axis(key) else []
        limits.within(
            rows * (len(columns) + len(beside)), limits.REFERENCE_CELLS, "reference cells", name
        )
        if (
            beside
            and one.get("labels")
            and chosen.get("labels")
            and one["labels"][0][1] != chosen["labels"][0][1]
        ):
            places = [f"{name}, {key}, row {row + 1}" for row in range(rows)]
            parts.append(
                make_records(f"{name}, {key}", places, _described(one) + beside, Decimal(), options)
            )
        elif beside:
            columns += beside if columns or not one.get("labels") else _described(one) + beside
            paired.append(key)
    if paired:
        notes.append(f"{name}: {listing(paired)} was matched to {title} by row order.")
    if chosen.get("excludes"):
        notes.append(f"{name}: the rows or points that {title} marks as excluded were read too.")

    places = [f"{name}, {title}, row {row + 1}" for row in range(rows)]
    records = make_records(name, places, columns, Decimal(), options)
    records.notes[:0] = notes
    return [Spectra(matrix[:, span.start : span.stop], axis, records, "MATLAB"), *parts]


def _as_axis(title: str, variable: Variable) -> Floats | None:
    matrix = variable.get("numbers")
    if matrix is None or min(matrix.shape) > 1 or matrix.size < 3:
        return None
    values = matrix.ravel()
    if not np.isfinite(values).all() or not labels.ordered(values):
        return None
    measured = labels.regular(values, 0.05) and labels.physical(values)
    return values if measured or names_axis(title.rpartition(".")[2]) else None


def _candidates(variables: dict[str, Variable], axes: dict[str, Floats]) -> list[str]:
    lengths = {
        len(axis)
        for title, axis in axes.items()
        if len(axis) >= FEWEST_UNNAMED_POINTS or names_axis(title)
    }
    matrices = {
        title: one["numbers"].shape
        for title, one in variables.items()
        if "numbers" in one and title not in axes
    }
    wide = [
        title
        for title, shape in matrices.items()
        if variables[title].get("axis") is not None
        or (min(shape) > 1 and (shape[1] >= FEWEST_UNNAMED_POINTS or lengths & set(shape)))
    ]
    long = [title for title, shape in matrices.items() if max(shape) >= FEWEST_UNNAMED_POINTS]
    return wide or [title for title in long if lengths & set(matrices[title])] or long


def _choose(
    name: str, candidates: list[str], variables: dict[str, Variable], wanted: str | None
) -> str:
    matrices = [title for title, one in variables.items() if "numbers" in one]
    if wanted:
        exact = [title for title in matrices if title == wanted]
        for title in exact or [title for title in matrices if name_key(title) == name_key(wanted)]:
            return title
    elif len(candidates) == 1:
        return candidates[0]
    if not matrices:
        raise InputError(
            f"{name} holds no matrix. Save the spectra as a matrix or a DataSet, not as a table."
        )
    shapes = listing(
        "{} ({} × {})".format(title, *variables[title]["numbers"].shape)
        for title in candidates or matrices
    )
    fault = f'has no matrix "{wanted}"' if wanted else "has several matrices that could be spectra"
    raise InputError(f'{name} {fault}. Set the option "signal" to one of: {shapes}.', "signal")


def _is_anothers(variable: str, chosen: str, candidates: list[str]) -> bool:
    """Ycal goes with Xcal, even if Xtest has as many rows."""

    def shared(title: str) -> int:
        return SequenceMatcher(None, variable.lower(), title.lower()).find_longest_match().size

    return max(map(shared, candidates[:20]), default=0) > max(shared(chosen), 2)


def _runs_down(
    matrix: Floats,
    axes: dict[str, Floats],
    others: dict[str, Variable],
    stated: str | None,
    name: str,
) -> bool:
    if stated:
        return stated == "columns"
    if 1 in matrix.shape:
        return matrix.shape[1] == 1
    fits = [any(len(axis) == length for axis in axes.values()) for length in matrix.shape]
    if fits[0] != fits[1]:
        return fits[0]
    lengths = {max(one["numbers"].shape) for one in others.values() if "numbers" in one}
    fits = [length in lengths for length in matrix.shape]
    middle = matrix.shape[1] // 2
    smoother = labels.smoother_way(matrix[:200, middle : middle + 200])
    if fits[0] != fits[1] and (fits[0] or smoother == "columns"):
        return fits[1]
    if smoother == "columns" or fits[1] > fits[0]:
        raise either_way(name)
    return False


def _described(variable: Variable) -> list[Named]:
    """A DataSet's first set of row labels are its ids."""
    texts = [
        ("sample id" if index == 0 else title or "label", cells)
        for index, (title, cells) in enumerate(variable.get("labels", []))
    ]
    return texts + [(title, cells) for title, cells in variable.get("classes", [])]


def _as_columns(title: str, variable: Variable, rows: int) -> list[Named]:
    title = title.rpartition(".")[2]
    if "texts" in variable:
        return [(title, variable["texts"])] if len(variable["texts"]) == rows > 1 else []
    matrix = variable["numbers"]
    matrix = matrix if len(matrix) == rows or variable.get("dataset") else matrix.T
    if len(matrix) != rows or matrix.shape[1] > 1000:
        return []
    numbered = [f"{title} {at + 1}" for at in range(matrix.shape[1])]
    names = variable.get("names") or (numbered if len(numbered) > 1 else [title])
    return [(name, _cells(column)) for name, column in zip(names, matrix.T, strict=True)]


def _cells(values: Floats) -> list[str]:
    return ["" if value != value else numeral(value) for value in values.tolist()]
