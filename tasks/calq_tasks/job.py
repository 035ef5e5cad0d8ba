"""A job, as an ordinary function of its spec, its inputs and a way to run units."""

from calq.packing import pack
from calq.writing import csv_bytes
from calq_tasks.finished import DETAILS, Finished
from calq_tasks.kinds import calibration, prediction, robustness, selection, transfer
from calq_tasks.saving import versions
from calq_tasks.spec import JobSpec
from calq_tasks.tables import tables
from calq_tasks.units import FanOut, Inputs

FORMAT = 1
_KINDS = {
    "calibration": calibration.run,
    "classification": calibration.run,
    "selection": selection.run,
    "robustness": robustness.run,
    "prediction": prediction.run,
    "transfer": transfer.run,
}


def run_job(spec: JobSpec, inputs: Inputs, fan_out: FanOut) -> Finished:
    """The same arguments give the same bytes, so a job resumes by being run again."""
    findings = _KINDS[spec.kind](spec, inputs, fan_out)
    result = {
        "format": FORMAT,
        "spec": spec.as_submitted(),
        "versions": versions(),
        "targets": findings.targets,
        "axis": findings.axis,
    }
    made = tables(result, findings.details)
    artifacts = {f"{name}.csv": csv_bytes(table) for name, table in made.items()}
    artifacts[DETAILS] = pack({"format": FORMAT, "targets": findings.details})
    return Finished(result, artifacts, findings.models)
