from typing import Any

from calq.errors import listing
from calq.wording import counted
from calq_cli.terminal import say, say_notes, say_pairs, say_table


def size_of(dataset: dict[str, Any]) -> str:
    rows = counted(dataset["rows"], "spectrum", "spectra")
    return f"{rows} of {counted(dataset['points'], 'point')}"


def show_dataset(dataset: dict[str, Any]) -> None:
    axis, column, replicates = dataset["axis"], dataset["sample_column"], dataset["replicates"]
    samples = f"{dataset['samples']:,}"
    samples += f', named by "{column}"' if column else ", with no column of ids"
    samples += f"; up to {replicates:,} spectra each" if replicates > 1 else "; no replicates"
    say_pairs(
        [
            ("Spectra", size_of(dataset)),
            ("Axis", f"{axis[0]:g} to {axis[-1]:g} {dataset['unit'] or '(no unit stated)'}"),
            ("Samples", samples),
            ("Layout", dataset["layout"]),
        ]
    )
    say()
    if dataset["columns"]:
        rows = [(c["name"], c["kind"], _values(c), c["missing"]) for c in dataset["columns"]]
        say_table(["Column", "Kind", "Values", "Missing"], rows, whole=[1])
    else:
        say("No reference columns: these spectra can be predicted, but not calibrated on.")
    say_notes(dataset["notes"])


def _values(column: dict[str, Any]) -> str:
    if column["kind"] == "numeric":
        return "none" if column["min"] is None else f"{column['min']:g} to {column['max']:g}"
    count = column.get("class_count", len(column["classes"]))
    more = f" and {count - 6:,} more" if count > 6 else ""
    return listing(column["classes"][:6]) + more
