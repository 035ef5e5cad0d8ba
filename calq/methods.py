"""Each table of methods as one type, which reads a method from its name and parameters."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from calq.cross_validation import CROSS_VALIDATIONS, CrossValidation
from calq.method import Method
from calq.models import MODELS
from calq.models.model import Model
from calq.preprocessing import STEPS
from calq.preprocessing.step import Step
from calq.selection import SELECTORS
from calq.selection.selector import Selector
from calq.splits import SPLITS, ColumnSplit, NoSplit, SampleSplit


def one_of(table: Sequence[type[Method]]) -> Any:
    """A bare name stands for that method with its defaults."""
    return Annotated[
        reduce(or_, table),
        Field(discriminator="method"),
        BeforeValidator(lambda given: {"method": given} if isinstance(given, str) else given),
    ]


if TYPE_CHECKING:
    AnyStep = Step
    AnySelector = Selector
    AnyModel = Model
    AnyCrossValidation = CrossValidation
    AnySplit = SampleSplit | ColumnSplit | NoSplit
else:
    AnyStep = one_of(STEPS)
    AnySelector = one_of(SELECTORS)
    AnyModel = one_of(MODELS)
    AnyCrossValidation = one_of(CROSS_VALIDATIONS)
    AnySplit = one_of(SPLITS)
