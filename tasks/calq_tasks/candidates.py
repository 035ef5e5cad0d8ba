"""One way to calibrate: a chain of preprocessing, a selector and a model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from calq.models.model import Model
from calq.models.pls import PLS, PLSDA
from calq.problem import Size
from calq.selection import KeepAll
from calq.selection.selector import Selector
from calq_tasks.rows import Rows
from calq_tasks.spec import JobSpec
from calq_tasks.views import Steps

AUTO_COMPONENTS = 25


@dataclass(frozen=True)
class Candidate:
    steps: Steps
    selector: Selector
    model: Model

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.steps, self.selector, self.model))

    @property
    def selects(self) -> bool:
        return self.selector.run_count() > 0

    @property
    def name(self) -> str:
        selector = [self.selector.describe()] if self.selects else []
        return " | ".join([chain_name(self.steps), *selector, self.model.describe()])

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "preprocessing": [step.model_dump(mode="json") for step in self.steps],
            "selection": self.selector.model_dump(mode="json"),
            "model": self.model.model_dump(mode="json"),
        }

    def selection_cost(self, size: Size) -> float:
        return self.selector.run_count() * self.selector.cost(size)

    def model_cost(self, size: Size, variables: int | None = None) -> float:
        """Before the selector has run, it is taken to keep a fifth of the variables."""
        if variables is None:
            variables = size.points // 5 + 1 if self.selects else size.points
        refits = size.fits if any(step.learns for step in self.steps) else 0
        preparing = sum(step.cost(size) for step in self.steps) * (1 + refits)
        return 3e-4 * (1 + refits) + preparing + self.model.cost(replace(size, points=variables))


def chain_name(steps: Steps) -> str:
    return " + ".join(step.describe() for step in steps) or "raw"


def baseline(spec: JobSpec, rows: Rows) -> Candidate:
    """Plain PLS with the search's own cap and rule. For one class, its first model serves."""
    if rows.trained == 1:
        from calq.models.simca import SIMCA

        return Candidate((), KeepAll(), spec.models[0] if spec.models else SIMCA())
    plain = PLSDA if rows.trained else PLS
    own = [model for model in spec.models or () if isinstance(model, PLS | PLSDA)]
    if own:
        widest = max(own, key=lambda each: each.components or each.max_components)
        cap = widest.components or widest.max_components
        model: Model = plain(max_components=cap, rule=widest.rule)
    else:
        model = plain(max_components=AUTO_COMPONENTS) if spec.budget else plain()
    return Candidate((), KeepAll(), model)
