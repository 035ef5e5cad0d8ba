"""A result as tables, for CSV files and the workbook."""

from collections.abc import Iterable, Iterator
from typing import Any

from calq.outliers import are_extrapolated, are_outliers
from calq.writing import Table

Entry = dict[str, Any]
_MOST_IMPORTANCES = 50  # A large sweep's table of importances holds its leaders only.


def tables(result: Entry, details: Entry) -> dict[str, Table]:
    """By name; a table with no rows is left out. `details` has the arrays of each target."""
    records: dict[str, list[Entry]] = {}
    for name, target in result["targets"].items():
        for title, rows in _of_target(result, target, details[name]):
            records.setdefault(title, []).extend({"target": name} | row for row in rows)
    return {title: _table(rows) for title, rows in records.items() if rows}


def _table(records: list[Entry]) -> Table:
    header = list(dict.fromkeys(name for record in records for name in record))
    return Table(header, [[record.get(name) for name in header] for record in records])


def _scalars(entry: Entry) -> Entry:
    return {k: value for k, value in entry.items() if not isinstance(value, list | dict)}


def _of_target(
    result: Entry, target: Entry, details: Entry
) -> Iterator[tuple[str, Iterable[Entry]]]:
    kind = result["spec"]["kind"]
    if kind == "prediction":
        yield "predictions", target["predictions"]
        yield "samples", target["samples"]
        yield "metrics", [_scalars(target["validation"])] if target["validation"] else []
    elif kind == "transfer":
        yield "metrics", map(_scalars, target["candidates"])
    elif kind == "robustness":
        yield "metrics", _design_metrics(target)
        yield "predictions", _design_predictions(target, details)
    else:
        yield "metrics", _metrics(target)
        yield "selection", _importances(target, result["axis"])
        yield "screening", map(_scalars, target["screening"])
    if kind in ("calibration", "classification"):
        yield "predictions", _predictions(details)
        yield "split_predictions", _split_predictions(details)
        yield "suspects", _suspects(target)
        yield "misclassified", _of_each(target, "misclassified")
        yield "repeats", _of_each(target, "repeats") if result["spec"]["repeats"] > 1 else []


def _metrics(target: Entry) -> Iterator[Entry]:
    roles = {target[role]["name"]: role for role in ("baseline", "best") if role in target}
    ranked: list[tuple[int | None, Entry]] = list(enumerate(target["candidates"], start=1))
    if "baseline" in target and target["baseline"] not in target["candidates"]:
        ranked.append((None, target["baseline"]))
    for rank, entry in ranked:
        figures = {k: v for k, v in _scalars(entry).items() if k not in _NOT_FIGURES}
        spreads = {
            f"{figure}_{statistic}": spread[statistic]
            for figure, spread in (entry.get("spread") or {}).items()
            for statistic in ("sd", "worst")
            if spread
        }
        about = {"rank": rank, "role": roles.get(entry["name"]), "candidate": entry["name"]}
        yield about | {"variables": len(entry["variables"])} | figures | spreads


_NOT_FIGURES = {"name", "spread", "importance", "standard_error", "threshold"}


def _importances(target: Entry, axis: list[float]) -> Iterator[Entry]:
    selecting = [entry for entry in target["candidates"] if entry["importance"] is not None]
    for entry in selecting[:_MOST_IMPORTANCES]:
        chosen, errors = set(entry["variables"]), entry["standard_error"] or [None] * len(axis)
        for point, importance, error in zip(axis, entry["importance"], errors, strict=True):
            yield {
                "candidate": entry["name"],
                "axis": point,
                "importance": importance,
                "standard_error": error,
                "selected": point in chosen,
            }


def _suspects(target: Entry) -> Iterator[Entry]:
    for name, key in (("calibration", "suspects"), ("test", "test_suspects")):
        yield from ({"set": name} | s | {"reasons": " ".join(s["reasons"])} for s in target[key])


def _of_each(target: Entry, key: str) -> Iterator[Entry]:
    for entry in target["candidates"]:
        yield from ({"candidate": entry["name"]} | row for row in entry.get(key, ()))


def _labelled(values: list[float], classes: list[str]) -> list:
    return [None if code < 0 else classes[int(code)] for code in values] if classes else values


def _split_predictions(details: Entry) -> Iterator[Entry]:
    for repeat, split in enumerate(details["splits"], start=1):
        answers = (_labelled(split[key], details["classes"]) for key in ("reference", "predicted"))
        for row in zip(split["samples"], *answers, strict=True):
            yield {"repeat": repeat} | dict(
                zip(("sample", "reference", "predicted"), row, strict=True)
            )


def _predictions(details: Entry) -> Iterator[Entry]:
    def shown(key: str) -> list:
        return _labelled(details[key].tolist(), details["classes"])

    extrapolated = are_extrapolated(details["fitted"], details["value_limits"])
    outliers = are_outliers(
        details["t2"], details["q"], details["t2_limit"], details["q_limit"], extrapolated
    )
    tested = details["test"].tolist()
    columns = {
        "sample": details["samples"],
        "set": ["test" if test else "calibration" for test in tested],
        "reference": shown("reference"),
        "predicted": shown("fitted"),
        "out_of_fold": [None if t else v for t, v in zip(tested, shown("unseen"), strict=True)],
        "t2": details["t2"].tolist(),
        "q": details["q"].tolist(),
        "outlier": outliers.tolist(),
    }
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _design(design: Entry) -> Entry:
    return {"design": " + ".join(design["levels"]), "correction": design["correction"]}


def _design_metrics(target: Entry) -> Iterator[Entry]:
    for design in target["designs"]:
        errors = {f"rmsep at {level}": error for level, error in design["rmsep"].items()}
        best = {key: design["best"][key] for key in ("components", "rmsecv_nested", "model_id")}
        yield _design(design) | errors | {"worst": design["worst"]} | best


def _design_predictions(target: Entry, details: Entry) -> Iterator[Entry]:
    known = details["samples"], details["levels"], details["reference"].tolist()
    for design, predicted in zip(target["designs"], details["predicted"].tolist(), strict=True):
        for row in zip(*known, predicted, strict=True):
            names = ("sample", "level", "reference", "predicted")
            yield _design(design) | dict(zip(names, row, strict=True))
