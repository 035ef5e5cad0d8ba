"""A candidate's entry in a result: what it is, and its figures over the splits."""

from dataclasses import asdict
from statistics import harmonic_mean
from typing import Any

import numpy as np

from calq.arrays import Floats
from calq.dataset import Dataset
from calq.figures import ClassFigures, RegressionFigures, confusion_counts, expected_classes
from calq_tasks.candidates import Candidate
from calq_tasks.rows import Rows
from calq_tasks.studies import Study
from calq_tasks.trials import Trial
from calq_tasks.units import Output

_TEST_FIGURES = {"rmsep": "rmse", "r2p": "r2"} | {
    n: n for n in ("r", "sep", "bias", "slope", "rpd")
}
_LARGER_IS_BETTER = {"r2c", "r2p", "r", "rpd"}
_IDEAL = {"bias": 0.0, "slope": 1.0}


def listed(array: np.ndarray | None) -> list | None:
    return None if array is None else array.tolist()


def selection_entry(selection: Output | None, axis: Floats) -> dict[str, Any]:
    selection = selection or {"variables": slice(None)}
    return {
        "variables": axis[selection["variables"]].tolist(),
        "importance": listed(selection.get("importance")),
        "standard_error": listed(selection.get("standard_error")),
        "threshold": selection.get("threshold"),
        "selection_curves": {k: curve.tolist() for k, curve in selection.get("curves", {}).items()},
    }


def split_figures(trial: Trial) -> dict[str, Any]:
    rows = trial.rows
    fitted, calibration = trial.fit["fitted"], rows.reference[rows.calibration]
    if rows.trained:
        tested = class_figures([trial])
        return {
            "error_train": float(np.mean(fitted != calibration)),
            "error_cv": trial.cv,
            "error_nested": trial.nested,
            "error_test": tested.error if tested else None,
            "balanced_error_test": tested.balanced_error if tested else None,
        }
    own = RegressionFigures.of(fitted, calibration)
    test = rows.test.any() and RegressionFigures.of(
        trial.fit["predicted"], rows.reference[rows.test]
    )
    return {
        "rmsec": own.rmse,
        "r2c": own.r2,
        "rmsecv": trial.cv,
        "rmsecv_nested": trial.nested,
        **{name: getattr(test, figure, None) for name, figure in _TEST_FIGURES.items()},
    }


def class_figures(trials: list[Trial], out_of_fold: bool = False) -> ClassFigures | None:
    """Of the test rows of all these splits together, or else of their calibration rows."""
    rows = trials[0].rows
    if not out_of_fold and not rows.test.any():
        return None
    counts = [
        confusion_counts(
            trial.out_of_fold if out_of_fold else trial.fit["predicted"],
            trial.rows.reference[trial.rows.calibration if out_of_fold else trial.rows.test],
            len(rows.classes),
            rows.trained,
        )
        for trial in trials
    ]
    return ClassFigures.of(np.sum(counts, axis=0), rows.classes)


def over_splits(trials: list[Trial]) -> dict[str, Any]:
    """The mean of each figure, with its spread and a row for each split."""
    figures = [split_figures(trial) for trial in trials]
    spread = {name: _spread(name, [row[name] for row in figures]) for name in figures[0]}
    entry: dict[str, Any] = {name: each and each["mean"] for name, each in spread.items()}
    if trials[0].rows.trained:
        pooled = class_figures(trials) or class_figures(trials, out_of_fold=True)
        assert pooled
        entry |= {k: asdict(pooled)[k] for k in ("sensitivity", "specificity", "confusion")}
    entry["spread"] = spread if len(trials) > 1 else None
    entry["repeats"] = [
        {"repeat": repeat, "components": _components(trial), **row}
        for repeat, (trial, row) in enumerate(zip(trials, figures, strict=True), start=1)
    ]
    return entry


def _spread(name: str, figures: list[float | None]) -> dict[str, float] | None:
    values = [value for value in figures if value is not None]
    if not values:
        return None
    if name in _LARGER_IS_BETTER:
        worst = min(values)
    else:
        worst = max(values, key=lambda value: abs(value - _IDEAL.get(name, 0.0)))
    deviation = float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
    # A plain mean of RPDs would be ruled by the luckiest splits.
    mean = harmonic_mean(values) if name == "rpd" else sum(values) / len(values)
    return {"mean": float(mean), "sd": deviation, "worst": worst}


def _components(trial: Trial) -> int | None:
    components = trial.fit["setting"].get("components")
    return None if components is None else int(components)


def wrong_test_rows(trial: Trial) -> np.ndarray:
    rows = trial.rows
    return trial.fit["predicted"] != expected_classes(rows.reference[rows.test], rows.trained)


def misclassified(trials: list[Trial], dataset: Dataset) -> list[dict[str, Any]]:
    """The samples that were ever misclassified in a test set, most often first."""
    rows: Rows = trials[0].rows
    tested, wrong = np.zeros((2, len(rows.numbers)), dtype=np.int64)
    for trial in trials:
        tested[trial.rows.test] += 1
        wrong[trial.rows.test] += wrong_test_rows(trial)
    samples: dict[str, dict[str, Any]] = {}
    for row in np.flatnonzero(np.isin(rows.groups, rows.groups[wrong > 0])):
        name, true = dataset.samples[rows.numbers[row]], rows.classes[int(rows.reference[row])]
        entry = samples.setdefault(name, {"sample": name, "class": true, "tested": 0, "wrong": 0})
        entry["tested"] += int(tested[row])
        entry["wrong"] += int(wrong[row])
    shares = [e | {"share": e["wrong"] / e["tested"]} for e in samples.values() if e["wrong"]]
    return sorted(shares, key=lambda entry: -entry["share"])


def candidate_entry(study: Study, candidate: Candidate, model_id: str | None) -> dict[str, Any]:
    final, trials = study.final.trials[candidate], [b.trials[candidate] for b in study.splits]
    entry = {
        **candidate.to_json(),
        "model_id": model_id,
        "components": _components(final),
        "setting": final.fit["setting"],
        **over_splits(trials),
        "error_cv_curve" if final.rows.trained else "rmsecv_curve": final.fit["curve"],
        "grid": final.fit["grid"],
        **selection_entry(final.selection, final.rows.axis.values),
    }
    if final.fit["convergence"] is not None:
        entry["convergence"] = [trial.fit["convergence"].tolist() for trial in trials]
    if final.rows.trained:
        entry["misclassified"] = misclassified(trials, study.dataset)
    return entry
