"""What a page of the job list and a job's status cost in a large store, beside a small one."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from tempfile import TemporaryDirectory

from benchmarks.harness import Result, seconds
from calq.version import __version__
from calq_api import create_app
from calq_storage import Store
from calq_storage.records import Job, Outcome
from calq_storage.settings import Settings
from calq_storage.timeline import new_stamp

FEW, MANY = 100, 10_000


def run(quick: bool) -> Iterator[Result]:
    many = MANY // 10 if quick else MANY
    with TemporaryDirectory() as folder:
        store = Store.open(folder)
        client = create_app(store, print, Settings(tokens={})).test_client()

        def costs(ids: list[str]) -> dict[str, float]:
            paths = {
                "first page of jobs": "/v1/jobs",
                "a page in the middle": f"/v1/jobs?cursor={ids[len(ids) // 2]}",
                "a job's status": f"/v1/jobs/{ids[0]}",
            }
            assert all(client.get(path).status_code == 200 for path in paths.values())
            return {task: seconds(lambda p=path: client.get(p)) for task, path in paths.items()}

        ids = _add_ended_jobs(store, FEW)
        small = costs(ids)
        ids += _add_ended_jobs(store, many - FEW)
        for task, taken in costs(ids).items():
            note = f"{taken / small[task]:.2f}× the cost"
            yield Result(task, f"{many:,} jobs", taken, f"{FEW} jobs", small[task], note=note)


def _add_ended_jobs(store: Store, count: int) -> list[str]:
    with ThreadPoolExecutor(32) as writers:  # Each mostly waits for the disk.
        return sorted(writers.map(_add_ended_job, [store] * count))


def _add_ended_job(store: Store) -> str:
    now = datetime.now(UTC)
    job = Job(
        id=new_stamp(),
        spec={"kind": "calibration", "dataset": "0" * 32, "targets": ["c1"]},
        needs=[],
        seconds=1,
        version=__version__,
        submitted=now,
        submitted_by="benchmark",
    )
    store.jobs.enlist(job)
    store.jobs.end(job.id, Outcome(state="cancelled", ended=now))
    return job.id
