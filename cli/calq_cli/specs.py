"""A job's spec, from a file and from the flags that win over it."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calq.errors import InputError, listing
from calq_cli.options import gathering, with_references
from calq_cli.spec_files import read_spec
from calq_cli.terminal import tell, working
from calq_cli.views.datasets import size_of

if TYPE_CHECKING:
    from calq.client import Client

_RANGE = re.compile(r"\s*(-?\d+\.?\d*)\s*[:-]\s*(-?\d+\.?\d*)\s*")
_CONTENT_ID = re.compile(r"[0-9a-f]{8,64}")


@dataclass(frozen=True)
class Request:
    fields: dict[str, Any]
    folder: Path
    """Where the files that the spec names are looked for, before the current folder."""
    targets: list[str] | None = None
    """As the flags gave them."""

    def uploaded(
        self, client: "Client", files: list[Path], reading: dict[str, Any]
    ) -> dict[str, Any]:
        """The spec for these files, with an id in place of each file that it names itself."""
        spec = dict(self.fields)
        if file := file_named(spec.get("model"), self.folder):
            spec["model"] = client.upload_model(file)["id"]
        if not files and (file := file_named(spec.get("dataset"), self.folder)):
            files = [file]
        if files:
            dataset = upload(client, files, reading)
            spec["dataset"] = dataset["id"]
            # A comma separates targets, unless it may be part of a name, as in "Fat, %".
            if self.targets and not any("," in column["name"] for column in dataset["columns"]):
                spec["targets"] = [
                    name.strip() for flag in self.targets for name in flag.split(",")
                ]
        source = spec.get("source")
        if isinstance(source, dict) and (file := file_named(source.get("dataset"), self.folder)):
            spec["source"] = source | {"dataset": upload(client, [file], reading)["id"]}
        return spec


def upload(client: "Client", files: list[Path], reading: dict[str, Any]) -> dict[str, Any]:
    """Says what was read, so that a wrong guess is seen before the result is believed."""
    files, reading = with_references(files, reading)
    with working("Reading"):
        dataset = client.upload(*files, **reading)
    tell(f"Read {size_of(dataset)} from {listing((file.name for file in files), 3)}.", "dim")
    for note in dataset["notes"]:
        tell(f"Note: {note}", "yellow")
    return dataset


def file_named(name: Any, folder: Path = Path()) -> Path | None:
    """The file, or None if `name` is an id."""
    if not isinstance(name, str):
        return None
    for path in (folder / name, Path(name)):
        if name and path.exists():
            return path
    if not _CONTENT_ID.fullmatch(name):
        raise InputError(f'There is no file "{name}", and it is not an id either.')
    return None


def _flag(*names: str, metavar: str, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="The job")


Where = Annotated[
    list[str] | None,
    _flag(metavar="COLUMN=A,B", help="Use only the rows with one of these values. Repeatable."),
]
Exclude = Annotated[
    list[str] | None, _flag(metavar="ID,ID", help="Leave out these samples. Repeatable.")
]


def _request(
    target: Annotated[
        list[str] | None,
        _flag("--target", "-t", metavar="COLUMN", help="The column to predict. Repeatable."),
    ] = None,
    recipe: Annotated[
        str | None,
        _flag("--recipe", "-r", metavar="NAME", help="One of 'calq recipes'; by default, auto."),
    ] = None,
    spec: Annotated[
        Path | None, _flag(metavar="FILE", help="A spec in JSON or YAML. Flags win over it.")
    ] = None,
    kind: Annotated[
        str | None,
        _flag(
            metavar="NAME",
            help="calibration, classification, selection, robustness, prediction or transfer. "
            "By default, the target's type decides.",
        ),
    ] = None,
    budget: Annotated[
        str | None,
        _flag(metavar="SIZE", help="How far auto searches: quick, standard or thorough."),
    ] = None,
    selector: Annotated[
        list[str] | None,
        _flag(metavar="NAME", help="Try this selector, such as cars or random_frog. Repeatable."),
    ] = None,
    split: Annotated[
        str | None,
        _flag(
            metavar="METHOD",
            help="How test samples are chosen: ranking, random, alternate, kennard_stone, spxy "
            "or none.",
        ),
    ] = None,
    test: Annotated[
        list[str] | None,
        _flag(metavar="COLUMN=A,B", help="Test on the rows with these values, as in set=test."),
    ] = None,
    repeats: Annotated[int | None, _flag(metavar="N", help="The number of random splits.")] = None,
    where: Where = None,
    exclude: Exclude = None,
    region: Annotated[
        list[str] | None, _flag(metavar="FROM:TO", help="Use this part of the axis. Repeatable.")
    ] = None,
    factor: Annotated[
        str | None,
        _flag(metavar="COLUMN", help="Test robustness to this factor, such as a temperature."),
    ] = None,
    model: Annotated[
        str | None, _flag(metavar="FILE|ID", help="The model of a prediction or transfer job.")
    ] = None,
    seed: Annotated[int | None, _flag(metavar="N", help="The random seed; by default, 0.")] = None,
) -> Request:
    fields = read_spec(spec) if spec else {}
    if test and split not in (None, "column"):
        raise InputError("--test and --split both choose the test rows. Give one of them.")
    if split == "column" and not test:
        raise InputError("Name the column and its test rows, as in --test set=test.")
    flags = {
        "targets": target or None,
        "recipe": recipe,
        "kind": kind,
        "budget": budget,
        "selection": [{"method": name} for name in selector] if selector else None,
        "split": _column_split(test) if test else split and {"method": split},
        "repeats": repeats,
        "where": values_by_column(where, "--where"),
        "exclude": listed(exclude),
        "region": [_range(each) for each in listed(region) or region] if region else None,
        "factor": factor,
        "model": model and str(file.absolute() if (file := file_named(model)) else model),
        "seed": seed,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    return Request(fields | given, spec.parent if spec else Path(), target)


describes_job = gathering("request", _request)


def values_by_column(flags: list[str] | None, option: str) -> dict[str, list[str]] | None:
    chosen: dict[str, list[str]] = {}
    for flag in flags or ():
        column, _, values = flag.rpartition("=") if flag.startswith("=") else flag.partition("=")
        if not (column.strip() and values.strip()):
            raise InputError(f'{option} takes COLUMN=VALUE, as in set=test; got "{flag}".')
        chosen.setdefault(column.strip(), []).extend(_cells(values))
    return chosen or None


def listed(flags: list[str] | None) -> list[str] | None:
    return [value for flag in flags or () for value in _cells(flag)] or None


def _cells(values: str) -> list[str]:
    """A value that holds a comma is written in double quotes, as in a CSV file."""
    (cells,) = csv.reader([values.replace("\n", " ").replace("\r", " ")], skipinitialspace=True)
    return [cell.strip() for cell in cells if cell.strip()]


def _column_split(flags: list[str]) -> dict[str, Any]:
    (column, values), *others = (values_by_column(flags, "--test") or {}).items()
    if others:
        raise InputError(f'--test takes one column, and got "{column}" and "{others[0][0]}".')
    return {"method": "column", "column": column, "test": values}


def _range(flag: str) -> list[float]:
    if not (ends := _RANGE.fullmatch(flag)):
        raise InputError(f'--region takes FROM:TO, as in 1100:2400; got "{flag}".')
    return sorted(map(float, ends.groups()))
