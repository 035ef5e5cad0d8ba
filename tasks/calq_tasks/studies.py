"""A spec laid out as searches, each with its partitions, and run to its winner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from calq.dataset import Dataset
from calq.splits import Alternate, DistanceSplit, NoSplit
from calq_tasks.auto import automatic, simplest_of_the_best
from calq_tasks.candidates import Candidate, baseline
from calq_tasks.rows import Partition, Rows
from calq_tasks.search import Score, Search, ranked, run_searches, screeners, sweep
from calq_tasks.spec import JobSpec
from calq_tasks.trials import Board, evaluate
from calq_tasks.units import FanOut
from calq_tasks.views import rows_of

_AUTO_REPORTED_OVER_SPLITS = 10


def partition_of(spec: JobSpec, dataset: Dataset, target: str) -> Partition:
    by_kind = {"classification": True, "selection": not dataset.columns[target].numeric}
    return Partition(
        dataset=spec.dataset,
        target=target,
        categorical=by_kind.get(spec.kind, False),
        where=tuple(spec.where.items()),
        exclude=spec.exclude,
        region=spec.region,
        split=spec.split,
        cv=spec.cv,
        seed=spec.seed,
    )


@dataclass(eq=False)
class Study:
    """One search for one target, over all its splits."""

    spec: JobSpec
    dataset: Dataset
    partition: Partition
    contenders: dict[Board, list[Candidate]] = field(default_factory=dict)

    @cached_property
    def splits(self) -> list[Board]:
        return [self._board(repeat=repeat) for repeat in range(self.spec.repeats)]

    @cached_property
    def final(self) -> Board:
        """Where the saved models are fitted: with repeats, on all rows."""
        return self._board(split=NoSplit()) if self.spec.repeats > 1 else self.splits[0]

    @property
    def boards(self) -> list[Board]:
        return list(dict.fromkeys([*self.splits, self.final]))

    @cached_property
    def sketch(self) -> Rows:
        """Rows like the first split's, for checks and estimates that cannot wait for distances."""
        split = self.partition.split
        if isinstance(split, DistanceSplit):
            split = Alternate(test_fraction=split.test_fraction)
        return self._board(split=split).rows

    @cached_property
    def plain(self) -> Candidate:
        return baseline(self.spec, self.sketch)

    def search(self, rows: Rows, scores: Mapping[Candidate, Score]) -> Search:
        if self.spec.budget:
            return automatic(self.spec, self.dataset, rows, self.plain, scores)
        return sweep(self.spec, self.plain, scores)

    @cached_property
    def winners(self) -> dict[Board, Candidate]:
        """Each board's own, which none of its test rows has a say in."""
        if not self.spec.budget:
            return {board: leaders[0] for board, leaders in self.contenders.items()}
        return {
            board: simplest_of_the_best(leaders, board.trials, self.plain)
            for board, leaders in self.contenders.items()
        }

    @cached_property
    def eligible(self) -> list[Candidate]:
        """All that could have won. If plain PLS could, so could the chains screened out by it."""
        contenders, screened = self.contenders[self.final], screeners(self.spec, self.plain)
        if self.spec.budget or set(contenders).isdisjoint(screened):
            return contenders
        return list(dict.fromkeys([*contenders, *screened]))

    @cached_property
    def reported(self) -> list[Candidate]:
        """The candidates that are reported over all splits."""
        contenders = self.contenders[self.final]
        if self.spec.budget and self.spec.repeats > 1:
            leaders = contenders[:_AUTO_REPORTED_OVER_SPLITS]
            return list(dict.fromkeys([*leaders, self.winners[self.final]]))
        return contenders

    @cached_property
    def ranked(self) -> list[Candidate]:
        return ranked(self.reported, self.final, self.splits)

    @cached_property
    def best(self) -> Candidate:
        return self.winners[self.final] if self.spec.budget else self.ranked[0]

    def _board(self, **changes: object) -> Board:
        return Board(rows_of(self.partition.model_copy(update=changes), self.dataset))


def run_studies(studies: Sequence[Study], fan_out: FanOut, baselines: bool = True) -> None:
    boards = [(study, board) for study in studies for board in study.boards]
    searches = {board: study.search(board.rows, board.trials) for study, board in boards}
    plain = [(board, study.plain) for study, board in boards if baselines]
    contenders = run_searches(searches, plain, fan_out)
    for study, board in boards:
        study.contenders[board] = contenders[board]
    elsewhere = ((board, each) for study, board in boards for each in study.reported)
    evaluate(elsewhere, "leaders on every split", fan_out)
