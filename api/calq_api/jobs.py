"""Jobs: submit, follow, cancel, list, delete."""

import logging
import time
from datetime import UTC, datetime

from apiflask import APIBlueprint
from flask import Response, g, request
from werkzeug.exceptions import TooManyRequests
from werkzeug.routing import BaseConverter

from calq_api import schemas, submission
from calq_api.bodies import answer, json_object
from calq_api.context import context
from calq_api.openapi import JOB_SPEC, documented
from calq_storage.faults import StoreFull
from calq_storage.records import Job, Outcome, Progress

log = logging.getLogger(__name__)

blueprint = APIBlueprint("jobs", __name__, url_prefix="/v1")


class JobId(BaseConverter):
    regex = "(?!validate$)[^/]+"  # That is a route of its own.
    part_isolating = True


@blueprint.post("/jobs")
@documented(schemas.JobStatus, 202, takes=JOB_SPEC, refuses=[429], idempotent=True)
def submit_job() -> Response:
    """Submit a job."""
    raw = json_object(submission.MOST_SPEC_BYTES)
    job = submission.submit(raw, g.user, request.headers.get("Idempotency-Key"))
    log.info("job %s: submitted by %s", job.id, g.user)
    accepted = answer(_status(job, None), 202)
    accepted.location = f"/v1/jobs/{job.id}"
    context().wake(job.id)
    return accepted


@blueprint.post("/jobs/validate")
@documented(schemas.Validated, takes=JOB_SPEC)
def validate_job() -> Response:
    """Check a spec and estimate its cost, without running it."""
    spec, estimate = submission.validate(json_object(submission.MOST_SPEC_BYTES))
    return answer(schemas.Validated(spec=spec.as_submitted(), estimate=estimate))


@blueprint.get("/jobs")
@blueprint.input(schemas.Paging, location="query", arg_name="paging")
@documented(schemas.JobPage)
def list_jobs(paging: schemas.Paging) -> Response:
    """List the jobs, newest first."""
    listed, following = context().store.jobs.page(paging.limit, paging.cursor)
    return answer(schemas.JobPage(items=[_status(*pair) for pair in listed], next=following))


@blueprint.get("/jobs/<job:job_id>")
@blueprint.input(schemas.Waiting, location="query", arg_name="waiting")
@documented(schemas.JobStatus, refuses=[429])
def get_job(job_id: str, waiting: schemas.Waiting) -> Response:
    """Get a job's state and progress, or wait for it to end."""
    jobs = context().store.jobs
    job, outcome = jobs.get(job_id), jobs.outcome(job_id)
    if waiting.wait and not outcome:
        outcome = _long_poll(job, min(waiting.wait, schemas.LONGEST_WAIT))
    return answer(_status_unless_deleted(job, outcome))


@blueprint.post("/jobs/<job_id>/cancel")
@documented(schemas.JobStatus, 202)
def cancel_job(job_id: str) -> Response:
    """Cancel a job. One that has already ended stays as it is."""
    jobs = context().store.jobs
    job = jobs.get(job_id)
    if not jobs.close_if_ended(job_id) and _cancel(job):
        log.info("job %s: cancelled by %s", job_id, g.user)
    return answer(_status_unless_deleted(job, None), 202)


@blueprint.delete("/jobs/<job:job_id>")
@documented(None, 204, refuses=[409])
def delete_job(job_id: str) -> Response:
    """Delete an ended job with its result and artifacts. Its dataset and models stay."""
    store = context().store
    store.jobs.delete(store.jobs.get(job_id))
    store.work(job_id).discard()
    log.info("job %s: deleted by %s", job_id, g.user)
    return Response(status=204)


@blueprint.get("/recipes")
@documented(schemas.Recipes)
def list_recipes() -> Response:
    """List the recipes that a spec may name."""
    from calq_tasks import recipes

    return answer({"items": recipes.list_recipes()})


def _cancel(job: Job) -> bool:
    store = context().store
    progress = _status(job, None).progress.model_copy(update={"seconds_left": None})
    cancelled = Outcome(state="cancelled", ended=datetime.now(UTC), progress=progress)
    try:
        return store.jobs.end(job.id, cancelled)
    except StoreFull:  # Its own shards may be what fills the disk.
        store.work(job.id).discard()
        return store.jobs.end(job.id, cancelled)


def _long_poll(job: Job, seconds: float) -> Outcome | None:
    if not context().long_polls.acquire(blocking=False):
        raise TooManyRequests(
            f"{context().settings.max_long_polls} requests are waiting already, which is the limit "
            "(CALQ_MAX_LONG_POLLS). Ask again shortly, or without `wait`.",
            retry_after=1,
        )
    try:
        return context().store.jobs.await_outcome(job, seconds)
    finally:
        context().long_polls.release()


def _status_unless_deleted(job: Job, outcome: Outcome | None) -> schemas.JobStatus:
    """A job that was deleted during the request has no outcome, and would seem queued."""
    status = _status(job, outcome)
    if status.state == "queued":
        context().store.jobs.get(job.id)
    return status


def _status(job: Job, outcome: Outcome | None) -> schemas.JobStatus:
    store = context().store
    lease = None if outcome else store.work(job.id).latest_lease()
    # Read last: a job may end meanwhile and lose its lease, and a cancelled one keeps it a while.
    outcome = outcome or store.jobs.outcome(job.id)
    running = lease and lease.held and lease.until > time.time()
    latest = outcome or lease
    return schemas.JobStatus(
        id=job.id,
        state=outcome.state if outcome else "running" if running else "queued",
        progress=latest.progress if latest else Progress(),
        error=outcome.error if outcome else None,
        delayed=lease.fault if lease else None,
        kind=job.spec["kind"],
        targets=job.spec.get("targets") or [],
        recipe=job.spec.get("recipe"),
        dataset=job.spec["dataset"],
        submitted=job.submitted,
        submitted_by=job.submitted_by,
        ended=outcome.ended if outcome else None,
    )
