"""Which rows of a dataset a target uses, and which of them calibrate, test or are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calq.arrays import Floats, Ints, Mask, first_seen_codes, mean_by_group
from calq.axis import Axis
from calq.cross_validation import venetian_folds
from calq.dataset import Dataset, class_order, label, name_key
from calq.errors import InputError, choices
from calq.method import Declared
from calq.methods import AnyCrossValidation, AnySplit
from calq.problem import Problem, Size
from calq.splits import ColumnSplit, DistanceSplit, NoSplit
from calq.streams import Streams
from calq_tasks.guessing import Guess
from calq_tasks.spec import Cell, Where

OUTER_FOLDS = 5


class Partition(Declared):
    """One split of one target's rows, as a reference that any worker can follow."""

    dataset: str
    target: str
    categorical: bool
    where: tuple[tuple[str, tuple[Cell, ...]], ...]
    exclude: tuple[str | int, ...]
    region: tuple[tuple[float, float], ...]
    split: AnySplit
    cv: AnyCrossValidation
    seed: int
    repeat: int = 0
    design: tuple[str, tuple[str, ...]] | None = None
    """A factor, and the only levels of it that calibrate."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A partition, followed. Masks and arrays run along `numbers`, the rows in the dataset."""

    partition: Partition
    numbers: Ints
    reference: Floats
    groups: Ints
    axis: Axis
    calibration: Mask
    test: Mask
    classes: tuple[str, ...]
    """Those that calibrate come first, so that test rows cannot change their codes."""
    trained: int
    """The number of classes that calibrate."""
    missing: int
    """Rows that have no reference."""
    twins: Ints
    """Rows in the dataset that left the calibration because a test row is their twin."""

    @cached_property
    def calibration_groups(self) -> Ints:
        return first_seen_codes(self.groups[self.calibration])

    @cached_property
    def samples(self) -> int:
        return int(self.calibration_groups.max(initial=-1)) + 1

    @cached_property
    def folds(self) -> Ints:
        """Each row's outer fold, from 1; 0 for a row that does not calibrate."""
        groups, folds = self.calibration_groups, np.zeros(len(self.numbers), dtype=np.int64)
        references = mean_by_group(self.reference[self.calibration], groups)
        folds[self.calibration] = 1 + venetian_folds(references, OUTER_FOLDS)[groups]
        return folds

    @cached_property
    def guess(self) -> Guess:
        return Guess(self.reference[self.calibration], self.calibration_groups, self.trained)

    def training(self, fold: int) -> Mask:
        """Fold 0 trains on all calibration rows."""
        return self.calibration & (self.folds != fold)

    def held_out(self, fold: int) -> Mask:
        return self.folds == fold if fold else self.test

    @cached_property
    def sizes(self) -> list[Size]:
        """Of the training rows of fold 0 and of each outer fold."""
        sizes = []
        for training in map(self.training, range(OUTER_FOLDS + 1)):
            fits = self.partition.cv.fits(len(np.unique(self.groups[training])))
            sizes.append(Size(int(training.sum()), len(self.axis.kept), fits, self.trained))
        return sizes


def labels_of(dataset: Dataset, column: str, field: str) -> np.ndarray:
    """A column's cells as labels. The sample ids answer to "sample" and to their own header."""
    own = {"sample", name_key(str(dataset.understood.get("sample_column") or "sample"))}
    if name_key(column) in own - set(map(name_key, dataset.columns)):
        return np.array(dataset.samples, dtype=object)
    return dataset.columns[dataset.column_name(column, field)].labels


def known_labels(labels: np.ndarray, wanted: Sequence[Cell], what: str, field: str) -> list[str]:
    """The labels that the user's values mean, whatever their letter case."""
    present = dict.fromkeys(labels)
    by_key: dict[str, list[str]] = {}
    for known in present:
        by_key.setdefault(name_key(label(known)), []).append(known)
    found = []
    for value in wanted:
        if name_key(label(value)) not in by_key:
            text = label(value)
            raise InputError(f'There is no {what} "{text}". {choices(text, present)}', field)
        found += by_key[name_key(label(value))]
    return list(dict.fromkeys(found))


def among(labels: np.ndarray, wanted: Sequence[str]) -> Mask:
    lookup = set(wanted)
    return np.array([each in lookup for each in labels], dtype=bool)


def chosen_rows(
    dataset: Dataset, where: Where, exclude: Sequence[Cell] = (), field: str = "where"
) -> Mask:
    chosen = np.ones(dataset.rows, dtype=bool)
    for column, values in where.items():
        labels = labels_of(dataset, column, field)
        chosen &= among(labels, known_labels(labels, values, column, f"{field}.{column}"))
    if exclude:
        samples = np.array(dataset.samples, dtype=object)
        present = set(dataset.samples)
        exact = [each for each in exclude if isinstance(each, str) and each in present]
        loose = known_labels(samples, [e for e in exclude if e not in present], "sample", "exclude")
        chosen &= ~among(samples, exact + loose)
    if not chosen.any():
        raise InputError(f"No row is left after `{field}` and `exclude`.", field)
    return chosen


def follow(partition: Partition, dataset: Dataset) -> Rows:
    chosen = chosen_rows(dataset, dict(partition.where), partition.exclude)
    column = dataset.columns[partition.target]
    numbers = np.flatnonzero(chosen & (column.labels != ""))
    if not len(numbers):
        raise InputError(f'No row has a value for "{partition.target}".', "targets")
    if partition.categorical:
        names, codes = np.unique(column.labels[numbers], return_inverse=True)
        ascending = class_order(names)
        names, codes = names[ascending], np.argsort(ascending)[codes]
        reference = codes.astype(np.float64)
    else:
        names, reference = np.array([]), column.numbers[numbers]
        if np.isnan(reference).any():
            row = int(numbers[np.argmax(np.isnan(reference))])
            raise InputError(
                f'{dataset.place(row)}, column {partition.target}: "{column.cells[row]:.80}" is '
                "not a number. Fix the cell, or empty it to leave the row out.",
                "targets",
            )
    groups = first_seen_codes(dataset.groups[numbers])
    axis = Axis.within(dataset.axis, partition.region)

    split = partition.split
    if isinstance(split, NoSplit):
        test = np.zeros(len(numbers), dtype=bool)
    elif isinstance(split, ColumnSplit):
        labels = labels_of(dataset, split.column, "split.column")
        test = among(labels[numbers], known_labels(labels, split.test, split.column, "split.test"))
    else:
        by_distance = isinstance(split, DistanceSplit)
        spectra = axis.cut(dataset.spectra[numbers]) if by_distance else np.empty((len(numbers), 0))
        streams = Streams(partition.seed, partition.repeat)
        test = split.test_rows(
            Problem(spectra, reference, groups, axis, len(names), streams=streams)
        )
    calibration = ~np.isin(groups, groups[test])
    twins = numbers[~calibration & ~test]
    if partition.design:
        factor, levels = partition.design
        calibration &= among(dataset.columns[factor].labels[numbers], levels)

    trained = np.isin(np.arange(len(names)), reference[calibration])
    order = np.argsort(~trained, kind="stable")
    return Rows(
        partition=partition,
        numbers=numbers,
        reference=np.argsort(order)[codes].astype(np.float64) if len(names) else reference,
        groups=groups,
        axis=axis,
        calibration=calibration,
        test=test,
        classes=tuple(names[order]),
        trained=int(trained.sum()),
        missing=int(chosen.sum()) - len(numbers),
        twins=twins,
    )
