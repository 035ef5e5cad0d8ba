"""The report of a calibration or a classification."""

from collections.abc import Callable
from typing import Any

from calq_tasks.report.catalogue import Entry, plots_of
from calq_tasks.report.sections import validation
from calq_tasks.report.sections.parts import Chapter, Part, Section, Table, first_of
from calq_tasks.report.sections.selection import chosen_bands, screening
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import NONE, count, fixed, number, percent, rows_used

_MOST_CANDIDATES, _MOST_SAMPLES = 15, 12

Columns = dict[str, tuple[str, Callable[[Any], str]]]
_REGRESSION: Columns = {
    "rmsec": ("RMSEC", number),
    "rmsecv": ("Own RMSECV", number),
    "rmsecv_nested": ("Nested RMSECV", number),
    "rmsep": ("RMSEP", number),
    "r2p": ("Test R²", lambda value: fixed(value, 4)),
    "rpd": ("RPD", lambda value: fixed(value, 1)),
}
_CLASSES: Columns = {
    "error_train": ("Training error", percent),
    "error_cv": ("Own CV error", percent),
    "error_nested": ("Nested CV error", percent),
    "error_test": ("Test error", percent),
    "balanced_error_test": ("Balanced test error", percent),
}
_MEANINGS = {
    "rmsec": "RMSE is the root mean square error in the target's unit: of the fit (C), of "
    "cross-validation (CV), and of predicting the test set (P).",
    "rpd": "RPD is the test references' standard deviation over RMSEP.",
    "balanced_error_test": "The balanced error gives each class the same weight.",
}
_CRITERIA: Columns = {
    "max_rmsep": ("RMSEP at most", number),
    "max_sep": ("SEP at most", number),
    "max_bias": ("Bias, of either sign, at most", number),
    "min_rpd": ("RPD at least", number),
    "min_r2p": ("Test R² at least", lambda value: fixed(value, 4)),
    "max_error": ("Test error at most", percent),
    "min_sensitivity": ("Every class's sensitivity at least", percent),
    "min_specificity": ("Every class's specificity at least", percent),
}
_REASONS = {
    "t2": "high T²",
    "q": "high Q",
    "range": "outside the calibrated range",
    "residual": "large residual",
    "misclassified": "misclassified",
}


def chapter(subject: Subject) -> Chapter:
    target = subject.target
    judged: list[Part]
    if subject.classifies:
        judged = ["confusion", validation.by_class(target["search"]), "distances"]
    else:
        judged = [
            "predicted",
            "residuals",
            validation.significance(target["validation"], subject.repeated),
            validation.references(subject),
        ]
    sections = [
        Section("Validation", [*judged, "repeats", _misclassified(subject)]),
        Section("The best model", ["spectra", "tuning", "outliers", *_suspects(subject)]),
        Section(
            "Variables", [("importance", "cars_path"), chosen_bands(subject, _selecting(subject))]
        ),
        Section(
            "The search", ["ranking", "sweep", _ranking(subject), screening(target), "convergence"]
        ),
    ]
    summary = [_beside_plain(subject), _acceptance(target)]
    return Chapter(summary, sections, _own_error(subject))


def _selecting(subject: Subject) -> list[Entry]:
    """The best, and the candidates whose variables are plotted."""
    ranks = [
        plot.rank
        for plot in plots_of(subject.result | {"targets": {subject.name: subject.target}})
        if plot.name == "importance" and plot.rank
    ]
    entries = [subject.target["best"], *(subject.target["candidates"][r - 1] for r in ranks)]
    return list({entry["name"]: entry for entry in entries}.values())


def _columns(subject: Subject) -> Columns:
    """Without a test set, its columns would be empty."""
    columns = _CLASSES if subject.classifies else _REGRESSION
    return {
        key: column for key, column in columns.items() if subject.target["best"][key] is not None
    }


def _header(columns: Columns) -> list[str]:
    return ["Variables", "Components", *(t for t, _ in columns.values())]


def _figures(entry: Entry, columns: Columns) -> list[str]:
    sizes = [count(len(entry["variables"])) if "variables" in entry else NONE]
    figures = [shown(entry[key]) for key, (_, shown) in columns.items()]
    return [*sizes, count(entry.get("components")), *figures]


def _named(subject: Subject, entry: Entry) -> tuple[str, str]:
    """What heads a candidate's row, and what stands under it."""
    role = subject.role(entry)
    return (role[0].upper() + role[1:], entry["name"]) if role else (entry["name"], "")


