"""The kind `robustness`: calibrate on some levels of a factor, and test on all of them."""

from typing import Any

import numpy as np

from calq.dataset import Dataset
from calq.errors import listing
from calq.figures import rmse
from calq.preprocessing import EPO
from calq_tasks import notes, verdicts
from calq_tasks.assessment import Assessment
from calq_tasks.finished import Findings
from calq_tasks.kinds.calibration import row_counts
from calq_tasks.saving import save_models
from calq_tasks.scores import candidate_entry
from calq_tasks.spec import JobSpec
from calq_tasks.studies import Study, partition_of, run_studies
from calq_tasks.units import FanOut, Inputs


def levels_of(dataset: Dataset, factor: str, rows: np.ndarray) -> list[str]:
    """Numbers ascend; names stay in the order of the file."""
    column = dataset.columns[factor]
    if column.numeric:
        rows = rows[np.argsort(column.numbers[rows], kind="stable")]
    return list(dict.fromkeys(column.labels[rows]))


def default_designs(levels: list[str]) -> list[tuple[str, ...]]:
    but_one = [tuple(level for level in levels if level != left) for left in levels]
    return list(dict.fromkeys([(levels[0],), (levels[0], levels[-1]), *but_one, tuple(levels)]))


def studies(spec: JobSpec, dataset: Dataset) -> list[Study]:
    """For each target and design: the levels pooled and, if there are several, also with EPO."""
    assert spec.factor
    assert spec.designs
    chains = tuple((*steps, EPO(factor=spec.factor)) for steps in spec.preprocessing or [()])
    corrected = spec.model_copy(update={"preprocessing": chains})
    return [
        Study(
            variant,
            dataset,
            partition_of(spec, dataset, target).model_copy(
                update={"design": (spec.factor, levels)}
            ),
        )
        for target in spec.targets
        for levels in spec.designs
        for variant in ([spec, corrected] if len(levels) > 1 else [spec])
    ]


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    assert spec.factor
    dataset = inputs.dataset(spec.dataset)
    searched = studies(spec, dataset)
    run_studies(searched, fan_out, baselines=False)
    roles = {(s, s.best): f"{spec.factor} {listing(_levels(s))}" for s in searched}
    assessments = {study: Assessment(study) for study in searched}
    saved = save_models(spec, roles, assessments, fan_out)
    targets, details = {}, {}
    for name in spec.targets:
        own = [study for study in searched if study.partition.target == name]
        # Test rows choose nothing: the best design has most levels, then the lowest nested error.
        widest = min(own, key=lambda s: (-len(_levels(s)), s.final.trials[s.best].nested))
        levels = levels_of(dataset, spec.factor, widest.final.rows.numbers)
        target: dict[str, Any] = {
            "predictive": assessments[widest].predictive,
            "factor": spec.factor,
            "levels": levels,
            "rows": row_counts(widest.final.rows, dataset),
            "designs": [
                _design_entry(study, levels, study.spec is not spec, saved.ids[study, study.best])
                for study in own
            ],
        }
        target["best"] = target["designs"][own.index(widest)]
        noted = [*notes.of_rows(widest), *notes.of_test_size(target["rows"]["test_samples"])]
        targets[name] = {"verdict": verdicts.of_robustness(name, target), "notes": noted} | target
        rows = widest.final.rows
        details[name] = {
            "samples": [dataset.samples[row] for row in rows.numbers[rows.test]],
            "levels": dataset.columns[spec.factor].labels[rows.numbers[rows.test]].tolist(),
            "reference": rows.reference[rows.test],
            "predicted": np.array([s.final.trials[s.best].fit["predicted"] for s in own]),
        } | {key: saved.details[widest][key] for key in ("spectra", "spectra_reference")}
    return Findings(targets, details, searched[0].final.rows.axis.values.tolist(), saved.files)


def _levels(study: Study) -> list[str]:
    assert study.partition.design
    return list(study.partition.design[1])


def _design_entry(
    study: Study, levels: list[str], corrected: bool, model_id: str
) -> dict[str, Any]:
    assert study.spec.factor
    rows = study.final.rows
    errors = study.final.trials[study.best].fit["predicted"] - rows.reference[rows.test]
    tested = study.dataset.columns[study.spec.factor].labels[rows.numbers[rows.test]]
    by_level = {
        level: rmse(errors[tested == level]) if level in tested else None for level in levels
    }
    return {
        "levels": _levels(study),
        "correction": "epo" if corrected else "none",
        "rmsep": by_level,
        "worst": max(error for error in by_level.values() if error is not None),
        "model_id": model_id,
        "best": candidate_entry(study, study.best, model_id),
    }
