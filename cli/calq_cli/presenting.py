"""Showing and saving a result, and saying what to do next."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from calq.errors import InputError, listing
from calq_cli.connecting import command_line
from calq_cli.terminal import say, say_json, say_unbroken, working
from calq_cli.views.results import show_result

if TYPE_CHECKING:
    from calq.client import Client

Document = dict[str, Any]

_FILE_ENDINGS = (".calq", ".csv", ".html", ".json", ".pdf", ".xlsx")


def check_folder(out: Path | None, *more: str) -> None:
    """Before the work, and not after it."""
    from calq.client.folder import ResultFolder

    if out and out.suffix.lower() in _FILE_ENDINGS and not out.exists():
        raise InputError(f"--out takes a folder for all of a job's files, and {out} names a file.")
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
    from calq.client.folder import model_file_names

    try:
        (say_json if as_json else show_result)(result)
    finally:  # A pipe to `head` may have closed.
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
    usable = [name for name in models if result["targets"][name].get("predictive") is not False]
    if usable:
        model = out / model_file_names(models)[usable[0]] if out else models[usable[0]]
        say("To predict new spectra:", "dim")
        say_unbroken(f"  {command_line('predict', model, 'FILE', server=None if out else server)}")


def save(
    client: "Client", job_id: str, out: Path, server: str | None, plots: bool = False
) -> list[Path]:
    from calq.client import ServerError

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
