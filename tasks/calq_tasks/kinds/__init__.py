"""One module for each kind of job, each with a `run(spec, inputs, fan_out)`."""

from calq.dataset import Dataset
from calq_tasks.kinds import calibration, robustness
from calq_tasks.spec import JobSpec
from calq_tasks.studies import Study


def studies_of(spec: JobSpec, dataset: Dataset) -> list[Study]:
    """The searches that a job makes: none, if it has no targets."""
    return (robustness if spec.kind == "robustness" else calibration).studies(spec, dataset)
