"""Finding the open jobs that nobody is working on: their message was lost, or their worker was."""

import logging
from collections.abc import Container
from threading import Event, Thread

from calq_storage import Store
from calq_storage.faults import Conflict, StoreDown
from calq_storage.records import Job
from calq_workers.lease import lapsed
from calq_workers.runner import Runner

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1


class Sweeper:
    """It starts jobs itself, so they go on while the broker is down."""

    def __init__(self, store: Store, runner: Runner, only: Container[str] | None = None) -> None:
        self._store, self._runner, self._only = store, runner, only
        self._known: dict[str, Job | None] = {}
        self._nudged = Event()

    def nudge(self) -> None:
        self._nudged.set()

    def keep_sweeping(self) -> None:
        while not self._runner.stopping.is_set():
            self._nudged.clear()
            try:
                self.sweep()
            except StoreDown as outage:
                log.warning("%s", outage)
            except Exception:
                log.exception("A sweep failed.")
            self._nudged.wait(SWEEP_SECONDS)

    def sweep(self) -> None:
        runner, open_ids = self._runner, self._store.jobs.open_ids()
        self._known = {id: self._known[id] for id in open_ids if id in self._known}
        for job_id in open_ids:
            if runner.slots.full:
                runner.want_room()
                break
            if job_id in runner.slots or (self._only is not None and job_id not in self._only):
                continue
            if not (job := self._job(job_id)):
                continue
            if not runner.slots.has_room(job):
                runner.want_room()
            elif self._unattended(job) and runner.admit(job):
                Thread(target=runner.run, args=[job], name=f"calq-{job_id}", daemon=True).start()

    def _job(self, job_id: str) -> Job | None:
        if job_id not in self._known:
            try:
                self._known[job_id] = self._store.jobs.get_open(job_id)
            except ValueError as unreadable:
                log.warning("job %s: left to another worker: %s", job_id, unreadable)
                self._known[job_id] = None
        return self._known[job_id]

    def _unattended(self, job: Job) -> bool:
        try:
            return lapsed(self._store.work(job.id).latest_lease())
        except Conflict:  # A newer calq holds it.
            return False
