"""What a page of the job list and a job's status cost in a large store, beside a small one.

A store's keys follow the clock, so it is filled both in a burst and over months. S3 is measured
where SeaweedFS and docker-compose are installed, as `.ci/run` installs them.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from shutil import which
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

from benchmarks.harness import Result, seconds
from calq.version import __version__
from calq_api import create_app
from calq_storage import Store
from calq_storage.records import Job, Outcome
from calq_storage.settings import Settings
from tests.storage.s3 import new_s3_store, s3_server

FEW, MANY = 100, 10_000
_MICROSECONDS_APART = {"1 ms": 1000, "10 min": 600 * 10**6}


def run(quick: bool) -> Iterator[Result]:
    many = MANY // 10 if quick else MANY
    with TemporaryDirectory() as folder:
        yield from _in("a folder", lambda: Store.open(mkdtemp(dir=folder)), many)
        if which("weed") and which("docker-compose"):
            with s3_server(folder) as environment, patch.dict(os.environ, environment):
                yield from _in("S3", new_s3_store, many)


def _in(kind: str, new_store: Callable[[], Store], many: int) -> Iterator[Result]:
    for apart, microseconds in _MICROSECONDS_APART.items():
        store = new_store()
        ids = [f"{2**50 + index * microseconds:013x}{index:011x}" for index in range(many)]
        _add_ended_jobs(store, ids[:FEW])
        small = _costs(store, ids[:FEW])
        _add_ended_jobs(store, ids[FEW:])
        for task, taken in _costs(store, ids).items():
            data = f"{many:,} jobs in {kind}, {apart} apart"
            note = f"{taken / small[task]:.2f}× the cost"
            yield Result(task, data, taken, f"{FEW} jobs", small[task], note=note)


def _costs(store: Store, ids: list[str]) -> dict[str, float]:
    client = create_app(store, print, Settings(tokens={})).test_client()
    paths = {
        "first page of jobs": "/v1/jobs",
        "a page in the middle": f"/v1/jobs?cursor={ids[len(ids) // 2]}",
        "a job's status": f"/v1/jobs/{ids[0]}",
    }
    assert all(client.get(path).status_code == 200 for path in paths.values())
    return {
        task: seconds(partial(client.get, path), clock=time.perf_counter)
        for task, path in paths.items()
    }


def _add_ended_jobs(store: Store, ids: list[str]) -> None:
    with ThreadPoolExecutor(32) as writers:  # Each mostly waits for the disk.
        list(writers.map(partial(_add_ended_job, store), ids))


def _add_ended_job(store: Store, job_id: str) -> None:
    now = datetime.now(UTC)
    job = Job(
        id=job_id,
        spec={"kind": "calibration", "dataset": "0" * 32, "targets": ["c1"]},
        needs=[],
        seconds=1,
        version=__version__,
        submitted=now,
        submitted_by="benchmark",
    )
    store.jobs.enlist(job)
    store.jobs.end(job.id, Outcome(state="cancelled", ended=now))
