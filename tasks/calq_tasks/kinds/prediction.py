"""The kind `prediction`: a saved model on a dataset, block by block."""

from calq.dataset import Dataset
from calq.model_file import SavedModel
from calq.prediction import join_blocks, predict_block, row_blocks
from calq.problem import Size
from calq_tasks import verdicts
from calq_tasks.finished import Findings
from calq_tasks.spec import JobSpec
from calq_tasks.units import FanOut, Inputs, Output, Unit


class PredictRows(Unit):
    dataset: str
    model: str
    start: int
    stop: int

    def run(self, inputs: Inputs) -> Output:
        model, dataset = inputs.model(self.model), inputs.dataset(self.dataset)
        answers, interpolated = predict_block(model, dataset, range(self.start, self.stop))
        return {"answers": answers, "interpolated": interpolated}


def units(spec: JobSpec, model: SavedModel, dataset: Dataset) -> list[PredictRows]:
    assert spec.model
    per_point = 1e-8 if model.model.linear else 1e-7
    return [
        PredictRows(
            dataset=spec.dataset,
            model=spec.model,
            start=rows.start,
            stop=rows.stop,
            cost=per_point * len(rows) * dataset.points
            + sum(step.cost(Size(len(rows), dataset.points)) for step in model.chain.steps),
        )
        for rows in row_blocks(dataset)
    ]


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    assert spec.model
    model, dataset = inputs.model(spec.model), inputs.dataset(spec.dataset)
    outputs = fan_out("prediction", units(spec, model, dataset))
    predictions = join_blocks(model, dataset, [(o["answers"], o["interpolated"]) for o in outputs])
    answer = predictions.to_json()
    reference = predictions.reference
    details = {
        "reference": reference.tolist() if model.classes and reference is not None else reference
    }
    target = {"verdict": verdicts.of_prediction(answer)} | answer
    return Findings({model.target: target}, {model.target: details}, model.axis.tolist())
