"""The arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from typer.core import TyperCommand

from calq.reading.options import ReadOptions

Command = Callable[..., None]

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE", help="Tables, instrument files, folders or zips.", show_default=False
    ),
]
JobId = Annotated[str, typer.Argument(metavar="JOB", help="A job's id.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print the answer alone, as JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the --out file if it exists.")]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="The most to list.")]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out", "-o", metavar="DIR", help="Save the report, the tables and the best models here."
    ),
]
Server = Annotated[
    str | None,
    typer.Option(
        envvar="CALQ_SERVER",
        metavar="URL",
        help="A calq server; its token is read from CALQ_TOKEN. Without one, this computer.",
    ),
]


class SectionedHelp(TyperCommand):
    """Plain help, with the options under their headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                if parameter.param_type_name == "argument":  # Typer would add its Python type.
                    record = (record[0].split()[0], getattr(parameter, "help", ""))
                plain = f"{parameter.param_type_name.capitalize()}s"
                heading = getattr(parameter, "rich_help_panel", None) or plain
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def gathering(name: str, gather: Callable[..., Any]) -> Callable[[Command], Command]:
    """Gives a command the options of `gather`, and hands it their result as its `name`."""
    gathered = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            values = {option: given.pop(option) for option in gathered}
            command(**given, **{name: gather(**values)})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        _declare(with_options, [*own, *gathered.values()])
        return with_options

    return decorate


def _declare(function: Any, parameters: list[inspect.Parameter]) -> None:
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    function.__signature__ = inspect.Signature(keywords)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}


def _reader_option(name: str) -> inspect.Parameter:
    """ReadOptions checks the value, so that a flag is refused in the words a form field is."""
    field = ReadOptions.model_fields[name]
    literals = [get_args(t) for t in get_args(field.annotation) if get_origin(t) is Literal]
    option = typer.Option(
        f"--{name}",
        help=(field.description or "").replace("`", "'").replace("\n", " "),
        metavar="|".join(literals[0])
        if literals
        else None
        if field.annotation is bool
        else "VALUE",
        rich_help_panel="Reading files (each overrides a guess)",
    )
    kind, default = (bool, False) if field.annotation is bool else (str | None, None)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _reading(**flags: Any) -> dict[str, Any]:
    return ReadOptions.checked(flags).model_dump(exclude_defaults=True)


def with_references(files: list[Path], reading: dict[str, Any]) -> tuple[list[Path], dict]:
    """The reader only picks among the files it was given, so `--references FILE` adds one."""
    references = Path(reading.get("references", ""))
    if not references.is_file():
        return files, reading
    given = {file.resolve() for file in files}
    included = not given.isdisjoint([references.resolve(), *references.resolve().parents])
    return files if included else [*files, references], reading | {"references": references.name}


_declare(_reading, [_reader_option(name) for name in ReadOptions.model_fields])
reads_files = gathering("reading", _reading)
