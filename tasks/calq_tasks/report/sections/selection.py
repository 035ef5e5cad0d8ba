"""The report of a selection, and the tables on variables that a search shares."""

from calq.errors import listing
from calq.wording import band_name, bands
from calq_tasks.report.catalogue import Entry
from calq_tasks.report.sections.parts import Chapter, Section, Table, first_of
from calq_tasks.report.subject import Subject
from calq_tasks.report.wording import count, number, percent

_MOST_ROWS, _MOST_BANDS = 20, 60


def chapter(subject: Subject) -> Chapter:
    candidates, used = subject.target["candidates"], subject.target["rows"]["calibration"]
    shown = candidates[:_MOST_ROWS]
    summary = Table(
        "",
        ["Preprocessing | selector", "Variables kept", "Own RMSECV"],
        [[e["name"], count(len(e["variables"])), number(e["rmsecv"])] for e in shown],
        first_of(len(shown), len(candidates), "metrics.csv")
        + f"From all {used:,} spectra, with no test set.",
    )
    sections = [
        Section("Variables", [("importance", "cars_path"), chosen_bands(subject, shown)]),
        Section("The data", ["spectra", screening(subject.target)]),
    ]
    return Chapter([summary], sections)


def chosen_bands(subject: Subject, candidates: list[Entry]) -> Table:
    def listed(variables: list[float]) -> str:
        return listing(map(band_name, bands(subject.result["axis"], variables)), _MOST_BANDS)

    return Table(
        "Chosen bands",
        ["Candidate", "Bands"],
        [[e["name"], listed(e["variables"])] for e in candidates if e["importance"] is not None],
        "In the axis's own unit. selection.csv has each variable's importance.",
        words=(0, 1),
    )


def screening(target: Entry) -> Table:
    chains = target["screening"]
    classes = any("error_cv" in chain for chain in chains)
    rows = [
        [
            chain["name"],
            percent(chain["error_cv"]) if classes else number(chain["rmsecv"]),
            "Kept" if chain["kept"] else "",
        ]
        for chain in chains[:_MOST_ROWS]
    ]
    return Table(
        "Screening of the preprocessing",
        ["Preprocessing", "CV error" if classes else "RMSECV", "Outcome"],
        rows,
        first_of(len(rows), len(chains), "screening.csv")
        + "Cross-validated on the full spectrum. Only the kept ones went on to the selectors.",
        words=(0, 2),
    )
