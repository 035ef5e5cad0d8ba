"""A finished job: for each target the verdict, then the figures behind it."""

from typing import Any

from calq_cli.terminal import counted, out, percent, say, say_notes, say_pairs, say_table
from calq_cli.views.predictions import show_predictions

Entry = dict[str, Any]

_LEADERS = 5
_FIGURE_WIDTH, _BESIDE_THE_LEVELS = 8, 30
_MOST_BANDS = 12
_REGRESSION = {
    "RMSECV": "rmsecv",
    "Nested": "rmsecv_nested",
    "RMSEP": "rmsep",
    "R²P": "r2p",
    "RPD": "rpd",
}
_CLASSIFICATION = {"CV error": "error_cv", "Nested": "error_nested", "Test error": "error_test"}


def show_result(result: Entry) -> None:
    show = _KINDS[result["spec"]["kind"]]
    for name, target in result["targets"].items():
        say(name, "bold underline")
        say(target["verdict"], "bold red" if target.get("predictive") is False else "bold")
        say()
        show(target, result)
        say_notes(target["notes"])
        say()


def _search(target: Entry, result: Entry) -> None:
    best, of_classes, leaders = target["best"], "classes" in target, _leaders(target)
    figures = _CLASSIFICATION if of_classes else _REGRESSION
    figures = {title: key for title, key in figures.items() if best[key] is not None}
    rows = [
        [label, len(each["variables"]), each["components"]]
        + [percent(each[key]) if of_classes else each[key] for key in figures.values()]
        for label, each in leaders.items()
    ]
    say_table(["", "Variables", "Components", *figures], rows, whole=[0])
    say()
    say_pairs((label, each["name"]) for label, each in leaders.items())
    say()
    say(_legend(target, "error_nested" if of_classes else "rmsecv_nested"), "dim")
    if of_classes:
        say()
        _classes(best)
    if target["acceptance"]:
        say()
        criteria = [
            [c["criterion"], float(c["limit"]), c["value"], "pass" if c["passed"] else "FAIL"]
            for c in target["acceptance"]["criteria"]
        ]
        say_table(["Criterion", "Limit", "Found", "Outcome"], criteria)


def _leaders(target: Entry) -> dict[str, Entry]:
    best, plain = target["best"], target["baseline"]
    plain_name = {"pls": "plain PLS", "pls_da": "plain PLS-DA"}.get(plain["model"]["method"])
    leaders = {"best": best}
    if plain["name"] != best["name"]:
        leaders[plain_name or "baseline"] = plain
    for rank, each in enumerate(target["candidates"], start=1):
        if len(leaders) < _LEADERS and each["name"] not in (best["name"], plain["name"]):
            leaders[f"rank {rank}"] = each
    return leaders


def _legend(target: Entry, nested: str) -> str:
    tried, rows = counted(target["search"]["tried"], "candidate"), target["rows"]
    legend = f"{tried} tried on {counted(rows['calibration'], 'row')}"
    legend += f", with {rows['test']:,} more held out for the test." if rows["test"] else "."
    if any(each[nested] < target["best"][nested] for each in target["candidates"]):
        return f"{legend} The best is the simplest whose nested error is close to the lowest."
    return f"{legend} Nested cross-validation ranks them." if target["candidates"][1:] else legend


def _classes(best: Entry) -> None:
    rows = [
        [name, percent(share), percent(best["specificity"].get(name))]
        for name, share in best["sensitivity"].items()
    ]
    say_table(["Class", "Sensitivity", "Specificity"], rows)


def _selection(target: Entry, result: Entry) -> None:
    shown = target["candidates"][: 2 * _LEADERS]
    rows = [
        [c["name"], len(c["variables"]), c["rmsecv"], bands(c["variables"], result["axis"])]
        for c in shown
    ]
    say_table(["Selector", "Kept", "RMSECV", "Bands"], rows)
    if more := len(target["candidates"]) - len(shown):
        say(f"The table metrics.csv has {more:,} more.", "dim")


def bands(variables: list[float], axis: list[float]) -> str:
    """Neighbouring variables joined into ranges, the widest of them in the order of the axis."""
    position = {point: index for index, point in enumerate(axis)}
    runs: list[list[float]] = []
    for point in sorted(variables):
        if runs and position[point] == position[runs[-1][-1]] + 1:
            runs[-1].append(point)
        else:
            runs.append([point])
    widest = sorted(sorted(runs, key=len, reverse=True)[:_MOST_BANDS])
    named = [f"{run[0]:g}-{run[-1]:g}" if len(run) > 1 else f"{run[0]:g}" for run in widest]
    more = f" and {len(runs) - len(widest)} more" if len(runs) > len(widest) else ""
    return ", ".join(named) + more


def _robustness(target: Entry, result: Entry) -> None:
    width = sum(max(len(level), _FIGURE_WIDTH) + 2 for level in target["levels"])
    levels = target["levels"] if width <= out.width - _BESIDE_THE_LEVELS else []
    best = target["best"]
    rows = [
        ["best" if design == best else "", _design(design, target["levels"])]
        + [design["rmsep"][level] for level in levels]
        + [design["worst"]]
        for design in target["designs"]
    ]
    say_table(["", "Calibrated at", *levels, "Worst"], rows, whole=[0])
    at = "at each" if levels else "at the worst"
    say(f"RMSEP on unseen samples {at} level of {target['factor']}.", "dim")


def _design(design: Entry, levels: list[str]) -> str:
    left_out = [level for level in levels if level not in design["levels"]]
    name = ", ".join(design["levels"])
    if len(design["levels"]) > 2 and len(left_out) < 2:
        name = f"all but {left_out[0]}" if left_out else "all"
    return name + (" + EPO" if design["correction"] == "epo" else "")


def _prediction(target: Entry, result: Entry) -> None:
    show_predictions(target, most=10)


def _transfer(target: Entry, result: Entry) -> None:
    rows = [
        ["best" if rank == 0 else "", each["name"], each["error"]]
        for rank, each in enumerate(target["candidates"][:_LEADERS])
    ]
    if target["error_before"] is not None:
        rows.append(["", "no transfer", target["error_before"]])
    say_table(["", "Method", "Difference on held-out pairs"], rows, whole=[0])


_KINDS = {
    "calibration": _search,
    "classification": _search,
    "selection": _selection,
    "robustness": _robustness,
    "prediction": _prediction,
    "transfer": _transfer,
}
