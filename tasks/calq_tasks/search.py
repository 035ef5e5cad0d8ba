"""Which candidates a partition tries, round by round, and which of them wins."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol, TypeAlias

from calq.selection import KeepAll
from calq_tasks.candidates import Candidate
from calq_tasks.spec import JobSpec
from calq_tasks.trials import Board, evaluate
from calq_tasks.units import FanOut


class Score(Protocol):
    @property
    def cv(self) -> float: ...

    @property
    def nested(self) -> float: ...


@dataclass(frozen=True)
class Round:
    stage: str
    candidates: Sequence[Candidate]


Search: TypeAlias = Generator[Round, None, list[Candidate]]
"""Yields rounds, finds their scores filled in when it resumes, and returns the contenders."""


def screeners(spec: JobSpec, plain: Candidate) -> list[Candidate]:
    """Each chain on the full spectrum, if the spec screens them."""
    chains = dict.fromkeys(spec.preprocessing or ()) if spec.screen else ()
    return [replace(plain, steps=steps) for steps in chains]


def screened(spec: JobSpec, plain: Candidate, scores: Mapping[Candidate, Score]) -> list[Candidate]:
    """The screeners, best first."""
    return sorted(screeners(spec, plain), key=lambda candidate: scores[candidate].cv)


def sweep(spec: JobSpec, plain: Candidate, scores: Mapping[Candidate, Score]) -> Search:
    """Every combination that the spec lists."""
    chains = list(spec.preprocessing or [()])
    if spec.screen:
        yield Round("screening", screeners(spec, plain))
        chains = [candidate.steps for candidate in screened(spec, plain, scores)[: spec.screen]]
    parts = product(chains, spec.selection or [KeepAll()], spec.models or [plain.model])
    contenders = list(dict.fromkeys(Candidate(*each) for each in parts))
    yield Round("calibration", contenders)
    return contenders


def ranked(candidates: list[Candidate], own: Board, over: Sequence[Board]) -> list[Candidate]:
    """By their nested errors over some boards, with those that are unsound on their own last."""
    return sorted(
        candidates, key=lambda c: (own.trials[c].unsound, sum(b.trials[c].nested for b in over))
    )


def run_searches(
    searches: Mapping[Board, Search], also: Sequence[tuple[Board, Candidate]], fan_out: FanOut
) -> dict[Board, list[Candidate]]:
    """Advance all searches in step, so that one fan-out serves a round of them all.

    The trials in `also` go with the first round. Returns each board's contenders, best first.
    """
    running, contenders = dict(searches), {}
    while running:
        rounds = {}
        for board, search in list(running.items()):
            try:
                rounds[board] = next(search)
            except StopIteration as end:
                del running[board]
                contenders[board] = ranked(end.value, board, [board])
        if rounds:
            wanted = [(board, c) for board, turn in rounds.items() for c in turn.candidates]
            evaluate([*also, *wanted], next(iter(rounds.values())).stage, fan_out)
    return contenders
