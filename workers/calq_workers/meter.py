"""A job's progress and time left, from the estimated cost of the shards that are done."""

from time import monotonic

from calq_storage.records import Progress
from calq_tasks.units import Shard

_SETTLING_SECONDS = 2


class Meter:
    def __init__(self, estimate: float) -> None:
        self.progress = Progress()
        self._estimate = estimate
        self._started = monotonic()
        self._handed_out = self._finished = self._computed = 0.0

    def begin(self, stage: str, shards: list[Shard]) -> None:
        self._handed_out += sum(map(_cost, shards))
        self._report(stage, 0, sum(len(shard.units) for shard in shards))

    def finish(self, shard: Shard, computed: bool) -> None:
        """A shard that was found in the store says nothing about speed."""
        self._finished += _cost(shard)
        self._computed += _cost(shard) * computed
        self._report(shard.stage, self.progress.done + len(shard.units), self.progress.total)

    def undo(self, shard: Shard) -> None:
        self._finished -= _cost(shard)
        self._report(shard.stage, self.progress.done - len(shard.units), self.progress.total)

    def _report(self, stage: str, done: int, total: int) -> None:
        whole = max(self._estimate, self._handed_out, 1e-9)
        elapsed = monotonic() - self._started
        left = None
        if self._computed and elapsed > _SETTLING_SECONDS:
            left = round(max(whole - self._finished, 0) * elapsed / self._computed, 1)
        fraction = max(self.progress.fraction, round(min(self._finished / whole, 0.99), 4))
        self.progress = Progress(
            stage=stage, done=done, total=total, fraction=fraction, seconds_left=left
        )


def _cost(shard: Shard) -> float:
    return sum(unit.cost for unit in shard.units)
