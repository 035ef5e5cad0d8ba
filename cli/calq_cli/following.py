"""Seeing a job through: submitting it, waiting for it, and showing and saving its result."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from calq.errors import listing
from calq_cli.connecting import command_line
from calq_cli.terminal import err, say, say_json, say_unbroken, working
from calq_cli.views.results import show_result

if TYPE_CHECKING:
    from calq.client import Client

Document = dict[str, Any]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a message that says what becomes of the job."""


def run_to_end(client: "Client", spec: Document, server: str | None) -> tuple[str, Document]:
    """The job's id and result. The same spec after an interruption takes up the same job."""
    bookmark = _bookmark(client.url, spec) if server else None
    job_id = _submit(client, spec, bookmark)
    try:
        result = await_result(client, job_id)
    except KeyboardInterrupt:
        fate = "goes on running on the server" if server else "keeps what it has done"
        raise Interrupted(
            f"The job {fate}: the same command takes it up again.\n"
            f"To give it up: {command_line('cancel', job_id, server=server)}"
        ) from None
    if bookmark:
        with suppress(OSError):
            bookmark.unlink()
    return job_id, result


def await_result(client: "Client", job_id: str, timeout: float | None = None) -> Document:
    from calq.client.progress import progress_bar

    with progress_bar(err) as watch:
        return client.wait(job_id, timeout, watch)


def _bookmark(url: str, spec: Document) -> Path:
    """Where the Idempotency-Key of a run on a server waits until the run has its result."""
    from platformdirs import user_cache_path

    name = hashlib.sha256(json.dumps([url, spec], default=str).encode()).hexdigest()
    return user_cache_path("calq", appauthor=False) / "runs" / name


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


def check_folder(out: Path | None, *more: str) -> None:
    """Before the work, and not after it."""
    from calq.client.folder import ResultFolder

    if out:
        ResultFolder(out).check(["result.json", "report.html", "tables.xlsx", "metrics.csv", *more])


def present(
    client: "Client",
    job_id: str,
    result: Document,
    out: Path | None,
    as_json: bool,
    server: str | None,
) -> None:
    from calq.client.client import best_models

    (say_json if as_json else show_result)(result)
    saved = save(client, job_id, out, server) if out else []
    if as_json:
        return
    models = best_models(result)
    say_unbroken(f"Job: {job_id}")
    for target, model_id in models.items():
        say_unbroken(f"Model for {target}: {model_id}")
    say()
    if out:
        show_saved(saved)
    else:
        say("For the report, the tables and the model files:", "dim")
        say_unbroken(f"  {command_line('download', job_id, '--out', 'results', server=server)}")
    if models:
        file = next((path for path in saved if path.suffix == ".calq"), None)
        model, source = (file, None) if file else (next(iter(models.values())), server)
        say("To predict new spectra:", "dim")
        say_unbroken(f"  {command_line('predict', model, 'FILE', server=source)}")


def save(
    client: "Client", job_id: str, out: Path, server: str | None, plots: bool = False
) -> list[Path]:
    from calq.client import ServerError
    from calq.errors import InputError

    try:
        with working("Drawing the report"):
            return client.download(job_id, out, plots)
    except ServerError:
        raise
    except (InputError, OSError) as fault:
        again = command_line("download", job_id, "--out", "FOLDER", server=server)
        raise InputError(f"{fault} The result is safe: {again}") from None


def show_saved(saved: list[Path]) -> None:
    folder = saved[0].parent
    say(f"Saved in {folder}: {listing((path.name for path in saved), 20)}.")
    say_unbroken(f"The report: {(folder / 'report.html').absolute().as_uri()}")
