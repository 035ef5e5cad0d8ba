"""The `calq` command."""

import gc
import io
import logging
import os
import sys
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from calq.errors import InputError
from calq.version import __version__
from calq_cli.commands import catalog, demo, inspecting, jobs, predicting, running, serving
from calq_cli.options import Command, SectionedHelp
from calq_cli.terminal import say, tell, text

_SERVICES: list[Command] = [serving.serve, serving.api, serving.worker]
_COMMANDS: list[Command] = [
    demo.demo,
    inspecting.inspect,
    running.run,
    predicting.predict,
    predicting.transfer,
    running.submit,
    jobs.status,
    jobs.wait,
    jobs.cancel,
    jobs.download,
    jobs.jobs,
    catalog.models,
    catalog.datasets,
    catalog.recipes,
    catalog.delete,
    *_SERVICES,
]
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At the default, collecting slows the imports.


class _Calq(TyperGroup):
    """Whatever ends a command early ends it with one message."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:
            for line in f"Stopped. {interruption}".strip().splitlines():
                tell(line)
            sys.stdout.flush()
            os._exit(_INTERRUPTED)  # A thread in a compiled kernel would hold the exit up.
        except Exception as fault:
            if hasattr(fault, "format_message"):  # Typer is about to quote the arguments.
                vars(fault)["message"] = text(vars(fault)["message"]).plain
            if (message := _explanation(fault)) is None:
                raise
            _fail(message)


def _explanation(fault: Exception) -> str | None:
    """None for what Typer deals with, and for a bug, whose traceback is worth having."""
    if isinstance(fault, BrokenPipeError):
        return None
    if isinstance(fault, OSError) and fault.filename:
        return f"{fault.filename}: {fault.strerror}."
    if isinstance(fault, MemoryError):
        return "This computer has too little free memory for that."
    own = type(fault).__module__.startswith("calq")
    return str(fault) if own or isinstance(fault, InputError | OSError) else None


def _fail(message: str) -> NoReturn:
    tell(f"Error: {message}", "red")
    raise typer.Exit(1)


class _Warnings(logging.Handler):
    """Such as that the kernels are compiling, or that a server is being tried again."""

    def emit(self, record: logging.LogRecord) -> None:
        cause = f": {record.exc_info[1]!r}" if record.exc_info else ""
        tell(record.getMessage() + cause, "yellow")


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"calq {__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Calq,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for _command in _COMMANDS:
    app.command(cls=SectionedHelp)(_command)


@app.callback()
def calq(
    ctx: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Calibrate NIR and FT-IR spectra, on this computer or on a server.

    \b
    calq demo                                   see it work, on real data
    calq run corn.csv --target protein --out results
    calq predict results/protein.calq new.csv
    calq serve                                  the same in a browser
    """
    if ctx.invoked_subcommand not in [service.__name__ for service in _SERVICES]:
        logging.basicConfig(handlers=[_Warnings(logging.WARNING)])
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A name may not fit the code page.
    try:
        app(prog_name="calq")
    finally:
        gc.freeze()  # Spares the exit a search for cycles through every loaded module.
