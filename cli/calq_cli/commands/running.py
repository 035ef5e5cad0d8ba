"""Starting jobs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from calq.errors import InputError
from calq_cli.connecting import command_line, connected
from calq_cli.following import run_to_end
from calq_cli.options import Json, Out, Server, reads_files
from calq_cli.presenting import check_folder, present
from calq_cli.specs import Request, describes_job
from calq_cli.terminal import say_json, say_unbroken, tell

Data = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="FILE",
        help="Tables, instrument files, folders or zips; left out, the spec's dataset.",
        show_default=False,
    ),
]


@reads_files
@describes_job
def run(
    request: Request,
    reading: dict[str, Any],
    files: Data = None,
    out: Out = None,
    json: Json = False,
    server: Server = None,
) -> None:
    """Run a job and show its result.

    After Ctrl-C, the same command resumes the job.

    \b
    calq run corn.csv --target protein --out results
    calq run meat.xlsx --target fat --test set=test --budget quick
    calq run scans/ references.csv --spec sweep.yaml
    """
    _require_data(files, request)
    check_folder(out)
    with connected(server, compute=True) as client:
        job_id, result = run_to_end(client, request.uploaded(client, files or [], reading), server)
        present(client, job_id, result, out, json, server)


@reads_files
@describes_job
def submit(
    request: Request,
    reading: dict[str, Any],
    files: Data = None,
    json: Json = False,
    server: Server = None,
) -> None:
    """Queue a job, print its id and return."""
    _require_data(files, request)
    with connected(server) as client:
        job = client.submit(request.uploaded(client, files or [], reading))
    if json:
        say_json(job)
        return
    say_unbroken(job["id"])
    waiting = command_line("wait", job["id"], server=server)
    tell(f"To follow it: {waiting}" if server else f"It runs under calq serve, or with: {waiting}")


def _require_data(files: list[Path] | None, request: Request) -> None:
    if not files and "dataset" not in request.fields:
        raise InputError("Name the files of spectra, as in: calq run corn.csv --target protein")
