import math
from typing import Any

from calq_cli.terminal import Figure, cell, counted, percent, say, say_table

Entry = dict[str, Any]


def show_predictions(answer: Entry, most: int | None = None) -> None:
    """A row for each sample, with its replicates averaged."""
    samples = answer["samples"]
    shown, of_classes = samples[:most], "label" in samples[0]
    columns: dict[str, list] = {"Sample": [row["sample"] for row in shown]}
    if of_classes:
        columns["Class"] = [row["label"] or "(none of the classes)" for row in shown]
    else:
        for title, key in {"Value": "value", "95 % from": "low", "to": "high"}.items():
            columns[title] = [_rounded(row[key], row["high"] - row["low"]) for row in shown]
    if len(samples) < len(answer["predictions"]):
        columns["Replicates"] = [row["replicates"] for row in shown]
    if any(row["outlier"] for row in shown):
        columns["Flag"] = ["OUTLIER" if row["outlier"] else "" for row in shown]
    say_table(list(columns), list(zip(*columns.values(), strict=True)))
    if len(shown) < len(samples):
        say(f"The first {len(shown)} of {len(samples):,} samples; --out saves them all.", "dim")


def _rounded(value: float, interval: float) -> object:
    """To the decimals that give the interval's width three figures, so that a column lines up."""
    if interval < 1e-6:
        return value
    return Figure(f"{value:.{max(0, 2 - math.floor(math.log10(interval)))}f}")


def validation_sentence(validation: Entry) -> str:
    against = f"Against the reference values of {counted(validation['rows'], 'row')}"
    if "rmsep" not in validation:
        return f"{against}: {percent(validation['error'])} misclassified."
    names = {"rmsep": "RMSEP", "bias": "bias", "r2": "R²"}
    figures = [
        f"{name} {cell(validation[key])}"
        for key, name in names.items()
        if validation[key] is not None
    ]
    covered = f"{100 * validation['coverage']:.0f} % lie within their intervals"
    return f"{against}: {', '.join(figures)}; {covered}."
