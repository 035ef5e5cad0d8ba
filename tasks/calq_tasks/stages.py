"""The units of a calibration: a selector's runs, its choice, a model's fit, and the saved model."""

import numpy as np
from pydantic import ConfigDict

from calq.errors import InputError
from calq.model_file import SavedModel, Uncertainty
from calq.models.model import Model, Setting
from calq.outliers import fit_domain
from calq.packing import unpack
from calq.problem import Problem
from calq.selection.selector import Selector
from calq_tasks.units import Inputs, Output, Unit
from calq_tasks.views import Prepared, Steps, View, prepare

_PLOTTED_SPECTRA = 40


class _OnView(Unit):
    model_config = ConfigDict(ser_json_bytes="base64")

    view: View
    steps: Steps

    def prepared(self, inputs: Inputs) -> Prepared:
        return prepare(self.view, self.steps, inputs.dataset(self.view.partition.dataset))


class SelectorRuns(_OnView):
    selector: Selector
    start: int
    stop: int

    def run(self, inputs: Inputs) -> Output:
        return self.selector.run_unit(self.prepared(inputs).problem, range(self.start, self.stop))


class Choice(_OnView):
    selector: Selector
    total: bytes | None
    """The packed sum of the runs' tallies; None where they are few enough to run here."""

    def run(self, inputs: Inputs) -> Output:
        problem = self.prepared(inputs).problem
        if self.total is None:
            total = self.selector.run_unit(problem, range(self.selector.run_count()))
        else:
            total = unpack(self.total)
        selection = self.selector.combine(problem, total)
        return {"variables": selection.variables} if self.view.fold else vars(selection)


class _OnVariables(_OnView):
    variables: bytes | None
    """The selected columns as 64-bit integers; None for all."""
    model: Model

    def columns(self, problem: Problem) -> np.ndarray:
        if self.variables is None:
            return np.arange(problem.spectra.shape[1])
        return np.frombuffer(self.variables, dtype=np.int64)


class Fit(_OnVariables):
    """Tunes and fits a model on a fold's training rows, and predicts its held-out ones."""

    def run(self, inputs: Inputs) -> Output:
        prepared = self.prepared(inputs)
        columns, relearn = self.columns(prepared.problem), prepared.relearn
        problem = prepared.problem.with_variables(columns)
        tuning = self.model.tune(
            problem, relearn and (lambda training: relearn(training).with_variables(columns))
        )
        state = self.model.fit(problem, tuning.setting)
        unseen = prepared.held_out.take(columns, axis=1)
        predicted = self.model.predict(state, unseen) if len(unseen) else np.empty(0)
        if not np.isfinite(predicted).all():
            raise InputError(f"{self.model.describe()} gives no number for some rows.", "models")
        if self.view.fold:
            return {"predicted": predicted}
        return {
            "predicted": predicted,
            "fitted": self.model.predict(state, problem.spectra),
            "setting": tuning.setting,
            "grid": list(tuning.grid),
            "curve": tuning.curve.tolist(),
            "chosen": tuning.chosen,
            "convergence": self.model.diagnose(state, problem.spectra[:1]).get("convergence"),
        }


class Finish(_OnVariables):
    """Makes the model file and, if `detailed`, what the tables and plots show of each row."""

    setting: Setting
    uncertainty: Uncertainty
    detailed: bool

    def run(self, inputs: Inputs) -> Output:
        prepared = self.prepared(inputs)
        rows, problem = prepared.rows, prepared.problem
        spectra = inputs.dataset(self.view.partition.dataset).spectra
        columns = self.columns(problem)
        domain, t2, q = problem.shared("domain", lambda: fit_domain(problem))
        calibrated = rows.numbers[rows.calibration]
        saved = SavedModel(
            target=rows.partition.target,
            classes=rows.classes[: rows.trained],
            chain=prepared.chain,
            variables=columns,
            model=self.model,
            setting=self.setting,
            state=self.model.fit(problem.with_variables(columns), self.setting),
            domain=domain,
            uncertainty=self.uncertainty,
            provenance={},
        ).with_examples(rows.axis.cut(spectra[calibrated[[0, len(calibrated) // 2, -1]]]))
        diagnosed = [
            self.model.diagnose(saved.state, part.take(columns, axis=1))
            for part in (problem.spectra, prepared.held_out)
            if len(part) and rows.classes
        ]
        distances = [found["distances"] for found in diagnosed if "distances" in found]
        details: Output = {"distances": np.concatenate(distances)} if distances else {}
        if not self.detailed:
            return {"model": saved.to_document(), "details": details}
        test_t2, test_q = domain.distances(prepared.held_out)
        shown = plotted_rows(problem.reference)
        details |= {
            "t2": np.concatenate([t2, test_t2]),
            "q": np.concatenate([q, test_q]),
            "t2_limit": domain.t2_limit,
            "q_limit": domain.q_limit,
            "spectra": rows.axis.cut(spectra[calibrated[shown]]),
            "treated": problem.spectra[shown],
            "spectra_reference": problem.reference[shown],
        }
        return {"model": saved.to_document(), "details": details}


def plotted_rows(reference: np.ndarray) -> np.ndarray:
    """A few rows, spread over the target's range."""
    count = min(len(reference), _PLOTTED_SPECTRA)
    return np.argsort(reference, kind="stable")[
        np.linspace(0, len(reference) - 1, count).astype(int)
    ]
