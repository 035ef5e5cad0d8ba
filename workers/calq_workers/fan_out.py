"""A job's `fan_out` on Dask: run the shards that are not stored yet, and yield outputs in order."""

import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from queue import Empty, SimpleQueue

from distributed import Future

from calq.errors import InputError
from calq.packing import unpack
from calq_storage import Store
from calq_tasks.units import Output, Shard, Unit, shards
from calq_workers.cluster import TASK_GROUP, Cluster
from calq_workers.faults import DaskDown, Misconfigured
from calq_workers.lease import Holding
from calq_workers.remote import run_shard

_READ_AT_ONCE = 16
_LOOK_UP_SECONDS = 0.1


class DaskFanOut:
    """Serves one attempt. Outputs travel through the store, be they fresh or an earlier one's."""

    def __init__(
        self,
        store: Store,
        cluster: Cluster,
        holding: Holding,
        stored: set[str],
        priority: int,
        on_new_shard: Callable[[], None],
    ) -> None:
        self._store, self._cluster, self._holding = store, cluster, holding
        self._job = holding.job
        self._client = cluster.client
        self._inherited = stored
        self._fresh: set[str] = set()
        self._priority = priority
        self._on_new_shard = on_new_shard
        self._to_run: deque[tuple[str, Shard]] = deque()
        self._in_flight: dict[Future, tuple[str, Shard]] = {}
        self._landed: SimpleQueue[Future] = SimpleQueue()
        self._sent = 0

    def __call__(self, stage: str, units: Sequence[Unit]) -> Iterator[Output]:
        planned = [(shard.key, shard) for shard in shards(stage, units)]
        self._holding.meter.begin(stage, [shard for _, shard in planned])
        for key, shard in planned:
            if self._is_stored(key):
                self._holding.meter.finish(shard, computed=False)
            else:
                self._to_run.append((key, shard))
        position = 0
        while position < len(planned):
            upcoming = planned[position : position + _READ_AT_ONCE]
            self._advance(wait=not self._is_stored(upcoming[0][0]))
            ready = list(takewhile(self._is_stored, (key for key, _ in upcoming)))
            found = self._store.work(self._job.id).get_shards(ready)
            for (key, shard), packed in zip(upcoming, found, strict=False):
                if (outputs := self._read(key, shard, packed)) is None:
                    break
                position += 1
                yield from outputs

    def close(self) -> None:
        """Dask drops the shards that have not started."""
        while self._in_flight:
            self._in_flight.popitem()[0].release()

    def _is_stored(self, key: str) -> bool:
        return key in self._fresh or key in self._inherited

    def _advance(self, wait: bool) -> None:
        self._holding.check()
        if self._client is None or self._client is not self._cluster.client:
            raise DaskDown
        self._send()
        with suppress(Empty):
            self._collect(self._landed.get(wait, _LOOK_UP_SECONDS))
            while True:
                self._collect(self._landed.get_nowait())
        self._send()

    def _send(self) -> None:
        """Twice the threads keeps them busy, yet leaves the next job little to wait behind."""
        while self._to_run and len(self._in_flight) < 2 * max(self._cluster.threads, 1):
            key, shard = self._to_run.popleft()
            self._sent += 1
            location, job = self._store.objects.location, self._job
            attempt = self._holding.lease.number
            arguments = job.version, location, job.id, attempt, key, pickle.dumps(shard)
            try:
                future = self._client.submit(  # type: ignore[union-attr]
                    run_shard,
                    *arguments,
                    key=(TASK_GROUP, job.id, attempt, self._sent),
                    priority=self._priority,
                    fifo_timeout=0,
                )
                future.add_done_callback(self._landed.put)
            except Exception as fault:
                raise DaskDown from fault
            self._in_flight[future] = key, shard

    def _collect(self, future: Future) -> None:
        key, shard = self._in_flight.pop(future)
        if future.status == "error":
            raise future.exception()
        # A result is "lost" when its worker dies, but the outputs were stored before that.
        if future.status not in ("finished", "lost"):
            raise DaskDown
        future.release()
        self._fresh.add(key)
        self._holding.meter.finish(shard, computed=True)
        self._on_new_shard()

    def _read(self, key: str, shard: Shard, packed: bytes | None) -> list[Output] | None:
        """None if an earlier attempt's shard proves damaged, and has to run again."""
        with suppress(InputError):
            return unpack(packed or b"")
        self._holding.verify()
        if key in self._fresh:
            raise Misconfigured(
                f"A Dask worker does not see this job in {self._store.objects.location}. "
                "Every worker must reach the same store under the same name."
            )
        self._inherited.discard(key)
        self._holding.meter.undo(shard)
        self._to_run.appendleft((key, shard))
        return None
