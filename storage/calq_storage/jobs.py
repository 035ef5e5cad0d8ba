"""A job's life in the store: submitted, open, ended once, deleted.

open/ID        a copy of the job, while it is unfinished: this is the queue
jobs/…/ID      the job, on a timeline
outcomes/ID    how it ended; create-only, so a cancel and a result cannot both win
keys/HASH      the job that an Idempotency-Key stands for
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event, Lock
from time import monotonic
from weakref import WeakValueDictionary

from calq.errors import InputError
from calq_storage.faults import Conflict, NotFound, StoreDown
from calq_storage.objects import Objects
from calq_storage.records import Job, Outcome
from calq_storage.timeline import STAMP, Timeline, stamped


class Jobs:
    def __init__(self, objects: Objects, nested: bool) -> None:
        self._objects = objects
        self._timeline = Timeline(objects, "jobs", nested)
        self._endings: WeakValueDictionary[str, Event] = WeakValueDictionary()
        self._endings_lock = Lock()

    def submit(self, job: Job) -> Job:
        """Put the job on disk, or return the one that its idempotency key already stands for."""
        if job.idempotency and not self._objects.create(f"keys/{job.idempotency}", job.to_bytes()):
            job = self.repeated(job) or job
            if self._objects.exists(self._timeline.key(job.id)):
                return job
        self._objects.put({f"open/{job.id}": job.to_bytes()})
        try:
            self.enlist(job)
        except StoreDown:
            if not job.idempotency:  # With a key, another request may have been told "accepted".
                with suppress(StoreDown):
                    self._objects.delete(f"open/{job.id}")
            raise
        return job

    def repeated(self, job: Job) -> Job | None:
        """The earlier job with this one's idempotency key."""
        first = Job.read(self._objects.get(f"keys/{job.idempotency}")) if job.idempotency else None
        if first and first.spec != job.spec:
            raise InputError(
                f"This Idempotency-Key was used for job {first.id}, which has another spec. "
                "Use a new key for a new job.",
                "Idempotency-Key",
            )
        return first

    def enlist(self, job: Job) -> None:
        """The second half of submitting. A worker does it if the API died after the first."""
        if not self._objects.exists(key := self._timeline.key(job.id)):
            self._objects.put({key: job.to_bytes()})

    def get(self, job_id: str) -> Job:
        stored = re.fullmatch(STAMP, job_id) and self._objects.get(self._timeline.key(job_id))
        if not stored:
            raise NotFound(f'There is no job "{job_id[:80]}". The list of jobs has their ids.')
        return Job.from_bytes(stored)

    def page(
        self, limit: int, cursor: str | None
    ) -> tuple[list[tuple[Job, Outcome | None]], str | None]:
        listed, following = self._timeline.page(limit, cursor)
        outcomes = self._objects.get_many([f"outcomes/{job_id}" for job_id in listed])
        paired = zip(map(Job.from_bytes, listed.values()), map(Outcome.read, outcomes), strict=True)
        return list(paired), following

    def open_ids(self) -> list[str]:
        """Oldest first. A job is still open for a moment after it has ended."""
        return stamped(self._objects, "open")

    def is_open(self, job_id: str) -> bool:
        return self._objects.exists(f"open/{job_id}")

    def get_open(self, job_id: str) -> Job | None:
        return Job.read(self._objects.get(f"open/{job_id}"))

    def unfinished(self) -> Iterator[Job]:
        for job_id in self.open_ids():
            if not self.close_if_ended(job_id) and (job := self.get_open(job_id)):
                yield job

    def outcome(self, job_id: str) -> Outcome | None:
        return Outcome.read(self._objects.get(f"outcomes/{job_id}"))

    def await_outcome(self, job: Job, seconds: float) -> Outcome | None:
        """An ending in this process is seen at once, any other within 5 % of the job's age."""
        deadline = monotonic() + seconds
        with self._endings_lock:
            ending = self._endings.setdefault(job.id, Event())
        while not (outcome := self.outcome(job.id)) and (left := deadline - monotonic()) > 0:
            age = (datetime.now(UTC) - job.submitted).total_seconds()
            if ending.wait(min(left, max(age / 20, 0.02), 0.5)):
                return self.outcome(job.id)
        return outcome

    def end(self, job_id: str, outcome: Outcome) -> bool:
        """Whether this outcome is the one that stands."""
        first = self._objects.create(key := f"outcomes/{job_id}", outcome.to_bytes())
        with suppress(StoreDown):  # Then whoever next looks at it closes it.
            if first and not self._objects.exists(self._timeline.key(job_id)):
                self._objects.delete(key)  # It had ended, and has been deleted since.
            else:
                self._close(job_id)
        if ending := self._endings.get(job_id):
            ending.set()
        return first

    def close_if_ended(self, job_id: str) -> bool:
        """Whether it has ended. Whoever ended it may not have closed it yet, or may have died."""
        if ended := self._objects.exists(f"outcomes/{job_id}"):
            self._close(job_id)
        return ended

    def delete(self, job: Job) -> None:
        """The job stays listed until its files are gone, so that a repeat can finish the work."""
        if not self.close_if_ended(job.id):
            raise Conflict(f"Job {job.id} has not ended. Cancel it first.")
        self._objects.delete_all(f"results/{job.id}")
        if job.idempotency:
            self._objects.delete(f"keys/{job.idempotency}")
        self._objects.delete(self._timeline.key(job.id))
        self._objects.delete(f"outcomes/{job.id}")

    def _close(self, job_id: str) -> None:
        """Take an ended job out of the queue, which also tells its shards not to start."""
        self._objects.delete(f"open/{job_id}")
