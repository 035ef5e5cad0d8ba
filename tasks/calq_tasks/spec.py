"""What a job is asked to do."""

from typing import Annotated, Literal

from pydantic import Field

from calq.cross_validation import Venetian
from calq.method import Declared
from calq.methods import AnyCrossValidation, AnyModel, AnySelector, AnySplit, AnyStep
from calq.splits import NoSplit

MOST_CANDIDATES = 50_000
MOST_STEPS = 20

Kind = Literal["calibration", "classification", "selection", "robustness", "prediction", "transfer"]
Budget = Literal["quick", "standard", "thorough"]
Cell = str | bool | int | float
Where = dict[str, Annotated[tuple[Cell, ...], Field(min_length=1)]]
Steps = Annotated[tuple[AnyStep, ...], Field(max_length=MOST_STEPS)]
Levels = Annotated[tuple[Cell, ...], Field(min_length=1)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Acceptance(Declared):
    """What the winner must reach on the test set to pass."""

    max_rmsep: Positive | None = None
    """The largest RMSEP, in the target's unit."""
    max_sep: Positive | None = None
    """The largest SEP."""
    max_bias: Positive | None = None
    """The largest bias, of either sign."""
    min_rpd: Positive | None = None
    """The least RPD."""
    min_r2p: Share | None = None
    """The least R² of prediction."""
    max_error: Share | None = None
    """For classes: the largest share of misclassified rows."""
    min_sensitivity: Share | None = None
    """For classes: the least sensitivity of any class."""
    min_specificity: Share | None = None
    """For classes: the least specificity of any class."""


class Source(Declared):
    """The transfer samples as the model's own instrument measured them."""

    dataset: str | None = None
    """Left out, the job's dataset."""
    where: Where = Field(default_factory=dict)
    """The rows to use."""


class JobSpec(Declared):
    kind: Kind
    """What to do. Left out, the target column's type decides."""
    dataset: str
    """The id of an uploaded dataset."""
    targets: Annotated[tuple[str, ...], Field(max_length=200)] = ()
    """The columns to predict; each gets a search of its own."""
    recipe: str | None = None
    """Fills in every field that the spec leaves out."""
    where: Where = Field(default_factory=dict)
    """Keeps the rows in which each named column, or `sample`, has one of the listed values."""
    exclude: tuple[str | int, ...] = ()
    """The ids of samples to leave out."""
    region: Annotated[tuple[tuple[float, float], ...], Field(max_length=1000)] = ()
    """The ranges of the axis to use, ends included. Left out, all of it."""
    split: AnySplit = NoSplit()
    """How test samples are set aside. Left out: `ranking` with a quarter for test, or, for
    classes and with `repeats`, `random` with a third."""
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 1
    """The number of random splits."""
    cv: AnyCrossValidation = Venetian()
    """The cross-validation that tunes each model."""
    preprocessing: Annotated[tuple[Steps, ...], Field(min_length=1)] | None = None
    """The chains of steps to try; `[]` is the raw spectrum."""
    selection: Annotated[tuple[AnySelector, ...], Field(min_length=1)] | None = None
    """The selectors to try."""
    models: Annotated[tuple[AnyModel, ...], Field(min_length=1)] | None = None
    """The models to try."""
    screen: Annotated[int, Field(ge=1)] | None = None
    """Keeps this many chains, the best by full-spectrum cross-validation, before selectors run."""
    budget: Budget | None = None
    """How much work the recipe `auto` may do. Left out, `standard`."""
    acceptance: Acceptance | None = None
    """Criteria that the winner passes or fails."""
    factor: str | None = None
    """For `robustness`: the column of the external factor."""
    designs: Annotated[tuple[Levels, ...], Field(min_length=1, max_length=200)] | None = None
    """For `robustness`: the sets of levels to calibrate on. Left out: the first; the first and
    the last; all but one, for each; all."""
    model: str | None = None
    """For `prediction` and `transfer`: the id of a model."""
    source: Source | None = None
    """For `transfer`: the same samples on the model's own instrument, paired by sample id."""
    transfer: Literal["slope_bias", "ds", "pds"] | None = None
    """For `transfer`: the method. Left out, cross-validation on the pairs chooses."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """The same spec, data and seed give the same numbers."""

    @property
    def dataset_ids(self) -> tuple[str, ...]:
        other = self.source.dataset if self.source else None
        return tuple(dict.fromkeys([self.dataset, other or self.dataset]))

    def as_submitted(self) -> dict:
        """The fields that bear on this kind: submitting them again runs the same job."""
        used = FIELDS[self.kind]
        document = self.model_dump(mode="json")
        return {
            name: value for name, value in document.items() if name in used and value is not None
        }


_ALWAYS = {"kind", "dataset", "seed"}
_LEARNING = _ALWAYS | {"targets", "recipe", "where", "exclude", "region", "cv"}
_SWEEP = _LEARNING | {"preprocessing", "selection", "screen"}
_MODELLING = _SWEEP | {"split", "models", "budget"}

FIELDS: dict[str, set[str]] = {
    "calibration": _MODELLING | {"repeats", "acceptance"},
    "classification": _MODELLING | {"repeats", "acceptance"},
    "selection": _SWEEP,
    "robustness": _MODELLING | {"factor", "designs"},
    "prediction": _ALWAYS | {"model", "where", "exclude"},
    "transfer": _ALWAYS | {"model", "where", "exclude", "source", "transfer"},
}
