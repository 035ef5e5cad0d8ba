"""What a result means, in plain words."""

from typing import Any

import numpy as np

from calq.errors import listing
from calq.figures import rpd_band
from calq_tasks.repertoire import flat_rows
from calq_tasks.studies import Study

Entry = dict[str, Any]
_FEW_TEST_SAMPLES = 20
_POORLY_FOUND = 0.5
_MOST_CODES = 10
_SAMPLES_FOR_AN_INTERVAL = 19


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def _useless(name: str) -> str:
    return (
        f"Nothing that was tried predicts {name} from these spectra: out of fold, no model is "
        "clearly better than a guess. Do not use these models."
    )


def of_search(study: Study, target: Entry) -> str:
    sentences = [_classified(study, target) if "classes" in target else _predicted(study, target)]
    if target["predictive"] is False:
        sentences.insert(0, _useless(study.partition.target))
    elif target["fails_on_test"]:
        sentences.insert(
            0,
            "The best model cross-validates, but on the test set it is no better than a guess. "
            "Find out how the test samples differ before you use it.",
        )
    elif comparison := _against_plain(study, target):
        sentences.append(comparison)
    if acceptance := target["acceptance"]:
        failed = [c["criterion"] for c in acceptance["criteria"] if not c["passed"]]
        sentences.append(
            "It passes the acceptance criteria."
            if acceptance["passed"]
            else f"It fails the acceptance criteria ({listing(failed or ['it predicts nothing'])})."
        )
    return " ".join(sentences)


def _where(study: Study, target: Entry) -> str:
    samples = counted(target["rows"]["test_samples"], "test sample")
    if study.spec.repeats > 1:
        return f"Over {study.spec.repeats} random splits of {samples}, each split's own winner"
    return f"On {samples} that had no part in choosing it, the best model"


def _predicted(study: Study, target: Entry) -> str:
    search, name = target["search"], study.partition.target
    if not target["validation"]:
        return (
            f"With no test set, nested cross-validation puts the error of predicting {name} at "
            f"{search['rmsecv_search']:.3g}."
        )
    sentence = f"{_where(study, target)} predicts {name} with an RMSEP of {search['rmsep']:.3g}"
    if study.spec.repeats > 1:
        sentence += f" on average (worst {search['spread']['rmsep']['worst']:.3g})"
    elif interval := target["validation"]["rmsep_interval"]:
        sentence += f" (95 % interval {interval[0]:.3g} to {interval[1]:.3g})"
    if search["rpd"] is not None:
        sentence += f". Its RPD of {search['rpd']:.1f} is {rpd_band(search['rpd'])}"
    return sentence + "."


def _classified(study: Study, target: Entry) -> str:
    search, name = target["search"], study.partition.target
    missed = "".join(
        f' It finds only {percent(share)} of the class "{label}".'
        for label, share in search["sensitivity"].items()
        if share is not None and share < _POORLY_FOUND
    )
    if not target["validation"]:
        return (
            f"With no test set, nested cross-validation gets {name} wrong for "
            f"{percent(search['error_search'])} of the spectra.{missed}"
        )
    low, high = target["validation"]["error_interval"]
    if study.spec.repeats > 1:
        spread = f" on average (worst {percent(search['spread']['error_test']['worst'])})"
    else:
        spread = f" (95 % interval {percent(low)} to {percent(high)})"
    error = percent(search["error_test"])
    return f"{_where(study, target)} gets {name} wrong for {error} of the spectra{spread}.{missed}"


def _against_plain(study: Study, target: Entry) -> str | None:
    baseline, comparison = target["baseline"], target["comparison"]
    trained = study.final.rows.trained
    plain = "PLS" if not trained else "PLS-DA" if trained > 1 else baseline["model"]["method"]
    if comparison is None:
        several = len(target["candidates"]) > 1 and study.best == study.plain
        return f"It is plain {plain}: nothing else was clearly better." if several else None
    figure = percent(baseline["error_test"]) if trained else f"{baseline['rmsep']:.3g}"
    if not comparison["significant"]:
        return f"Plain {plain} gives {figure}; the difference could be chance."
    side = "better" if comparison["better"] else "worse"
    p = "p < 0.001" if comparison["p"] < 0.001 else f"p = {comparison['p']:.2g}"
    return f"That is {side} than plain {plain}, at {figure} ({p})."


def row_notes(name: str, rows: Entry) -> list[str]:
    notes = []
    if rows["missing_reference"]:
        notes.append(f"Left out for having no {name}: {counted(rows['missing_reference'], 'row')}.")
    if twins := rows["twins_left_out"]:
        notes.append(
            "Left out of the calibration for sharing a sample id or a spectrum with a test row: "
            f"{counted(len(twins), 'row')} ({listing(dict.fromkeys(twins))})."
        )
    return notes


