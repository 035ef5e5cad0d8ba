"""What a result means, in plain words."""

from collections.abc import Iterator
from math import inf
from typing import Any

from calq.errors import listing
from calq.figures import rpd_band
from calq.prediction import SEEN_BEFORE
from calq.wording import counted, significant
from calq_tasks.studies import Study

Entry = dict[str, Any]
_POORLY_FOUND = 0.5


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
        sentences.append(_accepted(acceptance, target))
    return " ".join(sentences)


def _accepted(acceptance: Entry, target: Entry) -> str:
    if not acceptance["passed"]:
        failed = [c["criterion"] for c in acceptance["criteria"] if not c["passed"]]
        return f"It fails the acceptance criteria ({listing(failed or ['it predicts nothing'])})."
    limits = {c["criterion"]: c["limit"] for c in acceptance["criteria"]}
    validation, search = target["validation"], target["search"]
    interval = validation.get("rmsep_interval") or validation.get("error_interval") or [inf]
    allowed = limits.get("max_rmsep", limits.get("max_error", inf))
    if "min_rpd" in limits:
        allowed = min(allowed, search["rmsep"] * search["rpd"] / limits["min_rpd"])
    doubt = ", though the test set is too small to be sure" if interval[-1] > allowed else ""
    return f"It passes the acceptance criteria{doubt}."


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
            f"{significant(search['rmsecv_search'])}."
        )
    sentence = (
        f"{_where(study, target)} predicts {name} with an RMSEP of {significant(search['rmsep'])}"
    )
    if study.spec.repeats > 1:
        sentence += f" on average (worst {significant(search['spread']['rmsep']['worst'])})"
    elif interval := target["validation"]["rmsep_interval"]:
        sentence += f" (95 % interval {significant(interval[0])} to {significant(interval[1])})"
    if search["rpd"] is not None and target["validation"]["rmsep_interval"]:
        sentence += f". Its RPD of {search['rpd']:.1f} is {rpd_band(search['rpd'])}"
    return sentence + "."


def _classified(study: Study, target: Entry) -> str:
    search, name = target["search"], study.partition.target
    missed = "".join(f" {sentence}" for sentence in _behind_the_error(search))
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


def _behind_the_error(search: Entry) -> Iterator[str]:
    """What one error rate over all classes hides."""
    for label, share in search["sensitivity"].items():
        if share is None:
            yield f'The class "{label}" was not tested.'
        elif share < _POORLY_FOUND:
            found = f"only {percent(share)}" if share else "none"
            yield f'It finds {found} of the class "{label}".'
    if len(search["specificity"]) == 1:
        ((label, share),) = search["specificity"].items()
        if share is None:
            yield f'Only "{label}" was tested, so nothing shows that it rejects anything else.'
        elif share < _POORLY_FOUND:
            yield f'It takes {percent(1 - share)} of the other spectra for "{label}".'


def _against_plain(study: Study, target: Entry) -> str | None:
    baseline, comparison = target["baseline"], target["comparison"]
    trained = study.final.rows.trained
    plain = "PLS" if not trained else "PLS-DA" if trained > 1 else baseline["model"]["method"]
    if comparison is None:
        several = len(target["candidates"]) > 1 and study.best == study.plain
        return f"It is plain {plain}: nothing else was clearly better." if several else None
    figure = percent(baseline["error_test"]) if trained else significant(baseline["rmsep"])
    if not comparison["statistic"]:
        return f"Plain {plain} does as well."
    if not comparison["significant"]:
        return f"Plain {plain} gives {figure}; the difference could be chance."
    side = "better" if comparison["better"] else "worse"
    p = "p < 0.001" if comparison["p"] < 0.001 else f"p = {comparison['p']:.2g}"
    return f"That is {side} than plain {plain}, at {figure} ({p})."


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
        f"{significant(first['worst'])}, at {level}."
    )
    if target["predictive"] is False:
        return f"{_useless(name)} {verdict}"
    if best is first:
        return verdict
    return (
        f"{verdict} Calibrated at {described(best)}, it is at worst {significant(best['worst'])}."
    )


def of_prediction(answer: Entry) -> str:
    flagged = sum(row["outlier"] for row in answer["predictions"])
    verdict = (
        f"Predicted {answer['target']} for {counted(len(answer['predictions']), 'row')}, "
        f"of which {flagged or 'none'} lay outside the calibration's limits."
    )
    if validation := answer["validation"]:
        figure = (
            f"the RMSEP is {significant(validation['rmsep'])}"
            if "rmsep" in validation
            else f"{percent(validation['error'])} are misclassified"
        )
        verdict += f" On the {validation['rows']:,} with a reference, {figure}."
    if SEEN_BEFORE in answer["notes"]:
        verdict += " That is no independent test: the model was made from this dataset."
    return verdict


def of_transfer(target: Entry) -> str:
    best, pairs = target["best"], counted(len(target["pairs"]), "paired sample")
    verdict = f"Transferred by the method {best['transfer']['method']}, from {pairs}."
    errors = [candidate["error"] for candidate in target["candidates"]]
    if min(errors) < errors[0]:
        verdict += " It is the simplest that is not significantly worse than the best."
    if target["error_before"] is not None:
        verdict += (
            f" The two instruments' predictions differed by {significant(target['error_before'])}, "
            f"and on held-out pairs now differ by {significant(best['error'])} "
            "(root mean squares). "
            f"The 95 % interval of a prediction is now ± {significant(target['half_width'])}."
        )
        if best["error"] > 0.9 * target["error_before"]:
            verdict += " That is no real gain: check that each id is one sample on both."
    return verdict + " Check the new model on samples with reference values."
