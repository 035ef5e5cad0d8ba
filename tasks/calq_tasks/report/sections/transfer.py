"""The report of a calibration transfer."""

from calq.errors import listing
from calq_tasks.report.sections.parts import Chapter, Section, Table
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import number


def chapter(subject: Subject) -> Chapter:
    target = subject.target
    before, best = target["error_before"], target["best"]
    header = ["Method", "Held-out difference"]
    rows = [[f"Chosen: {best['name']}", number(best["error"])]]
    compared = "spectra" if before is None else f"predictions of {subject.name}"
    summary = Table(
        "",
        header,
        rows + ([] if before is None else [["No transfer", number(before)]]),
        f"The root mean square difference between the two instruments' {compared}, on pairs that "
        f"the transfer was not fitted on. The new model's id is {target['model_id']}.",
    )
    tried = [[each["name"], number(each["error"])] for each in target["candidates"]]
    methods = Table(
        "Methods tried",
        header,
        tried if len(tried) > 1 else [],
        "The first was chosen: the simplest that is not significantly worse than the lowest.",
    )
    pairs = Table("", ["Paired samples"], [[listing(target["pairs"], 100)]])
    return Chapter(
        [summary], [Section("The transfer", ["agreement", "instruments", methods, pairs])]
    )
