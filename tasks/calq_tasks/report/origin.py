"""Which data and which job is a report about?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from calq.errors import listing
from calq.wording import band_name, file_names
from calq_tasks.report.catalogue import Entry


@dataclass(frozen=True)
class Origin:
    """What a server knows of a job. A result leaves it out, so as to be the same everywhere."""

    job: str
    submitted: datetime
    submitted_by: str
    files: Mapping[str, Sequence[str]]
    """By dataset id. A dataset that has been deleted has none."""
    unit: str | None = None
    """Of the spectral axis."""


def data_name(dataset: str, origin: Origin | None) -> str:
    files = origin.files.get(dataset) if origin else None
    return file_names(files) if files else f"dataset {dataset}"


def facts(spec: Entry, origin: Origin | None) -> dict[str, str]:
    """The lines under the report's title."""

    def rows(chosen: Entry) -> str:
        name = data_name(chosen["dataset"] or spec["dataset"], origin)
        marks = [f"{column} is {listing(kept)}" for column, kept in chosen.get("where", {}).items()]
        return f"{name}, where {' and '.join(marks)}" if marks else name

    lines = {"Data": rows(spec)}
    if spec.get("source"):
        lines = {"New instrument": rows(spec), "Model's instrument": rows(spec["source"])}
    if spec.get("exclude"):
        lines["Left out"] = listing(spec["exclude"])
    if spec.get("region"):
        lines["Region"] = listing(map(band_name, spec["region"]))
    if spec.get("model"):
        lines["Model"] = spec["model"]
    if origin:
        moment = f"{origin.submitted.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        lines["Job"] = f"{origin.job}, submitted {moment} by {origin.submitted_by}"
    return lines
