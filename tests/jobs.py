"""Small datasets, and jobs run on them in this process."""

import json
from dataclasses import replace

import numpy as np

from calq.dataset import Column, Dataset
from calq.model_file import SavedModel
from calq_tasks.local import run


def table(spectra, samples=None, **columns):
    spectra = np.ascontiguousarray(spectra, dtype=float)
    samples = tuple(map(str, range(len(spectra)) if samples is None else samples))
    axis = 1000.0 + 2 * np.arange(spectra.shape[1])
    return with_columns(Dataset(spectra, axis, samples), **columns)


def with_columns(dataset, **columns):
    added = {name: Column(tuple(map(str, cells))) for name, cells in columns.items()}
    return replace(dataset, columns={**dataset.columns, **added})


def finished(dataset, *others, **spec):
    done = run(spec, dataset, *others)
    json.dumps(done.result, allow_nan=False)
    return done


def outcome(dataset, target, **spec):
    return finished(dataset, targets=[target], **spec).result["targets"][target]


def best_model(dataset, target, **spec):
    done = finished(dataset, targets=[target], **spec)
    return SavedModel.from_bytes(done.models[done.result["targets"][target]["best"]["model_id"]])


BY_SET = {"method": "column", "column": "set", "test": ["test"]}
