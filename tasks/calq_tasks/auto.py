"""The recipe `auto`: a staged search that spends a budget of work where it has paid so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from calq.arrays import Floats
from calq.dataset import Dataset
from calq.selection import KeepAll
from calq.streams import Purpose, Streams
from calq.validation import search_losses
from calq_tasks import repertoire
from calq_tasks.candidates import Candidate
from calq_tasks.rows import Rows
from calq_tasks.search import Round, Score, Search
from calq_tasks.spec import JobSpec
from calq_tasks.trials import Trial

WORK = {"quick": 8.0, "standard": 80.0, "thorough": 800.0}
"""For each target and split, in the estimated core-seconds of the methods' `cost`."""
_BREADTH = {"quick": 1, "standard": 6, "thorough": 16}
"""How many of a round's leaders the next round builds on."""


class Allowance:
    """Admits candidates, in order of promise, for as long as the budget lasts."""

    def __init__(self, seconds: float, rows: Rows) -> None:
        self.left = seconds
        self.sizes = rows.sizes
        self.admitted: dict[Candidate, None] = {}
        self._selections: set[tuple] = set()

    def admit(self, candidates: Iterable[Candidate], share: float) -> list[Candidate]:
        """The new candidates that fit in this share of what is left. The very first always does."""
        new, floor = [], self.left * (1 - share)
        for candidate in candidates:
            selection = candidate.steps, candidate.selector
            cost = sum(candidate.model_cost(size) for size in self.sizes)
            if selection not in self._selections:
                cost += sum(candidate.selection_cost(size) for size in self.sizes)
            if candidate not in self.admitted and (self.left - cost >= floor or not self.admitted):
                self.left -= cost
                self.admitted[candidate] = None
                self._selections.add(selection)
                new.append(candidate)
        return new


def automatic(
    spec: JobSpec, dataset: Dataset, rows: Rows, plain: Candidate, scores: Mapping[Candidate, Score]
) -> Search:
    """A list that the spec gives takes the place of the repertoire's."""
    assert spec.budget
    chains = spec.preprocessing or repertoire.chains(dataset, rows, spec.budget)
    selectors = spec.selection or repertoire.selectors(rows, spec.budget)
    models = spec.models or repertoire.models(rows, plain.model)
    allowance, breadth = Allowance(WORK[spec.budget], rows), _BREADTH[spec.budget]
    first = Candidate(chains[0], KeepAll() if KeepAll() in selectors else selectors[0], models[0])

    def leaders(candidates: Iterable[Candidate]) -> list[Candidate]:
        return sorted(candidates, key=lambda candidate: scores[candidate].nested)

    def best_of_each(part: str, candidates: Iterable[Candidate]) -> list[Candidate]:
        best: dict[object, Candidate] = {}
        for candidate in leaders(candidates):
            best.setdefault(getattr(candidate, part), candidate)
        return list(best.values())

    screening = allowance.admit((replace(first, steps=steps) for steps in chains), 0.25)
    yield Round("preprocessing", screening)

    # The best chain for one model is often not the best for another, or for a selector.
    ranked = leaders(screening)
    bases = [ranked[0], first, *repertoire.varied(ranked)[1 : spec.screen or breadth]]
    with_models = (replace(base, model=model) for base, model in product(bases, models))
    with_selectors = (replace(base, selector=each) for base, each in product(bases, selectors))
    tried = allowance.admit(with_models, 0.25) + allowance.admit(with_selectors, 0.5)
    yield Round("selectors and models", tried)

    # The two best ways of modelling get the other chains, or the leading ones if they are costly.
    others = [
        candidate
        for candidate in leaders(tried)
        if scores[candidate].nested < 1.1 * scores[ranked[0]].nested
    ]
    modelled = best_of_each("model", (c for c in others if c.model != first.model))
    selected = best_of_each("selector", (c for c in others if c.selector != first.selector))
    ways = leaders(modelled[:2] + selected[:1])[:2]
    crossed = (replace(s, model=m.model) for s, m in product(selected[:breadth], modelled[:2]))
    widened = (
        replace(way, steps=base.steps)
        for base, way in product(repertoire.varied(ranked)[: 4 * breadth], ways)
    )
    yield Round("refinement", allowance.admit(crossed, 0.3) + allowance.admit(widened, 1))
    return list(allowance.admitted)


def simplest_of_the_best(
    ranked: Sequence[Candidate], trials: Mapping[Candidate, Trial], plain: Candidate
) -> Candidate:
    """The simplest candidate whose nested loss is within one standard error of the lowest.

    The lowest of many is lucky, so plain PLS is held against the search's own losses instead.
    """
    leader = trials[ranked[0]]
    rivals = [candidate for candidate in ranked if trials[candidate].unsound == leader.unsound]
    if plain in rivals:
        rng = Streams(leader.rows.partition.seed).rng(Purpose.BOOTSTRAP)
        searched = search_losses(np.array([trials[c].sample_losses for c in rivals]), rng)
        if _within_one_error(trials[plain].sample_losses, searched):
            return plain

    def complexity(candidate: Candidate) -> tuple[bool, bool, int]:
        return not candidate.model.linear, candidate.selects, len(candidate.steps)

    close = [c for c in rivals if _within_one_error(trials[c].sample_losses, leader.sample_losses)]
    return min(close, key=complexity)


def _within_one_error(losses: Floats, lowest: Floats) -> bool:
    """The error is that of the lowest loss or, where smaller, that of the paired difference."""
    excess = losses - lowest
    spread = min(excess.std(ddof=1), lowest.std(ddof=1))
    return bool(excess.mean() <= spread / np.sqrt(len(lowest)))
