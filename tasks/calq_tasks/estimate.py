"""How much work and memory a job will take, known before it runs."""

from collections import defaultdict
from dataclasses import dataclass

from calq.splits import DistanceSplit
from calq_tasks.candidates import Candidate
from calq_tasks.kinds import prediction, studies_of
from calq_tasks.spec import JobSpec
from calq_tasks.studies import Study
from calq_tasks.units import Inputs

_MATRICES = 5  # The data, and the copies that preprocessing and a fold make of it.
_BYTES_A_TRIAL = 20_000  # Its units, figures and curves.
_BYTES_A_ROW = 64  # Its place in one split.
_SECONDS_A_DISTANCE = 2e-10
_BYTES_A_POINT = 48  # A reported candidate's variables, as a list and as JSON.


@dataclass(frozen=True)
class Estimate:
    seconds: float
    """On one core, in the scale of the units' `cost`."""
    memory: int
    """Bytes, in the process that needs most."""


@dataclass(frozen=True)
class _Unscored:
    cv: float = 1.0
    nested: float = 1.0


def estimate(spec: JobSpec, inputs: Inputs) -> Estimate:
    dataset = inputs.dataset(spec.dataset)
    seconds, memory = 0.01, _MATRICES * dataset.spectra.nbytes
    if spec.kind == "prediction" and spec.model:
        seconds += sum(u.cost for u in prediction.units(spec, inputs.model(spec.model), dataset))
    for study in studies_of(spec, dataset):
        # A search with nothing to tell its candidates apart still tries about as many.
        rounds = list(study.search(study.sketch, defaultdict(_Unscored)))
        tried = list(dict.fromkeys(each for turn in rounds for each in turn.candidates))
        partitions = spec.repeats + (spec.repeats > 1)
        seconds += partitions * _seconds(study, tried)
        if isinstance(spec.split, DistanceSplit):
            seconds += _SECONDS_A_DISTANCE * study.sketch.samples**2 * (dataset.points + 200)
        memory += partitions * _BYTES_A_ROW * len(study.sketch.numbers)
        trial = _BYTES_A_TRIAL + 24 * len(study.sketch.numbers)
        memory += len(tried) * (partitions * trial + _BYTES_A_POINT * dataset.points)
    return Estimate(seconds, memory)


def _seconds(study: Study, tried: list[Candidate]) -> float:
    sizes = study.sketch.sizes
    selections = {(each.steps, each.selector): each for each in tried}.values()
    if study.spec.kind == "selection":
        sizes = sizes[:1]
    modelling = sum(each.model_cost(size) for each in tried for size in sizes)
    return modelling + sum(each.selection_cost(size) for each in selections for size in sizes)
