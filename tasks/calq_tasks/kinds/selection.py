"""The kind `selection`: each selector's importances on all rows, with no split and no model."""

from typing import Any

from calq_tasks import verdicts
from calq_tasks.candidates import Candidate, chain_name
from calq_tasks.finished import Findings
from calq_tasks.kinds.calibration import row_counts, screening_entry, studies
from calq_tasks.scores import selection_entry
from calq_tasks.search import screeners
from calq_tasks.spec import JobSpec
from calq_tasks.stages import plotted_rows
from calq_tasks.studies import Study
from calq_tasks.trials import evaluate, select
from calq_tasks.units import FanOut, Inputs


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    dataset = inputs.dataset(spec.dataset)
    searched = studies(spec, dataset)
    screening = [(study.final, each) for study in searched for each in screeners(spec, study.plain)]
    evaluate(screening, "screening", fan_out)
    # The search's last round lists the combinations; only their selectors are run.
    chosen = {s: list(s.search(s.final.rows, s.final.trials))[-1].candidates for s in searched}
    wanted = [(s.final, each.steps, each.selector, 0) for s in searched for each in chosen[s]]
    select(wanted, "selection", fan_out)

    targets, details = {}, {}
    for name, study in zip(spec.targets, searched, strict=True):
        rows = study.final.rows
        target: dict[str, Any] = {
            "rows": row_counts(rows, dataset),
            "screening": screening_entry(study, study.final),
            "candidates": [_entry(study, candidate) for candidate in chosen[study]],
        }
        verdict = verdicts.of_selection(target, len(rows.axis.kept))
        targets[name] = {
            "verdict": verdict,
            "notes": verdicts.row_notes(name, target["rows"]),
        } | target
        shown = plotted_rows(rows.reference)
        details[name] = {
            "spectra": rows.axis.cut(dataset.spectra[rows.numbers[shown]]),
            "spectra_reference": rows.reference[shown],
            "classes": list(rows.classes),
        }
    return Findings(targets, details, searched[0].final.rows.axis.values.tolist())


def _entry(study: Study, candidate: Candidate) -> dict[str, Any]:
    selection = study.final.selections.get((candidate.steps, candidate.selector, 0))
    entry = candidate.to_json() | selection_entry(selection, study.final.rows.axis.values)
    del entry["model"]
    entry["name"] = f"{chain_name(candidate.steps)} | {candidate.selector.describe()}"
    entry["rmsecv"] = min(entry["selection_curves"].get("rmsecv", []), default=None)
    return entry
