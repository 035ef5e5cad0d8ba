"""The long-running processes."""

from typing import Annotated

import typer

Host = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS", help="Where to listen. Beyond this computer, it needs CALQ_TOKENS."
    ),
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port.")]


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the web pages and the API, and run their jobs."""
    from calq_cli import services

    services.serve(host, port)


def api(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the web pages and the API of a cluster."""
    from calq_cli import services

    services.api(host, port)


def worker() -> None:
    """Run the jobs of a cluster."""
    from calq_cli import services

    services.worker()
