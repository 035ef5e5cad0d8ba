"""A real calibration on the fermentation data that comes with chemotools."""

import csv
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from calq.writing import Table, csv_bytes
from calq_cli.connecting import command_line, connected
from calq_cli.following import run_to_end
from calq_cli.options import Json, Server
from calq_cli.presenting import check_folder, present
from calq_cli.specs import upload
from calq_cli.terminal import say, say_unbroken, tell

_DATA = "fermentation.csv"
_HOURS_A_SPECTRUM = 1.28 / 60  # The interval by which the data's author plots them.
_SPEC = {"targets": ["glucose"], "recipe": "fuzhu", "region": [[950, 1550]]}
_INTRODUCTION = (
    "Glucose (g/L) in an ethanol fermentation, from on-line infrared spectra: each of 34 HPLC "
    "samples is paired with the spectrum nearest to it in time. They come from one run, so the "
    "test says nothing about another batch.",
    'Data: Cabaneros Lopez et al., "Transforming data to information: A parallel hybrid model for '
    'real-time state estimation in lignocellulosic ethanol fermentation", as bundled with '
    "chemotools (MIT licence).",
    "Method: the recipe fuzhu (Wang et al., 2018) on 950 to 1550 cm-1. It screens ten "
    "pretreatments, then tries MC-UVE, random frog and CARS with PLS.",
)


def demo(
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="Save the data and the report here.")
    ] = Path("calq-demo"),
    json: Json = False,
    server: Server = None,
) -> None:
    """Calibrate real fermentation spectra, and write the report."""
    from calq.client.folder import ResultFolder

    check_folder(out, _DATA)
    for paragraph in _INTRODUCTION:
        tell(paragraph)
        tell("")
    content = csv_bytes(fermentation())
    with connected(server, compute=True) as client, TemporaryDirectory() as scratch:
        file = Path(scratch, _DATA)
        file.write_bytes(content)
        spec = _SPEC | {"dataset": upload(client, [file], {})["id"]}
        job_id, result = run_to_end(client, spec, server)
        present(client, job_id, result, out, json, server)
    (data,) = ResultFolder(out).fill({_DATA: content})
    if not json:
        say("To let calq search for the best method, for another target:", "dim")
        say_unbroken(f"  {command_line('run', data, '--target', 'ethanol', server=server)}")


def fermentation() -> Table:
    """Read from chemotools' files: importing it and pandas would take seconds."""
    folder = Path(str(distribution("chemotools").locate_file("chemotools/datasets/data")))
    axis, *spectra = (folder / "fermentation_spectra.csv").read_text("utf-8").splitlines()
    with (folder / "fermentation_hplc.csv").open(encoding="utf-8", newline="") as stream:
        samples = list(csv.DictReader(stream))
    analytes = ["glucose", "xylose", "ethanol"]
    rows = []
    for sample in samples:
        hours = float(sample["time"])
        values = [sample[name] for name in analytes]
        values += spectra[round(hours / _HOURS_A_SPECTRUM)].split(",")
        rows.append([f"hour {hours:04.1f}", *map(float, values)])
    return Table(["sample", *analytes, *(f"{point} cm-1" for point in axis.split(","))], rows)
