"""Seeing a job through to its result, also across a Ctrl-C."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from calq_cli.connecting import command_line
from calq_cli.terminal import err

if TYPE_CHECKING:
    from calq.client import Client

Document = dict[str, Any]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a message that says what becomes of the job."""


def run_to_end(client: "Client", spec: Document, server: str | None) -> tuple[str, Document]:
    """The job's id and result. The same spec after an interruption takes up the same job."""
    from calq.client import JobError, RefusedError

    bookmark = _bookmark(client.url, spec) if server else None
    try:
        job_id = _submit(client, spec, bookmark)
        result = _await_or_explain(client, job_id, server)
    except (JobError, RefusedError):
        _forget(bookmark)
        raise
    _forget(bookmark)
    return job_id, result


def _await_or_explain(client: "Client", job_id: str, server: str | None) -> Document:
    try:
        return await_result(client, job_id)
    except KeyboardInterrupt:
        fate = "goes on running on the server" if server else "keeps what it has done"
        raise Interrupted(
            f"The job {fate}: the same command takes it up again.\n"
            f"To give it up: {command_line('cancel', job_id, server=server)}"
        ) from None


def await_result(client: "Client", job_id: str, timeout: float | None = None) -> Document:
    from calq.client.progress import progress_bar

    with progress_bar(err) as watch:
        return client.wait(job_id, timeout, watch)


def _bookmark(url: str, spec: Document) -> Path:
    """Where the Idempotency-Key of a run on a server waits until the run has its result."""
    from platformdirs import user_cache_path

    name = hashlib.sha256(json.dumps([url, spec], default=str).encode()).hexdigest()
    return user_cache_path("calq", appauthor=False) / "runs" / name


def _forget(bookmark: Path | None) -> None:
    if bookmark:
        with suppress(OSError):
            bookmark.unlink()


def _submit(client: "Client", spec: Document, bookmark: Path | None) -> str:
    from calq.client import RefusedError

    if bookmark and bookmark.is_file():
        with suppress(RefusedError):  # The job was deleted, or the submission is refused anew.
            job = client.submit(spec, idempotency_key=bookmark.read_text())
            if job["state"] not in ("failed", "cancelled"):
                return job["id"]
    key = uuid4().hex
    if bookmark:
        with suppress(OSError):
            bookmark.parent.mkdir(parents=True, exist_ok=True)
            bookmark.write_text(key)
    return client.submit(spec, idempotency_key=key)["id"]
