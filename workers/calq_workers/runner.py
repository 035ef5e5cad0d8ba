"""Deciding whether this worker takes a job now. A job that it passes over stays in the store."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event

from calq_storage import Store
from calq_storage.faults import StoreDown
from calq_storage.records import Job
from calq_storage.settings import Settings
from calq_workers.attempt import attempt, fail
from calq_workers.cluster import Cluster
from calq_workers.fan_out import DaskFanOut
from calq_workers.faults import Stopped
from calq_workers.lease import Holding, lapsed, next_lease
from calq_workers.slots import Slots

log = logging.getLogger(__name__)

_SUSPECT_STRIKES = 2
_DIED = "Its worker died or froze each time, most likely for lack of memory."


class Runner:
    def __init__(self, store: Store, cluster: Cluster, settings: Settings) -> None:
        self.slots = Slots(settings.job_threads)
        self.stopping = Event()
        self.on_room: Callable[[], None] = lambda: None
        self._store, self._cluster, self._settings = store, cluster, settings
        self._holdings: dict[str, Holding] = {}
        self._passed_over = False

    def offer(self, job_id: str) -> None:
        """Run the job on this thread if it is still open and there is room."""
        with suppress(StoreDown):  # The sweeper will come to it.
            if (job := self._store.jobs.get_open(job_id)) and self.admit(job):
                self.run(job)

    def admit(self, job: Job) -> bool:
        """Whoever is told yes must call `run`."""
        if self.stopping.is_set() or not self._cluster.client or job.id in self.slots:
            return False
        if not (taken := self.slots.take(job)):
            self.want_room()
        return taken

    def want_room(self) -> None:
        """Have `on_room` called when the next attempt ends."""
        self._passed_over = True

    def run(self, job: Job) -> None:
        try:
            self._claim_and_attempt(job)
        except Stopped:
            pass
        except StoreDown as outage:
            log.warning("job %s: %s", job.id, outage)
            self.stopping.wait(1)
        finally:
            if holding := self._holdings.pop(job.id, None):
                self._let_go(holding)
            self.slots.free(job)
            if holding and self._passed_over:
                self._passed_over = False
                self.on_room()

    def hand_back(self) -> None:
        """Stop at once, and let another worker have every job."""
        self.stopping.set()
        for holding in list(self._holdings.values()):
            with suppress(StoreDown):
                holding.release(blameless=True)

    def _claim_and_attempt(self, job: Job) -> None:
        store, work = self._store, self._store.work(job.id)
        if store.jobs.close_if_ended(job.id) or not lapsed(previous := work.latest_lease()):
            return
        shards = len(work.shard_keys()) if previous else 0
        lease = next_lease(previous, shards, self._settings.lease_seconds)
        if lease.strikes >= _SUSPECT_STRIKES and not self.slots.isolate(job):
            return
        if not work.claim(lease):
            return
        holding = self._holdings[job.id] = Holding(store, job, lease, self._settings.lease_seconds)
        if self.stopping.is_set():
            return
        holding.verify()
        store.jobs.enlist(job)
        if previous and lease.strikes >= self._settings.max_attempts:
            gave_up = f"The job was given up after {lease.strikes} attempts that got no further."
            fail(store, holding, f"{gave_up} {previous.fault or _DIED}")
            return
        # Listed after the claim, up to which a holder that was only slow went on storing them.
        stored = work.shard_keys() if previous else set()
        acquit = partial(self.slots.acquit, job)
        attempt(
            store, holding, DaskFanOut(store, self._cluster, holding, stored, job.quick, acquit)
        )

    def _let_go(self, holding: Holding) -> None:
        """An attempt that could not say how it ended must not look like a crash."""
        while True:
            with suppress(StoreDown):
                holding.release(blameless=True)
                return
            if self.stopping.wait(1):
                holding.drop()
                return
