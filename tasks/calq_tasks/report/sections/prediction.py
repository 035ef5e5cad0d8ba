"""The report of a saved model's predictions."""

from calq.wording import within
from calq_tasks.report.catalogue import Entry
from calq_tasks.report.sections import validation
from calq_tasks.report.sections.parts import Chapter, Section, Table, first_of
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import NO_CLASS, NONE, count, fixed, number, percent, signed

_MOST_SAMPLES = 200
_FEW_SAMPLES = 25  # More would push the plots out of sight.


def chapter(subject: Subject) -> Chapter:
    figures = subject.target["validation"]
    sections = [Section("The new spectra", ["values", "labels", "outliers"])]
    if figures and "confusion" in figures:
        sections.append(Section("Validation", ["confusion", validation.by_class(figures)]))
    elif figures:
        sections.append(
            Section("Validation", ["predicted", "residuals", validation.significance(figures)])
        )
    answers = Section("Answers", [_samples(subject)])
    few = len(subject.target["samples"]) <= _FEW_SAMPLES
    sections = [answers, *sections] if few else [*sections, answers]
    return Chapter([_summary(figures)] if figures else [], sections)


def _summary(figures: Entry) -> Table:
    cells = {"Rows with a reference": count(figures["rows"])}
    if "confusion" in figures:
        cells["Error"] = percent(figures["error"])
        cells["Balanced error"] = percent(figures["balanced_error"])
    else:
        cells |= {
            "RMSEP": number(figures["rmsep"]),
            "Its 95 % interval": " to ".join(map(number, figures["rmsep_interval"] or ())) or NONE,
            "Bias": number(figures["bias"]),
            "R²": fixed(figures["r2"], 4),
            "RPD": fixed(figures["rpd"], 1),
            "References inside their interval": percent(figures["coverage"]),
        }
    note = "Outliers are included. Rows that the model was calibrated on would flatter it."
    return Table("", list(cells), [list(cells.values())], note, words=())


def _samples(subject: Subject) -> Table:
    samples = shown = subject.target["samples"]
    numeric = "value" in samples[0]
    note = "Replicates are averaged." if numeric else "Replicates vote; a tie gives no class."
    if len(samples) > _MOST_SAMPLES:
        shown = sorted(samples, key=lambda sample: not sample["outlier"])[:_MOST_SAMPLES]
        note = f"{first_of(len(shown), len(samples), 'samples.csv')}Outliers come first. {note}"

    def answer(sample: Entry) -> list[str]:
        if not numeric:
            return [NO_CLASS if sample["label"] is None else sample["label"]]
        width = sample["high"] - sample["low"]
        value, low, high = (signed(within(sample[k], width)) for k in ("value", "low", "high"))
        return [value, f"{low} to {high}"]

    rows = [
        [s["sample"], *answer(s), count(s["replicates"]), "Outlier" if s["outlier"] else ""]
        for s in shown
    ]
    header = ["Sample", subject.name, *["95 % interval"] * numeric, "Spectra", "Flag"]
    return Table("", header, rows, note, words=(0, 4) if numeric else (0, 1, 3))
