from typing import Any

from calq.reading import read_spectra
from calq_cli.options import Files, Json, reads_files, with_references
from calq_cli.terminal import say_json
from calq_cli.views.datasets import show_dataset


@reads_files
def inspect(files: Files, reading: dict[str, Any], json: Json = False) -> None:
    """Show what calq understands of your files."""
    from calq.reading.summary import summarise

    files, reading = with_references(files, reading)
    summary = summarise(read_spectra(*files, **reading))
    (say_json if json else show_dataset)(summary)
