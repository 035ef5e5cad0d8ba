"""Following, stopping, listing and fetching jobs."""

from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calq.errors import InputError
from calq_cli.connecting import command_line, connected, lending_a_hand
from calq_cli.following import Interrupted, await_result
from calq_cli.options import JobId, Json, Limit, Out, Server
from calq_cli.presenting import check_folder, present, save, show_saved
from calq_cli.terminal import say, say_json, say_unbroken, tell
from calq_cli.views.lists import show_jobs, show_list, show_status

if TYPE_CHECKING:
    from calq.client import Client


def status(job: JobId, json: Json = False, server: Server = None) -> None:
    """Show a job's state and progress."""
    with connected(server) as client:
        found = client.status(job)
    (say_json if json else show_status)(found)
    if found["state"] == "queued" and not server:
        tell(f"To run it now: {command_line('wait', job)}")


def wait(
    job: JobId,
    out: Out = None,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Stop waiting after this long.")
    ] = None,
    json: Json = False,
    server: Server = None,
) -> None:
    """Wait for a job and show its result.

    With no server, an unfinished job is run here.
    """
    check_folder(out)
    with connected(server) as client:
        here = not server and client.status(job)["state"] in ("queued", "running")
        with lending_a_hand(job) if here else nullcontext():
            try:
                result = await_result(client, job, timeout)
            except KeyboardInterrupt:
                cancelling = command_line("cancel", job, server=server)
                raise Interrupted(f"The job is not cancelled. To do so: {cancelling}") from None
        present(client, job, result, out, json, server)


def cancel(job: JobId, json: Json = False, server: Server = None) -> None:
    """Cancel a job."""
    with connected(server) as client:
        ended = client.cancel(job)
    if json:
        say_json(ended)
    elif ended["state"] == "cancelled":
        say(f"Job {job} is cancelled.")
    else:
        say(f"Job {job} had already {ended['state']}.")


def jobs(limit: Limit = 20, json: Json = False, server: Server = None) -> None:
    """List the jobs, newest first."""
    with connected(server) as client:
        show_list(list(islice(client.jobs(), limit + 1)), limit, "jobs", show_jobs, json)


def download(
    id: Annotated[str, typer.Argument(metavar="ID", help="A job's id, or a model's.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="PATH",
            help="A folder for a job (by default, calq-ID); a file for a model (TARGET.calq).",
        ),
    ] = None,
    plots: Annotated[
        bool, typer.Option("--plots", help="Also save each plot as SVG and PNG.")
    ] = False,
    server: Server = None,
) -> None:
    """Save a job's report, tables and best models, or one model."""
    from calq.client.folder import safe_stem

    with connected(server) as client:
        if target := _target_if_model(client, id):
            name = f"{safe_stem(target)}.calq"
            file = out / name if out and out.is_dir() else out or Path(name)
            say_unbroken(f"Saved {client.download_model(id, file)}")
        else:
            show_saved(save(client, id, out or Path(f"calq-{id}"), server, plots))


def _target_if_model(client: "Client", id: str) -> str | None:
    from calq.client import RefusedError

    try:
        client.status(id)
        return None
    except RefusedError as refusal:
        if refusal.status != 404:
            raise
    try:
        return client.model(id)["target"]
    except RefusedError:
        raise InputError(
            f'No job or model has the id "{id}". See calq jobs and calq models.'
        ) from None