def _beside_plain(subject: Subject) -> Table:
    target, columns = subject.target, _columns(subject)
    entries = {_named(subject, target[role]): target[role] for role in ("best", "baseline")}
    note = f"Models were {rows_used(target['rows'])}."
    if subject.repeated:
        note = f"Means over {subject.spec['repeats']:,} splits, each {rows_used(target['rows'])}."
        note += " The saved model was then fitted on all rows."
        if len(target["candidates"]) > 1:
            winners = "Winners", "each split's own winner: the verdict's figure"
            entries = {winners: target["search"]} | entries
    meanings = " ".join(_MEANINGS[key] for key in columns if key in _MEANINGS)
    return Table(
        "",
        ["Model", *_header(columns)],
        [[name, *_figures(entry, columns)] for (name, _), entry in entries.items()],
        f"{note} {meanings} The best model's id is {target['best']['model_id']}.",
        details=[detail for _, detail in entries],
    )


def _own_error(subject: Subject) -> list[str]:
    search = subject.target["search"]
    if len(subject.target["candidates"]) < 2 and not subject.target["screening"]:
        return []
    error = (
        percent(search["error_search"]) if subject.classifies else number(search["rmsecv_search"])
    )
    return [
        f"The search tried {search['tried']:,} candidates, and the best of many looks better than "
        "it is. With the winner chosen again on resampled calibration samples, and scored on those "
        f"left out, the search's own error is {error}."
    ]


def _acceptance(target: Entry) -> Table:
    rows = []
    for check in (target["acceptance"] or {}).get("criteria", ()):
        name, shown = _CRITERIA.get(check["criterion"], (check["criterion"], number))
        outcome = "Pass" if check["passed"] else "Fail"
        rows.append([f"{name} {shown(check['limit'])}", shown(check["value"]), outcome])
    return Table("", ["Acceptance criterion", "Test set", "Outcome"], rows, words=(0, 2))


def _ranking(subject: Subject) -> Table:
    total, shown = len(subject.target["candidates"]), subject.leaders(_MOST_CANDIDATES)
    columns = {k: column for k, column in _columns(subject).items() if k in subject.errors}
    rows = [[count(rank), _named(subject, e)[0], *_figures(e, columns)] for rank, e in shown]
    return Table(
        "Candidates",
        ["Rank", "Preprocessing | selector | model", *_header(columns)],
        rows if total > 1 else [],
        first_of(sum(bool(rank) for rank, _ in shown), total, "metrics.csv")
        + "Ranked by nested cross-validation."
        + (
            " The best is the simplest candidate that is not clearly worse than the first."
            if subject.target["candidates"][0]["name"] != subject.target["best"]["name"]
            else ""
        ),
        words=(1,),
        details=[_named(subject, entry)[1] for _, entry in shown],
    )


def _suspects(subject: Subject) -> list[Table]:
    details = subject.details
    limits = (
        f"Rows count spectra from 1. The limits are {number(details['t2_limit'])} for T² and "
        f"{number(details['q_limit'])} for Q."
    )

    def table(key: str, title: str, note: str) -> Table:
        suspects = subject.target[key]
        rows = [
            [
                suspect["sample"],
                count(suspect["row"]),
                ", ".join(_REASONS.get(reason, reason) for reason in suspect["reasons"]),
                number(suspect["t2"]),
                number(suspect["q"]),
                *([] if subject.classifies else [number(suspect["residual"])]),
            ]
            for suspect in suspects[:_MOST_SAMPLES]
        ]
        more = f"The worst {len(rows)}; the job's result has more. " * (len(rows) < len(suspects))
        header = ["Sample", "Row", "Why", "T²", "Q", *([] if subject.classifies else ["Residual"])]
        return Table(title, header, rows, f"{more}{note} {limits}", words=(0, 2))

    return [
        table(
            "suspects",
            "Calibration samples that stand out",
            "They are still in the model, and judged out of fold. Check the sample and its "
            "reference value before you exclude one.",
        ),
        table("test_suspects", "Test samples that stand out", "They count in every test figure."),
    ]


def _misclassified(subject: Subject) -> Table:
    samples = subject.target["best"].get("misclassified", [])
    rows = [
        [each["sample"], each["class"], count(each["tested"]), count(each["wrong"])]
        for each in samples[:_MOST_SAMPLES]
    ]
    return Table(
        "Test samples that the best model misclassified",
        ["Sample", "True class", "Times tested", "Wrong"],
        rows,
        first_of(len(rows), len(samples), "misclassified.csv")
        + "A sample that is wrong in split after split may be wrongly labelled." * subject.repeated,
        words=(0, 1),
    )
