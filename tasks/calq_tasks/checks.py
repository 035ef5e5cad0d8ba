"""Can this spec run on this data? Whatever would fail the job is refused at submission."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from calq.arrays import Ints
from calq.dataset import Dataset
from calq.errors import InputError, LimitError, listing
from calq.preprocessing.step import Step
from calq.regridding import regrid
from calq.splits import ColumnSplit, DistanceSplit, NoSplit, Random
from calq_tasks.candidates import chain_name
from calq_tasks.kinds import prediction, studies_of, transfer
from calq_tasks.parsing import Origins
from calq_tasks.rows import Rows
from calq_tasks.spec import JobSpec
from calq_tasks.sweeps import check_count
from calq_tasks.units import Inputs
from calq_tasks.views import Steps, View, factors_of, prepare

FEWEST_SAMPLES = 6
FEWEST_IN_A_CLASS = 3
MOST_CLASSES = 100
_TRIAL_SECONDS, _MOST_TRIALS = 0.2, 200
_CLASS_CRITERIA = {"max_error", "min_sensitivity", "min_specificity"}


def check(spec: JobSpec, origins: Origins, inputs: Inputs) -> None:
    dataset = inputs.dataset(spec.dataset)
    if spec.model is not None:
        model = inputs.model(spec.model)
        regrid(dataset.spectra[:1], dataset.axis, model.axis)
        if spec.kind == "transfer":
            transfer.check(spec, inputs)
        else:
            prediction.wanted_rows(spec, dataset)
        return
    _check_shape(spec)
    for study in studies_of(spec, dataset):
        if isinstance(spec.split, DistanceSplit):
            spec.split.check(len(np.unique(study.sketch.groups)))
        rows = study.sketch
        _check_classes(spec, rows) if rows.classes else _check_numbers(rows)
        _check_samples(spec, rows)
        if study.spec is spec:
            _check_steps(spec, origins, rows, dataset)
            _check_methods(spec, origins, rows)


@contextmanager
def _at(path: str, context: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as fault:
        raise type(fault)(f"{path}: {context}{fault}", path) from None


def _check_shape(spec: JobSpec) -> None:
    chains, selectors, models = (
        len(x or [0]) for x in (spec.preprocessing, spec.selection, spec.models)
    )
    check_count(chains * selectors * models)
    if spec.repeats > 1 and not isinstance(spec.split, Random):
        raise InputError(
            f"`repeats` needs a random split: a {spec.split.method} split is the same every time.",
            "repeats",
        )
    if isinstance(spec.split, NoSplit) and (spec.acceptance or spec.kind == "robustness"):
        needing = "Acceptance criteria need" if spec.acceptance else "A robustness job needs"
        raise InputError(f"{needing} a test set. Choose a split other than none.", "split")
    criteria = spec.acceptance.model_dump(exclude_none=True) if spec.acceptance else {}
    if spec.acceptance and not criteria:
        raise InputError('acceptance: give a criterion, such as {"min_rpd": 3}.', "acceptance")
    for name in criteria:
        if (name in _CLASS_CRITERIA) != (spec.kind == "classification"):
            raise InputError(
                f"acceptance.{name} does not apply to a {spec.kind}.", f"acceptance.{name}"
            )


def _check_numbers(rows: Rows) -> None:
    values = rows.reference[rows.calibration]
    if rows.samples > 1 and not np.ptp(values):
        raise InputError(
            f'"{rows.partition.target}" is constant: it is {values[0]:g} in every calibration '
            "row, so there is nothing to predict.",
            "targets",
        )


def _check_samples(spec: JobSpec, rows: Rows) -> None:
    split, tested = spec.split, len(np.unique(rows.groups[rows.test]))
    fewest_tested = 0 if isinstance(split, NoSplit) else 1 if isinstance(split, ColumnSplit) else 2
    if rows.samples >= FEWEST_SAMPLES and tested >= fewest_tested:
        return
    design = f" at {listing(rows.partition.design[1])}" if rows.partition.design else ""
    twins = f" {len(rows.twins)} rows share a sample with a test row." if len(rows.twins) else ""
    raise InputError(
        f'Too few samples for "{rows.partition.target}": the {split.method} split leaves '
        f"{rows.samples} to calibrate{design} and {tested} to test, and at least {FEWEST_SAMPLES} "
        f"and {fewest_tested} are needed. Rows with one sample id, or the same spectrum, count as "
        f"one sample.{twins}",
        "targets",
    )


def _check_classes(spec: JobSpec, rows: Rows) -> None:
    target, split = rows.partition.target, spec.split
    if len(rows.classes) > MOST_CLASSES:
        raise LimitError(
            f'"{target}" has {len(rows.classes):,} different values, and a classification may '
            f"have {MOST_CLASSES} classes. Is it the right column?",
            "targets",
        )
    # A one-class model learns its class alone, and other classes may appear in the test only.
    open_set = all(m.one_class for m in spec.models) if spec.models else bool(spec.budget)
    if not open_set and (
        len(rows.classes) == 1 or (rows.trained == 1 and isinstance(split, ColumnSplit))
    ):
        raise InputError(
            f'"{target}" has a single class to calibrate on, "{rows.classes[0]}", and two are '
            "needed. Only simca learns from one class.",
            "targets",
        )
    for code, name in enumerate(rows.classes):
        own = rows.reference == code
        calibrating, tested = (
            len(np.unique(rows.groups[own & s])) for s in (rows.calibration, rows.test)
        )
        if (
            isinstance(split, ColumnSplit)
            and not calibrating
            and (open_set and (spec.models or rows.trained == 1))
        ):
            continue
        untested = not tested and not isinstance(split, ColumnSplit | NoSplit)
        if calibrating < FEWEST_IN_A_CLASS or untested:
            raise InputError(
                f'The class "{name}" of "{target}" has too few samples for the {split.method} '
                f"split: {calibrating} to calibrate and {tested} to test, where at least "
                f"{FEWEST_IN_A_CLASS} and 1 are needed. Leave it out with `where`, or add samples.",
                "targets",
            )


def check_factor(dataset: Dataset, factor: str, rows: Ints, field: str) -> None:
    labels = dataset.columns[factor].labels[rows]
    if (labels == "").any():
        place = dataset.place(int(rows[np.argmax(labels == "")]))
        raise InputError(f'{place} has no level of "{factor}". Fill in the cell.', field)
    groups = dataset.groups[rows].tolist()
    if len(set(zip(groups, labels, strict=True))) == len(set(groups)):
        raise InputError(
            f'No sample is repeated across the levels of "{factor}". Measure the same samples at '
            "several levels, under the same sample ids.",
            field,
        )


def _check_steps(spec: JobSpec, origins: Origins, rows: Rows, dataset: Dataset) -> None:
    """Each step against the axis and then, while time allows, each chain on the spectra."""
    places: dict[Step, str] = {}
    beginnings: dict[Steps, str] = {}
    for position, steps in enumerate(spec.preprocessing or ()):
        for index, step in enumerate(steps):
            place = f"{origins.path('preprocessing', position)}[{index}]"
            places.setdefault(step, place)
            if len(beginnings) < _MOST_TRIALS:
                beginnings.setdefault(steps[: index + 1], place)
    for step, place in places.items():
        with _at(place):
            step.check(rows.axis)
            for factor in factors_of((step,)):
                check_factor(dataset, factor, rows.numbers, "preprocessing")
    # A flat or negative spectrum shows only when a step meets it.
    seconds = 0.0
    for steps in sorted(beginnings, key=len):
        seconds += sum(step.cost(rows.sizes[0]) for step in steps)
        if seconds > _TRIAL_SECONDS:
            break
        with _at(beginnings[steps], f"after {chain_name(steps[:-1])}: " if steps[1:] else ""):
            prepare(View(partition=rows.partition), steps, dataset)


def _check_methods(spec: JobSpec, origins: Origins, rows: Rows) -> None:
    if rows.sizes[0].points < 2:
        raise InputError(
            "The spectra have a single point here, and at least 2 are needed.", "region"
        )
    for position, selector in enumerate(spec.selection or ()):
        with _at(origins.path("selection", position)):
            if selector.run_count() and rows.trained == 1:
                raise InputError(f"{selector.method} needs two classes to tell apart.")
            selector.check(min(rows.sizes, key=lambda size: size.rows))
    for position, model in enumerate(spec.models or ()):
        with _at(origins.path("models", position)):
            if rows.classes and not model.classifies:
                raise InputError(f"{model.method} predicts numbers, and this job is for classes.")
            if not rows.classes and not model.regresses:
                raise InputError(
                    f'{model.method} predicts classes. If the numbers of "{rows.partition.target}" '
                    'are class labels, set "kind": "classification".'
                )
            used = len(rows.numbers) if spec.repeats > 1 else rows.sizes[0].rows
            if model.max_rows and used > model.max_rows:
                raise LimitError(
                    f"{model.method} takes at most {model.max_rows:,} calibration rows, "
                    f"and there are {used:,}."
                )
