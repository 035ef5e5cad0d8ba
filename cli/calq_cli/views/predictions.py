from typing import Any

from calq.wording import counted, within
from calq_cli.terminal import Figure, cell, fixed, percent, say, say_table

Entry = dict[str, Any]


def show_predictions(answer: Entry, most: int) -> None:
    """A row for each sample, with its replicates averaged."""
    samples = answer["samples"]
    shown, of_classes = samples, "label" in samples[0]
    if len(samples) > most:
        shown = sorted(samples, key=lambda row: not row["outlier"])[:most]
    columns: dict[str, list] = {"Sample": [row["sample"] for row in shown]}
    if of_classes:
        columns["Class"] = [row["label"] or "(none of the classes)" for row in shown]
    else:
        for title, key in {"Value": "value", "95 % from": "low", "to": "high"}.items():
            columns[title] = [Figure(within(r[key], r["high"] - r["low"])) for r in shown]
    if len(samples) < len(answer["predictions"]):
        columns["Replicates"] = [row["replicates"] for row in shown]
    if any(row["outlier"] for row in shown):
        columns["Flag"] = ["OUTLIER" if row["outlier"] else "" for row in shown]
    say_table(list(columns), list(zip(*columns.values(), strict=True)))
    if len(shown) < len(samples):
        say(
            f"{most:,} of {len(samples):,} samples, any outliers first; --out saves them all.",
            "dim",
        )


def validation_sentence(validation: Entry) -> str:
    if "rmsep" in validation:
        figures = {
            "RMSEP": validation["rmsep"],
            "bias": validation["bias"],
            "R²": fixed(validation["r2"], 4),
        }
        found = ", ".join(f"{name} {cell(v)}" for name, v in figures.items() if v is not None)
        found += f"; {percent(validation['coverage'])} lie within their intervals"
    else:
        found = f"{percent(validation['error'])} misclassified"
    return f"Against the reference values of {counted(validation['rows'], 'row')}: {found}."
