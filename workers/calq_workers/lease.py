"""Claiming a job for one attempt, keeping the claim alive, and giving it up."""

import os
import socket
import time
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

import psutil

from calq_storage import Store
from calq_storage.faults import StoreDown
from calq_storage.records import Job, Lease
from calq_workers.faults import Stopped
from calq_workers.meter import Meter

_BEAT_SECONDS = 0.25


def _process_table() -> str:
    """Equal for two processes only if a process id means the same to both."""
    namespace = ""
    with suppress(OSError):
        namespace = os.readlink("/proc/self/ns/pid")
    return f"{socket.gethostname()} {psutil.boot_time():.0f} {namespace}"


_MACHINE = _process_table()


def lapsed(lease: Lease | None) -> bool:
    """A holder that died on this machine need not be waited for."""
    if lease is None or lease.until < time.time():
        return True
    return lease.held and lease.machine == _MACHINE and not psutil.pid_exists(lease.process)


def next_lease(previous: Lease | None, shards: int, seconds: float) -> Lease:
    """The claim that follows `previous`, now that this many shards are stored."""
    claim = Lease(
        number=1, machine=_MACHINE, process=os.getpid(), until=time.time() + seconds, shards=shards
    )
    if previous is None:
        return claim
    carried: dict[str, Any] = {"number": previous.number + 1, "progress": previous.progress}
    if shards <= previous.shards:
        carried["setbacks"] = previous.setbacks + 1
        carried["strikes"] = previous.strikes + (not previous.blameless)
    return claim.model_copy(update=carried)


class Holding:
    """A lease that this process has claimed. A thread renews it until it is released or lost."""

    def __init__(self, store: Store, job: Job, lease: Lease, seconds: float) -> None:
        self.job = job
        self.lease = lease
        self.meter = Meter(job.seconds)
        self._store = store
        self._work = store.work(job.id)
        self._seconds = seconds
        self._over = Event()
        self._writing = Lock()
        Thread(target=self._beat, name=f"calq-lease-{job.id}", daemon=True).start()

    def check(self) -> None:
        if self._over.is_set():
            raise Stopped

    def verify(self) -> None:
        """Like `check`, but asks the store now."""
        jobs, job_id = self._store.jobs, self.job.id
        ended = jobs.close_if_ended(job_id) or not jobs.is_open(job_id)
        if ended or self._work.superseded(self.lease.number):
            self._over.set()
        self.check()

    def drop(self) -> None:
        with self._writing:
            self._over.set()

    def release(self, blameless: bool, fault: str | None = None, delay: float = 0) -> None:
        """Let the next attempt start after `delay` seconds."""
        with self._writing:
            if not self._over.is_set():
                self._write(held=False, blameless=blameless, fault=fault, until=time.time() + delay)
                self._over.set()

    def _beat(self) -> None:
        with suppress(Stopped):
            while not self._over.wait(_BEAT_SECONDS):
                with suppress(StoreDown):
                    self.verify()
                    self._renew()

    def _renew(self) -> None:
        shown, progress = self.lease.progress, self.meter.progress
        # While stored shards are replayed, the earlier attempt's figure is the truer one.
        progress = progress if progress.fraction >= shown.fraction else shown
        if progress != shown or self.lease.until - time.time() < 0.75 * self._seconds:
            with self._writing:
                self.check()
                self._write(until=time.time() + self._seconds, progress=progress)

    def _write(self, **changes: Any) -> None:
        self._work.renew(changed := self.lease.model_copy(update=changes))
        self.lease = changed
