"""Which jobs a worker has room for."""

from threading import Lock

from calq_storage.records import Job


class Slots:
    """Long jobs never take every slot, so a quick one is not stuck behind them.

    Jobs that have crashed before run one at a time until they store a shard. Otherwise one that
    kills its process would take the same neighbours down with it until they all failed.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._for_long = count - max(count // 4, 1)
        self._taken: dict[str, Job] = {}
        self._suspect: str | None = None
        self._lock = Lock()

    def __len__(self) -> int:
        return len(self._taken)

    def __contains__(self, job_id: str) -> bool:
        return job_id in self._taken

    @property
    def full(self) -> bool:
        return len(self) >= self._count

    def has_room(self, job: Job) -> bool:
        long = sum(not other.quick for other in list(self._taken.values()))
        return not self.full and (job.quick or long < self._for_long)

    def take(self, job: Job) -> bool:
        with self._lock:
            if job.id in self or not self.has_room(job):
                return False
            self._taken[job.id] = job
            return True

    def isolate(self, job: Job) -> bool:
        with self._lock:
            self._suspect = self._suspect or job.id
            return self._suspect == job.id

    def acquit(self, job: Job) -> None:
        with self._lock:
            if self._suspect == job.id:
                self._suspect = None

    def free(self, job: Job) -> None:
        self.acquit(job)
        with self._lock:
            del self._taken[job.id]
