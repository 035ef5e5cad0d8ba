"""The kind `transfer`: a new model for a second instrument, from samples measured on both."""

from dataclasses import replace
from math import hypot

import numpy as np

from calq.arrays import Floats, mean_by_group
from calq.dataset import Dataset
from calq.errors import InputError, listing
from calq.model_file import SavedModel
from calq.regridding import regrid
from calq.transfer import FEWEST_SAMPLES, fit_transfer
from calq.transfer.slope_bias import NOT_FOR_CLASSES
from calq.validation import widened
from calq_tasks import verdicts
from calq_tasks.finished import Findings
from calq_tasks.rows import among, chosen_rows
from calq_tasks.saving import provenance
from calq_tasks.spec import JobSpec
from calq_tasks.units import FanOut, Inputs, Output, Unit


def paired_spectra(spec: JobSpec, inputs: Inputs) -> tuple[list[str], Floats, Floats]:
    """The shared samples, and their mean spectra on the model's instrument and on the new one."""
    assert spec.model
    assert spec.source
    axis = inputs.model(spec.model).axis
    old, new = inputs.dataset(spec.dataset_ids[-1]), inputs.dataset(spec.dataset)
    old_rows = chosen_rows(old, spec.source.where, field="source.where")
    new_rows = chosen_rows(new, spec.where, spec.exclude)
    if len(spec.dataset_ids) == 1 and (old_rows & new_rows).any():
        raise InputError(
            "`where` and `source.where` choose some of the same rows. Let `where` choose the new "
            "instrument's rows, and `source` the model's own.",
            "source",
        )
    for dataset in (old, new):
        if "sample_column" in dataset.understood and not dataset.understood["sample_column"]:
            raise InputError(
                "A transfer pairs rows by sample id, and this data has none.", "source"
            )
    old_ids, new_ids = np.array(old.samples)[old_rows], np.array(new.samples)[new_rows]
    samples = np.intersect1d(old_ids, new_ids).tolist()
    if len(samples) < FEWEST_SAMPLES:
        raise InputError(
            f"A transfer needs at least {FEWEST_SAMPLES} samples measured on both instruments, and "
            f"{len(samples)} ids are shared. The source has {listing(old_ids, 4)}; the new "
            f"instrument has {listing(new_ids, 4)}.",
            "source",
        )

    def means(dataset: Dataset, chosen: np.ndarray) -> Floats:
        ids = np.array(dataset.samples)
        rows = chosen & among(ids, samples)
        spectra, _ = regrid(dataset.spectra[rows], dataset.axis, axis)
        return mean_by_group(spectra, np.searchsorted(samples, ids[rows]))

    return samples, means(old, old_rows), means(new, new_rows)


def check(spec: JobSpec, inputs: Inputs) -> None:
    assert spec.model
    paired_spectra(spec, inputs)
    if spec.transfer == "slope_bias" and inputs.model(spec.model).classes:
        raise InputError(NOT_FOR_CLASSES, "transfer")


class FitTransfer(Unit):
    spec: JobSpec

    def run(self, inputs: Inputs) -> Output:
        assert self.spec.model
        model = inputs.model(self.spec.model)
        samples, source, target = paired_spectra(self.spec, inputs)
        transfer = fit_transfer(
            source,
            target,
            np.arange(len(samples)),
            None if model.classes else lambda spectra: model.apply(spectra)[0],
            [self.spec.transfer] if self.spec.transfer else None,
        )
        moved = replace(model, transfers=(transfer, *model.transfers)).with_examples(target[:3])
        if (half_width := model.uncertainty.half_width) is not None:
            # What the transfer gets wrong on held-out pairs adds to the model's own error.
            # Fitting the transfer, and choosing it, each use up a degree of freedom.
            added = transfer.expected_error
            uncertainty = replace(
                model.uncertainty,
                error=hypot(model.uncertainty.error, added),
                half_width=widened(half_width, added, len(samples) - 2),
            )
            moved = replace(moved, uncertainty=uncertainty)
        return {
            "model": moved.to_document(),
            "error": transfer.expected_error,
            "candidates": [
                {"name": method.describe(), "transfer": method.model_dump(), "error": error}
                for method, error in transfer.ranking
            ],
            "details": {
                "samples": samples,
                "source": source,
                "target": target,
                "transferred": transfer.spectra(target),
                "on_source": model.apply(source)[0],
                "before": model.apply(target)[0],
                "after": moved.apply(target)[0],
                "classes": list(model.classes),
            },
        }


def run(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Findings:
    (output,) = fan_out("transfer", [FitTransfer(spec=spec, cost=0.5)])
    moved, details = SavedModel.from_document(output["model"]), output["details"]
    origin = moved.provenance
    warnings = {key: origin[key] for key in ("predictive", "fails_on_test") if key in origin}
    moved = replace(moved, provenance=provenance(spec) | warnings | {"transferred_from": origin})
    shift = details["before"] - details["on_source"]
    target = {
        "model_id": moved.id,
        "pairs": details["samples"],
        "error_before": None if moved.classes else float(np.sqrt(np.mean(shift**2))),
        "half_width": moved.uncertainty.half_width,
        "best": output["candidates"][0] | {"error": output["error"], "model_id": moved.id},
        "candidates": output["candidates"],
    }
    target = {"verdict": verdicts.of_transfer(target), "notes": []} | target
    models = {moved.id: moved.to_bytes()}
    return Findings({moved.target: target}, {moved.target: details}, moved.axis.tolist(), models)
