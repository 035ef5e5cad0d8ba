"""A finished job: for each target the verdict, then the figures behind it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from calq.wording import BEST_DESIGN, band_name, bands, counted
from calq_cli.terminal import (
    Figure,
    fixed,
    out,
    percent,
    say,
    say_notes,
    say_pairs,
    say_table,
)
from calq_cli.views.predictions import show_predictions

Entry = dict[str, Any]
Columns = dict[str, tuple[str, Callable[[Any], object]]]

_LEADERS = 5
_FIGURE_WIDTH, _BESIDE_THE_LEVELS = 8, 30
_MOST_BANDS = 12
_REGRESSION: Columns = {
    "rmsecv": ("RMSECV", lambda error: error),
    "rmsecv_nested": ("Nested", lambda error: error),
    "rmsep": ("RMSEP", lambda error: error),
    "r2p": ("Test R²", partial(fixed, decimals=4)),
    "rpd": ("RPD", partial(fixed, decimals=1)),
}
_CLASSIFICATION: Columns = {
    "error_cv": ("CV error", percent),
    "error_nested": ("Nested", percent),
    "error_test": ("Test error", percent),
}


def show_result(result: Entry) -> None:
    show = _KINDS[result["spec"]["kind"]]
    for name, target in result["targets"].items():
        useless = target.get("predictive") is False or target.get("fails_on_test")
        say(name, "bold underline")
        say(target["verdict"], "bold red" if useless else "bold")
        say()
        show(target, result)
        say_notes(target["notes"])
        say()


def _search(target: Entry, result: Entry) -> None:
    of_classes, splits, leaders = "classes" in target, result["spec"]["repeats"], _leaders(target)
    if splits > 1 and target["candidates"][1:]:
        winners = {"name": "each split's own winner: the verdict's figure"}
        leaders = {"winners": target["search"] | winners} | leaders
    columns = _CLASSIFICATION if of_classes else _REGRESSION
    columns = {key: column for key, column in columns.items() if target["best"][key] is not None}
    rows = [
        [label, len(each.get("variables", ())) or None, each.get("components")]
        + [written(each[key]) for key, (_, written) in columns.items()]
        for label, each in leaders.items()
    ]
    titles = [title for title, _ in columns.values()]
    say_table(["", "Variables", "Components", *titles], rows, whole=[0])
    say()
    say_pairs((label, each["name"]) for label, each in leaders.items())
    say()
    means = f" Figures are means over {splits:,} splits." if splits > 1 else ""
    say(_legend(target, "error_nested" if of_classes else "rmsecv_nested") + means, "dim")
    if of_classes:
        say()
        _classes(target["search"])
    if target["acceptance"]:
        say()
        criteria = [
            [
                c["criterion"],
                Figure(f"{c['limit']:g}"),
                c["value"],
                "pass" if c["passed"] else "FAIL",
            ]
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


def _classes(figures: Entry) -> None:
    rows = [
        [name, percent(share), percent(figures["specificity"].get(name))]
        for name, share in figures["sensitivity"].items()
    ]
    say_table(["Class", "Sensitivity", "Specificity"], rows)


def _selection(target: Entry, result: Entry) -> None:
    shown = target["candidates"][: 2 * _LEADERS]
    rows = [
        [c["name"], len(c["variables"]), c["rmsecv"], _widest_bands(c["variables"], result["axis"])]
        for c in shown
    ]
    say_table(["Selector", "Kept", "RMSECV", "Bands"], rows)
    if more := len(target["candidates"]) - len(shown):
        say(f"The table metrics.csv has {more:,} more.", "dim")


def _widest_bands(variables: list[float], axis: list[float]) -> str:
    found = bands(axis, variables)
    widest = sorted(sorted(found, key=lambda band: band[0] - band[1])[:_MOST_BANDS])
    more = f" and {len(found) - len(widest)} more" if len(found) > len(widest) else ""
    return ", ".join(map(band_name, widest)) + more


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
    say(f"RMSEP on unseen samples {at} level of {target['factor']}. {BEST_DESIGN}", "dim")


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
        ["chosen" if rank == 0 else "", each["name"], each["error"]]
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
