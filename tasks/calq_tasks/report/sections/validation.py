"""The tables of an independent test, which searches and predictions share."""

from calq.wording import within
from calq_tasks.report.catalogue import Entry
from calq_tasks.report.sections.parts import Table
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import NONE, count, fixed, number, p_value, percent, signed

_MOST_CLASSES = 100


def significance(validation: Entry | None, pooled: bool = False) -> Table:
    found = validation or {}
    questions = {
        "bias": ("Bias", "Does it differ from 0? (t test)", number),
        "slope": ("Slope", "Does it differ from 1? (t test)", fixed),
        "sep": ("SEP", "Is it larger than the cross-validated error? (F test)", number),
    }
    rows = [
        [
            name,
            shown(found[figure]),
            question,
            fixed(test["statistic"], 2),
            p_value(test["p"]),
            "Yes: look into it" if test["significant"] else "No",
        ]
        for figure, (name, question, shown) in questions.items()
        if (test := found.get(f"{figure}_test"))
    ]
    return Table(
        "Validation tests",
        ["Figure", "Value", "Question", "Statistic", "p", "Answer"],
        rows,
        "Of all the splits' test predictions together. "
        * pooled
        + f"At the 5 % level, on {count(found.get('samples'))} samples, with replicates averaged. "
        "Bias is the mean of predicted − reference, SEP their standard deviation, and the slope "
        "that of reference on predicted.",
        words=(0, 2, 5),
    )


def references(subject: Subject) -> Table:
    values, test = subject.details["reference"], subject.details["test"]

    def shown(value: float) -> str:
        return signed(within(value, values.max() - values.min()))

    rows = [
        [name, count(len(own)), *map(shown, (own.min(), own.max(), own.mean(), own.std(ddof=1)))]
        for name, own in {"Calibration": values[~test], "Test": values[test]}.items()
        if len(own) > 1
    ]
    return Table(
        f"Reference values of {subject.name}",
        ["Set", "Spectra", "Lowest", "Highest", "Mean", "Standard deviation"],
        rows,
        "Outside the calibration's range, the model extrapolates.",
    )


def by_class(figures: Entry) -> Table:
    matrix = figures["confusion"]
    rows = [
        [
            name,
            count(sum(counts)),
            *(
                percent(figures[figure][name]) if name in figures[figure] else NONE
                for figure in ("sensitivity", "specificity")
            ),
        ]
        for name, counts in zip(matrix["classes"][:_MOST_CLASSES], matrix["counts"], strict=False)
    ]
    return Table(
        "Each class",
        ["Class", "Spectra", "Sensitivity", "Specificity"],
        rows,
        "Of the rows in the confusion matrix. Sensitivity is the share of a class's spectra that "
        "were given to it; specificity, the share of the others that were not."
        + f" Only the first {_MOST_CLASSES} are shown."
        * (len(rows) < len(matrix["classes"])),
        beside=True,
    )
