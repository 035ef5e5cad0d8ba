"""The kind `prediction`: a saved model on a dataset, block by block."""

import numpy as np

from calq.arrays import Ints
from calq.dataset import Column, Dataset
from calq.model_file import SavedModel
from calq.prediction import SEEN_BEFORE, join_blocks, predict_block, row_blocks
from calq.problem import Size
from calq_tasks import verdicts
from calq_tasks.finished import Findings
from calq_tasks.rows import chosen_rows
from calq_tasks.spec import JobSpec
from calq_tasks.units import FanOut, Inputs, Output, Unit


class PredictRows(Unit):
    dataset: str
    model: str
    rows: tuple[int, ...]

    def run(self, inputs: Inputs) -> Output:
        model, dataset = inputs.model(self.model), inputs.dataset(self.dataset)
        answers, interpolated = predict_block(model, dataset, np.array(self.rows))
        return {"answers": answers, "interpolated": interpolated}


def wanted_rows(spec: JobSpec, dataset: Dataset) -> Ints:
    return np.flatnonzero(chosen_rows(dataset, spec.where, spec.exclude))


def units(spec: JobSpec, model: SavedModel, dataset: Dataset) -> list[PredictRows]:
    assert spec.model
    per_point = 1e-8 if model.model.linear else 1e-7
    return [
        PredictRows(
            dataset=spec.dataset,
            model=spec.model,
            rows=rows.tolist(),
            cost=per_point * len(rows) * len(model.axis)
            + sum(step.cost(Size(len(rows), len(model.axis))) for step in model.chain.steps),
        )
        for rows in row_blocks(model, dataset, wanted_rows(spec, dataset))
    ]


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    assert spec.model
    model, dataset = inputs.model(spec.model), inputs.dataset(spec.dataset)
    outputs = fan_out("prediction", units(spec, model, dataset))
    blocks = [(output["answers"], output["interpolated"]) for output in outputs]
    predictions = join_blocks(model, _only(dataset, wanted_rows(spec, dataset)), blocks)
    answer = predictions.to_json()
    seen = answer["validation"] and model.provenance.get("dataset") == spec.dataset
    if seen and SEEN_BEFORE not in answer["notes"]:  # A part of a dataset has an id of its own.
        answer["notes"].append(SEEN_BEFORE)
    reference = predictions.reference
    details = {
        "reference": reference.tolist() if model.classes and reference is not None else reference
    }
    target = {"verdict": verdicts.of_prediction(answer)} | answer
    return Findings({model.target: target}, {model.target: details}, model.axis.tolist())


def _only(dataset: Dataset, rows: Ints) -> Dataset:
    if len(rows) == dataset.rows:
        return dataset

    def taken(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(cells[row] for row in rows)

    columns = {name: Column(taken(column.cells)) for name, column in dataset.columns.items()}
    places = dataset.places or tuple(f"Row {row + 1}" for row in range(dataset.rows))
    samples = taken(dataset.samples)
    return Dataset(dataset.spectra[rows], dataset.axis, samples, columns, taken(places))
