"""What a finished job made: its result, its tables, and the report and plots drawn on demand."""

import json
from contextlib import suppress
from pathlib import PurePosixPath
from threading import Lock
from typing import TYPE_CHECKING
from urllib.parse import quote

from apiflask import APIBlueprint
from flask import Response

from calq.errors import choices
from calq_api import schemas
from calq_api.bodies import answer
from calq_api.context import context
from calq_api.openapi import documented
from calq_storage.faults import Conflict, NotFound, StoreFull
from calq_storage.results import Results

if TYPE_CHECKING:
    from calq_tasks.report.origin import Origin

blueprint = APIBlueprint("results", __name__, url_prefix="/v1/jobs/<job_id>")

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SHOWN = (".html", ".png", ".svg")
# Were a user's text ever to become markup, it could still run no script and reach no address.
_INERT = (
    "sandbox allow-downloads allow-modals allow-popups; default-src 'none'; "
    "style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'"
)
_drawing = Lock()  # Matplotlib is not thread-safe.


@blueprint.get("/result")
@documented(schemas.Result, refuses=[409])
def get_result(job_id: str) -> Response:
    """Get the result of a job that has succeeded."""
    results, _ = _finished(job_id)
    return Response(results.result(), mimetype="application/json")


@blueprint.get("/artifacts")
@documented(schemas.Artifacts, refuses=[409])
def list_artifacts(job_id: str) -> Response:
    """List a job's tables, plots and report."""
    from calq_tasks import report

    results, stored = _finished(job_id)
    names = dict.fromkeys([*stored, *report.names(json.loads(results.result()))])
    return answer({"items": [{"name": name} for name in names]})


@blueprint.get("/artifacts/<path:name>")
@documented("*/*", refuses=[409, 422])
def get_artifact(job_id: str, name: str) -> Response:
    """Download an artifact."""
    results, stored = _finished(job_id)
    content = results.find(name)
    return download(name, _render(results, name, stored) if content is None else content)


def download(name: str, content: bytes) -> Response:
    path = PurePosixPath(name)
    file = Response(content, mimetype=_MEDIA_TYPES.get(path.suffix, "application/octet-stream"))
    disposition = "inline" if path.suffix in _SHOWN else "attachment"
    file.headers["Content-Disposition"] = f"{disposition}; filename*=UTF-8''{quote(path.name)}"
    file.headers["Content-Security-Policy"] = _INERT
    return file


def _finished(job_id: str) -> tuple[Results, list[str]]:
    store = context().store
    store.jobs.get(job_id)
    if not (outcome := store.jobs.outcome(job_id)):
        raise Conflict(f"Job {job_id} has not ended. Wait for it with GET /v1/jobs/ID?wait=60.")
    if not outcome.attempt:
        ending = f"failed: {outcome.error}" if outcome.error else "was cancelled."
        raise Conflict(f"Job {job_id} has no result, because it {ending}")
    return store.results(job_id, outcome.attempt), outcome.artifacts


def _render(results: Results, name: str, stored: list[str]) -> bytes:
    from calq_tasks import report

    result = json.loads(results.result())
    if name not in (drawn := report.names(result)):
        known = choices(name, [*stored, *drawn])
        raise NotFound(f'Job {results.job_id} has no artifact "{name[:200]}". {known}')
    with _drawing:
        if (content := results.find(name)) is None:
            content = report.render(name, result, results.artifact, _origin(results.job_id))
            with suppress(StoreFull):  # A full disk need not keep anyone from their report.
                results.add(name, content)
    return content


def _origin(job_id: str) -> "Origin":
    from calq_tasks.report.origin import Origin

    store, summaries = context().store, {}
    job = store.jobs.get(job_id)
    for needed in job.needs:
        with suppress(NotFound):  # It is a model, or has been deleted.
            summaries[needed] = store.datasets.entry(needed).summary
    files = {dataset: summary["files"] for dataset, summary in summaries.items()}
    unit = summaries.get(job.spec["dataset"], {}).get("unit")
    return Origin(job.id, job.submitted, job.submitted_by, files, unit)
