"""The report of a robustness study."""

from calq.wording import BEST_DESIGN
from calq_tasks.report.sections.parts import Chapter, Section, Table, first_of
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import count, design_name, number

_MOST_DESIGNS = 30


def chapter(subject: Subject) -> Chapter:
    target = subject.target
    shown = sorted(target["designs"], key=lambda each: each["worst"])[:_MOST_DESIGNS]
    rows = [
        [
            design_name(design) + " (best)" * (design == target["best"]),
            count(design["best"]["components"]),
            number(design["best"]["rmsecv_nested"]),
            number(design["worst"]),
        ]
        for design in shown
    ]
    designs = Table(
        "Designs, by their worst RMSEP",
        [
            f"Calibrated at {target['factor']}",
            "Components",
            "Nested RMSECV",
            "Worst RMSEP",
        ],
        rows,
        first_of(len(rows), len(target["designs"]), "metrics.csv")
        + "Cross-validation sees only a design's own levels, so it cannot warn of the others. The "
        f"test set has {target['rows']['test_samples']:,} samples, and it also orders this table, "
        f"so small differences may be chance. {BEST_DESIGN}",
        details=[f"{design['best']['name']}, model {design['model_id']}" for design in shown],
    )
    sections = [
        Section(f"Robustness to {target['factor']}", ["robustness", "levels", designs]),
        Section("The data", ["spectra"]),
    ]
    return Chapter([], sections)
