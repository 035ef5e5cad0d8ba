"""Using a model: on new spectra, and on a second instrument."""

from pathlib import Path
from typing import Annotated, Any

import typer

from calq.errors import InputError, listing
from calq_cli.connecting import command_line, connected
from calq_cli.following import run_to_end
from calq_cli.options import Files, Force, Json, Server, reads_files, with_references
from calq_cli.specs import Exclude, Request, file_named, listed, upload, values_by_column
from calq_cli.terminal import say, say_json, say_notes, say_unbroken, tell, working
from calq_cli.views.predictions import show_predictions, validation_sentence
from calq_cli.views.results import show_result

Model = Annotated[str, typer.Argument(metavar="MODEL", help="A model file, or a model's id.")]

_SHOWN_BESIDE_A_FILE = 10
_MOST_SHOWN = 1000


@reads_files
def predict(
    model: Model,
    files: Files,
    reading: dict[str, Any],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Save every row, as .csv or .xlsx."),
    ] = None,
    force: Force = False,
    json: Json = False,
    server: Server = None,
) -> None:
    """Predict new spectra with a model.

    A model file is used where it is, with no server and no store.
    """
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"--out takes a file that ends in .csv or .xlsx; got {out}.")
    _check_model(model, files)
    _check_free(out, force, files)
    answer = _predictions(model, *with_references(files, reading), server)
    if out:
        _save_predictions(answer, out)
    if json:
        say_json(answer)
    else:
        say(answer["target"], "bold underline")
        show_predictions(answer, _SHOWN_BESIDE_A_FILE if out else _MOST_SHOWN)
        if answer["validation"]:
            say()
            say(validation_sentence(answer["validation"]))
        say_notes(answer["notes"])
    if out:
        tell(f"Saved {out}")


def _predictions(
    model: str, files: list[Path], reading: dict[str, Any], server: str | None
) -> dict[str, Any]:
    if file := file_named(model):
        with working("Predicting"):
            from calq.model_file import load_model
            from calq.reading import read_spectra

            return load_model(file).predict(read_spectra(*files, **reading)).to_json()
    with connected(server) as client, working("Predicting"):
        return client.predict(model, *files, **reading)


def _save_predictions(answer: dict[str, Any], out: Path) -> None:
    from calq.writing import Table, csv_bytes, workbook_bytes

    tables = {
        name: Table(list(answer[name][0]), [list(row.values()) for row in answer[name]])
        for name in ("predictions", "samples")
    }
    as_csv = out.suffix.lower() == ".csv"
    out.write_bytes(csv_bytes(tables["predictions"]) if as_csv else workbook_bytes(tables))


@reads_files
def transfer(
    model: Model,
    old: Annotated[
        Path, typer.Argument(metavar="OLD", help="Samples measured on the model's own instrument.")
    ],
    reading: dict[str, Any],
    new: Annotated[
        Path | None,
        typer.Argument(
            metavar="NEW", help="The same samples on the new one. Left out, OLD holds both."
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The new model file.")
    ] = Path("transferred.calq"),
    old_where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=A,B", help="The old instrument's rows.")
    ] = None,
    new_where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=A,B", help="The new instrument's rows.")
    ] = None,
    exclude: Exclude = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="slope_bias, ds or pds. By default, cross-validation chooses."
        ),
    ] = None,
    force: Force = False,
    json: Json = False,
    server: Server = None,
) -> None:
    """Carry a model over to a second instrument.

    The spectra of the two instruments are paired by sample id.

    \b
    calq transfer protein.calq lab.csv plant.csv --out protein-plant.calq
    calq transfer protein.calq both.csv --old-where site=lab --new-where site=plant
    """
    if new is None and not (old_where and new_where):
        raise InputError(
            "Give the new instrument's file too, or tell the two apart in this one with "
            "--old-where and --new-where."
        )
    _check_model(model, [old, new or old])
    _check_free(out, force, [old, new or old])
    fields = {
        "kind": "transfer",
        "model": model,
        "where": values_by_column(new_where, "--new-where"),
        "exclude": listed(exclude),
        "transfer": method,
    }
    source: dict[str, Any] = {"where": values_by_column(old_where, "--old-where") or {}}
    with connected(server, compute=True) as client:
        if new:
            source["dataset"] = upload(client, [old], reading)["id"]
        spec = Request(fields | {"source": source}, Path()).uploaded(client, [new or old], reading)
        job_id, result = run_to_end(client, spec, server)
        (target,) = result["targets"].values()
        client.download_model(target["model_id"], out, overwrite=force)
    if json:
        say_json(result)
        return
    show_result(result)
    say_unbroken(f"Job: {job_id}")
    say("For the report:", "dim")
    say_unbroken(f"  {command_line('download', job_id, server=server)}")
    say_unbroken(f"Saved {out}. To predict the new instrument's spectra:")
    say_unbroken(f"  {command_line('predict', out, 'FILE')}")


def _check_model(model: str, files: list[Path]) -> None:
    if Path(model).is_dir():
        inside = listing(sorted(Path(model).glob("*.calq")))
        raise InputError(f"{model} is a folder. Name a model file; it holds: {inside}.")
    if misplaced := [file for file in files if file.suffix == ".calq"]:
        raise InputError(f"{misplaced[0]} is a model. Name one model first, and then the spectra.")


def _check_free(out: Path | None, force: bool, inputs: list[Path]) -> None:
    if out is None:
        return
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} to save {out.name} in.")
    if out.resolve() in {file.resolve() for file in inputs}:
        raise InputError(f"{out} is one of the files to read. Choose another name for --out.")
    if out.exists() and not force:
        raise InputError(f"{out} already exists. Choose another name, or add --force.")
