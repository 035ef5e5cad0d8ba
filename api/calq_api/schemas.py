"""The documents that the API takes and gives. The OpenAPI document is made from them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from calq_storage.records import Progress
from calq_storage.timeline import STAMP

LONGEST_WAIT = 60


class Schema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False)


class Problem(Schema):
    """An error (RFC 9457)."""

    title: str
    status: int
    detail: str
    """What is wrong, where, and what to do."""
    field: str | None = None
    """The part of the request that is at fault, such as `models[0].method`."""


class Paging(Schema):
    limit: Annotated[int, Field(ge=1, le=500)] = 50
    """The most items on the page."""
    cursor: Annotated[str, Field(pattern=f"^({STAMP})?$")] = ""
    """The `next` of the page before."""


class Waiting(Schema):
    wait: Annotated[float, Field(ge=0)] = 0
    """Answer when the job has ended or this many seconds have passed, 60 at most."""


class Page(Schema):
    next: str | None
    """The cursor of the next, older page, or null on the last."""


class Column(Schema, extra="allow"):
    """A numeric column also has `min` and `max`, and any other its `classes`."""

    name: str
    kind: Literal["numeric", "class"]
    missing: int


class ListedDataset(Schema):
    id: str
    """A hash of the content."""
    created: datetime
    files: list[str]
    """The first few of the files that were uploaded."""
    rows: int
    points: int
    samples: int
    columns: list[Column]


class DatasetSummary(ListedDataset, extra="allow"):
    """What was read from the files."""

    axis: list[float]
    unit: Literal["nm", "um", "cm-1"] | None
    """Of the axis, if a file or the option `unit` states it."""
    first_spectrum: list[float]
    sample_column: str | None
    replicates: int
    layout: str
    notes: list[str]


class DatasetPage(Page):
    items: list[ListedDataset]


class Preview(Schema):
    """A few spectra, evenly spaced through the dataset and thinned for plotting."""

    axis: list[float]
    samples: list[str]
    spectra: list[list[float]]


class Estimate(Schema):
    seconds: float
    """Of one core."""
    memory: float
    """In bytes."""


class Validated(Schema):
    spec: dict[str, Any]
    """The spec with its recipe and defaults filled in."""
    estimate: Estimate


class JobStatus(Schema):
    id: str
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: Progress
    error: str | None
    """Why the job failed."""
    delayed: str | None
    """Why the last attempt ended, while the job waits for the next."""
    kind: str
    targets: list[str]
    recipe: str | None
    dataset: str
    submitted: datetime
    submitted_by: str
    """The name of the token, or `local` on a server that has none."""
    ended: datetime | None


class JobPage(Page):
    items: list[JobStatus]


class Result(Schema, extra="allow"):
    """The resolved spec, the versions and, for each target, the ranked candidates."""

    spec: dict[str, Any]


class Artifact(Schema):
    name: str


class Artifacts(Schema):
    items: list[Artifact]


class Recipe(Schema):
    name: str
    description: str
    numeric: dict[str, Any] | None
    """What it fills in for a numeric target."""
    classes: dict[str, Any] | None
    """What it fills in for a target of classes."""


class Recipes(Schema):
    items: list[Recipe]


class ModelSummary(Schema, extra="allow"):
    """What a model predicts, how, how well, and where it came from."""

    id: str
    created: datetime
    target: str
    kind: str


class ModelPage(Page):
    items: list[ModelSummary]


_Values = Annotated[list[float], Field(fail_fast=True)]


class Spectra(Schema, extra="forbid", strict=True):
    spectra: Annotated[list[_Values], Field(min_length=1, fail_fast=True)]
    """One list of values for each spectrum."""
    axis: _Values | None = None
    """The wavelength or wavenumber of each value. Left out, it is the calibration's."""


class Prediction(Schema, extra="allow"):
    """A value with its 95 % interval, or a classifier's label."""

    sample: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    label: str | None = None
    outlier: bool
    """The spectrum is unlike the calibration's."""


class Predictions(Schema, extra="allow"):
    predictions: list[Prediction]
    samples: list[Prediction]
    """Replicates averaged."""
    interpolated: bool
    notes: list[str]
    validation: dict[str, Any] | None
    """The figures of merit, if the data has reference values."""


class Health(Schema):
    status: Literal["ok"] = "ok"
    version: str


class Readiness(Schema):
    status: Literal["ok"] = "ok"
    parts: list[str]
    """The parts that were checked."""
