"""The kinds `calibration` and `classification`: a search for each target, and its validation."""

from typing import Any

import numpy as np

from calq.arrays import Mask
from calq.dataset import Dataset
from calq.figures import expected_classes
from calq_tasks import notes, verdicts
from calq_tasks.assessment import Assessment
from calq_tasks.candidates import Candidate, chain_name
from calq_tasks.finished import Findings
from calq_tasks.rows import Rows
from calq_tasks.saving import Saved, save_models
from calq_tasks.scores import candidate_entry
from calq_tasks.search import screened
from calq_tasks.spec import JobSpec
from calq_tasks.studies import Study, partition_of, run_studies
from calq_tasks.trials import Board
from calq_tasks.units import FanOut, Inputs, Output

SAVED_OF_A_SWEEP, SAVED_OF_AUTO = 50, 3
_MOST_SUSPECTS = 200
_MOST_SPLIT_ROWS = 100_000
_SUSPECT_DEVIATIONS = 3.5


def studies(spec: JobSpec, dataset: Dataset) -> list[Study]:
    return [Study(spec, dataset, partition_of(spec, dataset, target)) for target in spec.targets]


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    searched = studies(spec, inputs.dataset(spec.dataset))
    run_studies(searched, fan_out)
    assessments = {study: Assessment(study) for study in searched}
    roles = {(study, each): role for study in searched for each, role in _roles(study).items()}
    saved = save_models(spec, roles, assessments, fan_out)
    targets, details = {}, {}
    for name, study in zip(spec.targets, searched, strict=True):
        details[name] = row_details(study, saved.details[study])
        details[name]["splits"] = _split_details(assessments[study]) if spec.repeats > 1 else []
        targets[name] = _target_entry(assessments[study], saved, details[name])
    return Findings(targets, details, searched[0].final.rows.axis.values.tolist(), saved.files)


def _roles(study: Study) -> dict[Candidate, str]:
    """The candidates that are saved, the best first."""
    roles = {study.best: "best"}
    roles.setdefault(study.plain, "baseline")
    leaders = study.ranked[: SAVED_OF_AUTO if study.spec.budget else SAVED_OF_A_SWEEP]
    for rank, candidate in enumerate(leaders, start=1):
        roles.setdefault(candidate, f"rank {rank}")
    return roles


def _target_entry(assessment: Assessment, saved: Saved, details: Output) -> dict[str, Any]:
    study = assessment.study
    entries = {
        candidate: candidate_entry(study, candidate, saved.ids.get((study, candidate)))
        for candidate in dict.fromkeys([*study.ranked, study.plain])
    }
    criteria, rows = study.spec.acceptance, study.splits[0].rows
    target: dict[str, Any] = {
        "predictive": assessment.predictive,
        "fails_on_test": assessment.fails_on_test,
        "rows": row_counts(rows, study.dataset),
        "best": entries[study.best],
        "baseline": entries[study.plain],
        "search": assessment.search,
        "validation": assessment.validation(),
        "comparison": assessment.comparison(),
        "acceptance": assessment.acceptance(criteria) if criteria else None,
        "suspects": _suspects(details, ~details["test"]),
        "test_suspects": _suspects(details, details["test"]),
        "screening": screening_entry(study, study.final),
        "candidates": [entries[candidate] for candidate in study.ranked],
    }
    if rows.trained:
        target["classes"] = list(rows.classes)
    verdict = verdicts.of_search(study, target)
    return {"verdict": verdict, "notes": list(notes.of_search(study, target))} | target


def row_counts(rows: Rows, dataset: Dataset) -> dict[str, Any]:
    return {
        "calibration": int(rows.calibration.sum()),
        "calibration_samples": rows.samples,
        "test": int(rows.test.sum()),
        "test_samples": len(np.unique(rows.groups[rows.test])),
        "missing_reference": rows.missing,
        "twins_left_out": [dataset.samples[row] for row in rows.twins],
    }


def screening_entry(study: Study, board: Board) -> list[dict[str, Any]]:
    if study.spec.budget:
        return []
    return [
        {
            "name": chain_name(candidate.steps),
            "preprocessing": candidate.to_json()["preprocessing"],
            "error_cv" if board.rows.trained else "rmsecv": board.trials[candidate].cv,
            "kept": rank < (study.spec.screen or 0),
        }
        for rank, candidate in enumerate(screened(study.spec, study.plain, board.trials))
    ]


def row_details(study: Study, finished: Output) -> Output:
    """The best candidate, row by row: the calibration rows, then the test rows."""
    rows, trial = study.final.rows, study.final.trials[study.best]
    order = np.concatenate([np.flatnonzero(rows.calibration), np.flatnonzero(rows.test)])
    return finished | {
        "samples": [study.dataset.samples[row] for row in rows.numbers[order]],
        "numbers": rows.numbers[order],
        "test": rows.test[order],
        "reference": rows.reference[order],
        "fitted": np.concatenate([trial.fit["fitted"], trial.fit["predicted"]]),
        "unseen": np.concatenate([trial.out_of_fold, trial.fit["predicted"]]),
        "classes": list(rows.classes),
        "trained": rows.trained,
    }


def _split_details(assessment: Assessment) -> list[Output]:
    """The test rows behind the figures of repeated splits, by each split's own winner."""
    study = assessment.study
    listed = max(1, _MOST_SPLIT_ROWS // len(study.final.rows.numbers))
    return [
        {
            "samples": [study.dataset.samples[row] for row in trial.rows.numbers[trial.rows.test]],
            "reference": trial.rows.reference[trial.rows.test].tolist(),
            "predicted": trial.fit["predicted"].tolist(),
        }
        for trial in assessment.winners[:listed]
    ]


def _suspects(details: Output, among: Mask) -> list[dict[str, Any]]:
    """Those of the marked rows that stand out, worst first. They stay in every figure."""
    calibration, unseen, reference = ~details["test"], details["unseen"], details["reference"]
    excess = {name: details[name] / (details[f"{name}_limit"] or np.inf) for name in ("t2", "q")}
    if details["trained"]:
        residuals = None
        excess["misclassified"] = 1.01 * (unseen != expected_classes(reference, details["trained"]))
    else:
        residuals = unseen - reference
        # The deviation of a normal with this median, which the suspects themselves do not move.
        deviation = 1.4826 * np.median(np.abs(residuals[calibration]))
        limit = max(_SUSPECT_DEVIATIONS * deviation, 1e-9 * np.ptp(reference[calibration]))
        excess["residual"] = np.abs(residuals) / limit
        lowest, highest = details["value_limits"]
        excess["range"] = np.abs(2 * details["fitted"] - lowest - highest) / (highest - lowest)
    worst = np.max(list(excess.values()), axis=0) * among
    return [
        {
            "sample": details["samples"][row],
            "row": int(details["numbers"][row]) + 1,
            "reasons": [name for name, ratios in excess.items() if ratios[row] > 1],
            "t2": float(details["t2"][row]),
            "q": float(details["q"][row]),
            "residual": None if residuals is None else float(residuals[row]),
        }
        for row in np.argsort(-worst, kind="stable")[:_MOST_SUSPECTS]
        if worst[row] > 1
    ]
