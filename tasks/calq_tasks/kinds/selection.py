"""The kind `selection`: each selector's importances on all rows, with no split and no model."""

from typing import Any

import numpy as np

from calq.kernels.resampling import centred_spectra
from calq.selection.ranking import PLSSelector
from calq_tasks import notes, verdicts
from calq_tasks.candidates import Candidate, chain_name
from calq_tasks.finished import Findings
from calq_tasks.kinds.calibration import row_counts, screening_entry, studies
from calq_tasks.scores import selection_entry
from calq_tasks.search import screeners
from calq_tasks.spec import JobSpec
from calq_tasks.stages import plotted_rows
from calq_tasks.studies import Study
from calq_tasks.trials import evaluate, outputs, select
from calq_tasks.units import FanOut, Inputs, Output, Unit
from calq_tasks.views import Steps, View, prepare


class OwnError(Unit):
    view: View
    steps: Steps
    selector: PLSSelector
    variables: tuple[int, ...]

    def run(self, inputs: Inputs) -> Output:
        prepared = prepare(self.view, self.steps, inputs.dataset(self.view.partition.dataset))
        problem = prepared.problem.with_variables(np.array(self.variables))
        curve = self.selector.rmsecv_curve(problem, centred_spectra(problem))
        return {"rmsecv": float(curve.min())}


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    dataset = inputs.dataset(spec.dataset)
    searched = studies(spec, dataset)
    screening = [(study.final, each) for study in searched for each in screeners(spec, study.plain)]
    evaluate(screening, "screening", fan_out)
    # The search's last round lists the combinations; only their selectors are run.
    chosen = {s: list(s.search(s.final.rows, s.final.trials))[-1].candidates for s in searched}
    wanted = [(s.final, each.steps, each.selector, 0) for s in searched for each in chosen[s]]
    select(wanted, "selection", fan_out)

    errors = _own_errors([(s, each) for s in searched for each in chosen[s]], fan_out)

    targets, details = {}, {}
    for name, study in zip(spec.targets, searched, strict=True):
        rows = study.final.rows
        target: dict[str, Any] = {
            "rows": row_counts(rows, dataset),
            "screening": screening_entry(study, study.final),
            "candidates": [
                _entry(study, each, errors.get((study, each))) for each in chosen[study]
            ],
        }
        verdict = verdicts.of_selection(target, len(rows.axis.kept))
        targets[name] = {"verdict": verdict, "notes": list(notes.of_rows(study))} | target
        shown = plotted_rows(rows.reference)
        details[name] = {
            "spectra": rows.axis.cut(dataset.spectra[rows.numbers[shown]]),
            "spectra_reference": rows.reference[shown],
            "classes": list(rows.classes),
        }
    return Findings(targets, details, searched[0].final.rows.axis.values.tolist())


def _own_errors(
    wanted: list[tuple[Study, Candidate]], fan_out: FanOut
) -> dict[tuple[Study, Candidate], float]:
    """Of the selectors that kept variables by a threshold, and so scored no subset themselves."""
    units = {}
    for study, each in wanted:
        board, selector = study.final, each.selector
        if not isinstance(selector, PLSSelector):
            continue
        selection = board.selections[each.steps, selector, 0]
        if "rmsecv" not in selection["curves"]:
            units[study, each] = OwnError(
                view=board.views[0],
                steps=each.steps,
                selector=selector,
                variables=selection["variables"].tolist(),
                cost=each.model_cost(board.rows.sizes[0]),
            )
    found = outputs(fan_out, "scoring selections", list(units.values()))
    return {task: output["rmsecv"] for task, output in zip(units, found, strict=True)}


def _entry(study: Study, candidate: Candidate, own_error: float | None) -> dict[str, Any]:
    selection = study.final.selections.get((candidate.steps, candidate.selector, 0))
    entry = candidate.to_json() | selection_entry(selection, study.final.rows.axis.values)
    del entry["model"]
    entry["name"] = f"{chain_name(candidate.steps)} | {candidate.selector.describe()}"
    entry["rmsecv"] = min(entry["selection_curves"].get("rmsecv", []), default=own_error)
    return entry
