"""The report of a robustness study."""

from calq_tasks.report.sections.parts import Chapter, Section, Table, first_of
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import count, design_name, number

_MOST_DESIGNS = 30


def chapter(subject: Subject) -> Chapter:
    target = subject.target
    rows = [
        [
            design_name(design),
            f"{design['best']['name']}\n{design['model_id']}",
            count(design["best"]["components"]),
            number(design["best"]["rmsecv_nested"]),
            number(design["worst"]),
        ]
        for design in sorted(target["designs"], key=lambda each: each["worst"])[:_MOST_DESIGNS]
    ]
    designs = Table(
        "Designs, the most robust first",
        [
            f"Calibrated at {target['factor']}",
            "Model and id",
            "Components",
            "Nested RMSECV",
            "Worst RMSEP",
        ],
        rows,
        first_of(len(rows), len(target["designs"]), "metrics.csv")
        + "Cross-validation sees only a design's own levels, so it cannot warn of the others. The "
        f"test set has {target['rows']['test_samples']:,} samples, and it also orders this table, "
        "so small differences may be chance.",
        words=(0, 1),
    )
    sections = [
        Section(f"Robustness to {target['factor']}", ["robustness", "levels", designs]),
        Section("The data", ["spectra"]),
    ]
    return Chapter([], sections)