def few_tested(samples: int) -> list[str]:
    few = 0 < samples < _FEW_TEST_SAMPLES
    return [f"A test set of {counted(samples, 'sample')} gives rough figures."] if few else []


def _named(suspects: list[Entry]) -> str:
    samples = list(dict.fromkeys(suspect["sample"] for suspect in suspects))
    return ", ".join(samples[:6]) + (" and others" if samples[6:] else "")


def _data_notes(study: Study) -> list[str]:
    notes, rows = [], study.final.rows
    if study.spec.budget and not study.spec.preprocessing:
        for row in flat_rows(study.dataset, rows)[:1]:
            place = study.dataset.place(row)
            notes.append(f"No scatter correction was tried, since a spectrum is flat: {place}.")
    values = np.unique(rows.reference)
    counting = values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counting and len(values) <= _MOST_CODES and not rows.trained:
        notes.append("If these numbers are codes for classes, set `kind` to classification.")
    return notes


def notes(study: Study, target: Entry) -> list[str]:
    rows, validation = target["rows"], target["validation"] or {}
    notes = row_notes(study.partition.target, rows)
    if suspects := _named(target["suspects"]):
        notes.append(
            f"Calibration samples that stand out, and are still in the model: {suspects}. "
            "Check them; `exclude` leaves samples out."
        )
    if suspects := _named(target["test_suspects"]):
        notes.append(f"Test samples that stand out, and count in the figures: {suspects}.")
    notes += _data_notes(study)
    for figure, finding in {
        "bias": "The test set's bias differs significantly from 0.",
        "slope": "The test set's slope differs significantly from 1.",
        "sep": "The test set's SEP is significantly larger than the cross-validated error.",
    }.items():
        if (validation.get(f"{figure}_test") or {}).get("significant"):
            notes.append(finding)
    notes += few_tested(validation.get("samples", 0))
    if "classes" not in target and rows["calibration_samples"] < _SAMPLES_FOR_AN_INTERVAL:
        notes.append("With so few calibration samples, prediction intervals cover less than 95 %.")
    return notes


def of_selection(target: Entry, points: int) -> str:
    sizes = sorted(len(each["variables"]) for each in target["candidates"])
    kept = f"{sizes[0]:,}" if sizes[0] == sizes[-1] else f"from {sizes[0]:,} to {sizes[-1]:,}"
    who = "The selector keeps" if len(sizes) == 1 else f"The {len(sizes):,} selections keep"
    return (
        f"{who} {kept} of the {points:,} variables. A selector's own RMSECV is optimistic: "
        "run a calibration to learn how well the chosen variables predict."
    )


def of_robustness(name: str, target: Entry) -> str:
    def described(design: Entry) -> str:
        corrected = " with EPO" if design["correction"] == "epo" else ""
        return f"{target['factor']} {listing(design['levels'])}{corrected}"

    first, best = target["designs"][0], target["best"]
    level = next(level for level, error in first["rmsep"].items() if error == first["worst"])
    verdict = (
        f"Calibrated at {described(first)}, the RMSEP on unseen samples is at worst "
        f"{first['worst']:.3g}, at {level}."
    )
    if target["predictive"] is False:
        return f"{_useless(name)} {verdict}"
    if best is first:
        return verdict
    return f"{verdict} Calibrated at {described(best)}, it is at worst {best['worst']:.3g}."


def of_prediction(answer: Entry) -> str:
    flagged = sum(row["outlier"] for row in answer["predictions"])
    verdict = (
        f"Predicted {answer['target']} for {counted(len(answer['predictions']), 'row')}, "
        f"of which {flagged or 'none'} lay outside the calibration's limits."
    )
    if validation := answer["validation"]:
        figure = (
            f"the RMSEP is {validation['rmsep']:.3g}"
            if "rmsep" in validation
            else f"{percent(validation['error'])} are misclassified"
        )
        verdict += f" On the {validation['rows']:,} with a reference, {figure}."
    return verdict


def of_transfer(target: Entry) -> str:
    best, pairs = target["best"], counted(len(target["pairs"]), "paired sample")
    verdict = f"Transferred by the method {best['transfer']['method']}, from {pairs}."
    if any(other["error"] < best["error"] for other in target["candidates"]):
        verdict += " It is the simplest that is not significantly worse than the best."
    if target["error_before"] is not None:
        verdict += (
            f" The two instruments' predictions differed by {target['error_before']:.3g}, and on "
            f"held-out pairs now differ by {best['error']:.3g} (root mean squares)."
        )
        if best["error"] > 0.9 * target["error_before"]:
            verdict += " That is no real gain: check that each id is one sample on both."
    return verdict + " Check the new model on samples with reference values."
