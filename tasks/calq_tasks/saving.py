"""The model files of a job's leading candidates."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from calq.model_file import SavedModel
from calq.version import __version__
from calq_tasks.assessment import Assessment
from calq_tasks.candidates import Candidate
from calq_tasks.spec import JobSpec
from calq_tasks.stages import Finish
from calq_tasks.studies import Study
from calq_tasks.trials import fit_fields
from calq_tasks.units import FanOut, Output


@cache
def versions() -> dict[str, str]:
    packages = ("numpy", "scipy", "numba", "scikit-learn", "chemotools", "pywavelets")
    own = {"calq": __version__, "python": platform.python_version()}
    return own | {package: version(package) for package in packages}


def provenance(spec: JobSpec) -> dict[str, Any]:
    submitted = spec.as_submitted()
    return {"dataset": spec.dataset, "spec": submitted, "seed": spec.seed, "versions": versions()}


@dataclass(frozen=True)
class Saved:
    files: dict[str, bytes]
    ids: dict[tuple[Study, Candidate], str]
    details: dict[Study, Output]
    """What `Finish` found of each study's best candidate, with the leading `distances`."""


def save_models(
    spec: JobSpec,
    roles: Mapping[tuple[Study, Candidate], str],
    assessments: Mapping[Study, Assessment],
    fan_out: FanOut,
) -> Saved:
    """`roles` has, for each model to save, its place in the job."""
    tasks = list(roles)
    saved, origin = Saved({}, {}, {}), provenance(spec)
    units = [_finish_unit(assessments[study], candidate) for study, candidate in tasks]
    finished = fan_out("saving models", units)
    for (study, candidate), output in zip(tasks, finished, strict=True):
        about = origin | {"candidate": candidate.name, "role": roles[study, candidate]}
        about |= assessments[study].of_model(candidate)
        model = replace(SavedModel.from_document(output["model"]), provenance=about)
        saved.files[model.id] = model.to_bytes()
        saved.ids[study, candidate] = model.id
        details = output["details"] | {"value_limits": model.value_limits}
        saved.details[study] = details | saved.details.get(study, {})
    return saved


def _finish_unit(assessment: Assessment, candidate: Candidate) -> Finish:
    study = assessment.study
    return Finish(
        **fit_fields(study.final, candidate, 0),
        setting=study.final.trials[candidate].fit["setting"],
        uncertainty=assessment.uncertainty(candidate),
        detailed=candidate == study.best,
    )
