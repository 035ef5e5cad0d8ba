"""The `calq` command."""

import sys

import typer

from calq.errors import InputError
from calq_cli.commands import inspecting
from calq_cli.terminal import tell

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def calq() -> None:
    """Calibrate NIR and FT-IR spectra."""


app.command()(inspecting.inspect)


@app.command()
def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    from calq_cli import services

    services.serve(host, port)


@app.command()
def api(host: str = "127.0.0.1", port: int = 8000) -> None:
    from calq_cli import services

    services.api(host, port)


@app.command()
def worker() -> None:
    from calq_cli import services

    services.worker()


def main() -> None:
    try:
        app(prog_name="calq")
    except InputError as fault:
        tell(f"Error: {fault}", "red")
        sys.exit(1)
