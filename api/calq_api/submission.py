"""From a submitted spec to a job on disk, or to a quick refusal."""

import hashlib
import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pydantic import ByteSize
from werkzeug.exceptions import TooManyRequests

from calq.errors import InputError, LimitError
from calq.version import __version__
from calq_api import schemas
from calq_api.context import context
from calq_storage.faults import NotFound
from calq_storage.records import Job
from calq_storage.timeline import new_stamp

if TYPE_CHECKING:
    from calq_tasks.spec import JobSpec

MOST_SPEC_BYTES = 4 * 2**20
_PLAN_BYTES_A_SECOND = 3000  # A worker holds a stage's list of shards, which grows with the work.


def validate(raw: dict[str, Any]) -> tuple["JobSpec", schemas.Estimate]:
    from calq_tasks.estimate import estimate
    from calq_tasks.resolve import resolve

    store, settings = context().store, context().settings
    try:
        spec = resolve(raw, store.inputs)
        # They may have come from memory, and have been deleted since.
        for dataset_id in spec.dataset_ids:
            store.datasets.require(dataset_id)
        if spec.model:
            store.models.require(spec.model)
    except NotFound as unknown:  # The URL is right and the spec is wrong, so this is no 404.
        raise InputError(str(unknown), unknown.field) from None
    needed = estimate(spec, store.inputs)
    memory = needed.memory + int(_PLAN_BYTES_A_SECOND * needed.seconds)
    if needed.seconds > settings.max_job_seconds:
        raise LimitError(
            f"The job would take about {needed.seconds:,.0f} seconds of one core, and the limit is "
            f"{settings.max_job_seconds:,.0f} (CALQ_MAX_JOB_SECONDS). Ask for fewer candidates, "
            "repeats or iterations."
        )
    if memory > settings.max_job_memory:
        raise LimitError(
            f"The job would need about {ByteSize(memory).human_readable()} of memory, and "
            f"the limit is {settings.max_job_memory.human_readable()} (CALQ_MAX_JOB_MEMORY). "
            "Use fewer rows, a narrower region or fewer candidates and repeats."
        )
    return spec, schemas.Estimate(seconds=needed.seconds, memory=memory)


def submit(raw: dict[str, Any], user: str, idempotency_key: str | None) -> Job:
    spec, estimate = validate(raw)
    job = Job(
        id=new_stamp(),
        spec=spec.model_dump(mode="json"),
        needs=[*spec.dataset_ids, *filter(None, [spec.model])],
        seconds=estimate.seconds,
        version=__version__,
        submitted=datetime.now(UTC),
        submitted_by=user,
        idempotency=_hashed(user, idempotency_key) if idempotency_key else None,
    )
    if context().resume and (unfinished := _same_unfinished(job)):
        return unfinished
    jobs, most = context().store.jobs, context().settings.max_waiting_jobs
    if len(jobs.open_ids()) >= most and not jobs.repeated(job):
        raise TooManyRequests(
            f"{most:,} jobs are waiting, which is the limit (CALQ_MAX_WAITING_JOBS). "
            "Submit again when some have ended.",
            retry_after=10,
        )
    return jobs.submit(job)


def _hashed(user: str, key: str) -> str:
    return hashlib.sha256(json.dumps([user, key]).encode()).hexdigest()


def _same_unfinished(job: Job) -> Job | None:
    jobs = context().store.jobs
    for other in jobs.unfinished():
        if (other.version, other.spec) == (job.version, job.spec):
            jobs.enlist(other)
            return other
    return None
