"""What a reader of a result should know about its data and its test, beside the verdict."""

from collections.abc import Iterator

import numpy as np

from calq.arrays import Ints
from calq.errors import listing
from calq.splits import DistanceSplit
from calq.validation import effective_samples
from calq.wording import counted
from calq_tasks.repertoire import flat_rows
from calq_tasks.rows import Rows
from calq_tasks.studies import Study
from calq_tasks.verdicts import Entry

_FEW_TEST_SAMPLES = 20
_MOST_CODES = 10
_SAMPLES_FOR_AN_INTERVAL = 19
_MOST_REPLICATES = 10
_FEWEST_SETS = 10  # Of equal references: fewer can all have one size by chance.
_FINDINGS = {
    "bias_test": "The test set's bias differs significantly from 0.",
    "slope_test": "The test set's slope differs significantly from 1.",
    "sep_test": "The test set's SEP is significantly larger than the cross-validated error.",
}


def of_rows(study: Study) -> Iterator[str]:
    rows, name = study.splits[0].rows, study.partition.target
    ids = [study.dataset.samples[row] for row in rows.numbers]
    if size := _unmarked_replicates(rows):
        yield (
            f"The same {name} comes in sets of {size} rows with different sample ids. If these are "
            "replicates, the figures are too good: give each set one id, and run the job again."
        )
    if rows.missing:
        yield f"Left out for having no {name}: {counted(rows.missing, 'row')}."
    if twins := [study.dataset.samples[row] for row in rows.twins]:
        yield (
            "Left out of the calibration for sharing a sample id or a spectrum with a test row: "
            f"{counted(len(twins), 'row')} ({listing(dict.fromkeys(twins))})."
        )
    first: dict[str, float] = {}
    pairs = zip(ids, rows.reference.tolist(), strict=True)
    if differing := [id for id, value in pairs if first.setdefault(id, value) != value]:
        yield f"Replicates disagree on {name}, and each keeps its own: {_named(differing)}."
    if effective_samples(rows.groups) < (rows.groups.max() + 1) / 2:
        most = np.bincount(rows.groups)[rows.groups]
        yield (
            f"Samples with many rows weigh most in the model and its figures: "
            f"{ids[np.argmax(most)]} has {most.max():,}."
        )


def _unmarked_replicates(rows: Rows) -> int | None:
    """The size of the sets, side by side or scattered, in which single rows share a reference."""
    if rows.groups.max() + 1 < 0.75 * len(rows.groups):
        return None
    starts = np.flatnonzero(np.diff(rows.reference, prepend=np.nan))
    runs = np.diff(starts, append=len(rows.reference))
    return _usual_size(runs) or _usual_size(np.unique(rows.reference, return_counts=True)[1])


def _usual_size(sizes: Ints) -> int | None:
    """Two samples with one reference make a set of twice the size."""
    enough = len(sizes) >= _FEWEST_SETS
    fitting = (k for k in range(_MOST_REPLICATES, 1, -1) if np.mean(sizes % k == 0) >= 0.9)
    return next(fitting, None) if enough else None


def of_test_size(samples: int) -> Iterator[str]:
    if 0 < samples < _FEW_TEST_SAMPLES:
        yield f"A test set of {counted(samples, 'sample')} gives rough figures."


def of_search(study: Study, target: Entry) -> Iterator[str]:
    rows = study.final.rows
    yield from of_rows(study)
    if suspects := [suspect["sample"] for suspect in target["suspects"]]:
        yield (
            f"Calibration samples that stand out, and are still in the model: {_named(suspects)}. "
            "Check them; `exclude` leaves samples out."
        )
    if suspects := [suspect["sample"] for suspect in target["test_suspects"]]:
        yield f"Test samples that stand out, and count in the figures: {_named(suspects)}."
    if study.spec.budget and not study.spec.preprocessing:
        for row in flat_rows(study.dataset, rows)[:1]:
            place = study.dataset.place(row)
            yield f"No scatter correction was tried, since a spectrum is flat: {place}."
    if target["validation"]:
        yield from _of_test(study, target)
    if not rows.trained:
        values = np.unique(rows.reference)
        if values[0] in (0, 1) and (np.diff(values) == 1).all() and len(values) <= _MOST_CODES:
            yield "If these numbers are codes for classes, set `kind` to classification."
        if rows.samples < _SAMPLES_FOR_AN_INTERVAL:
            yield "With so few calibration samples, prediction intervals cover less than 95 %."


def _of_test(study: Study, target: Entry) -> Iterator[str]:
    for test, finding in _FINDINGS.items():
        if (target["validation"].get(test) or {}).get("significant"):
            yield finding
    if isinstance(split := study.spec.split, DistanceSplit):
        yield f"A {split.method} split tests on typical samples, so new ones may do worse."
    yield from of_test_size(target["validation"]["samples"])


def _named(samples: list[str]) -> str:
    distinct = list(dict.fromkeys(samples))
    return ", ".join(distinct[:6]) + (" and others" if distinct[6:] else "")
