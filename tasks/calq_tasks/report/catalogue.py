"""Which plots does a result have, and what are their files called?"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

Entry = dict[str, Any]
RANKED_IN_A_PLOT = 10
_MOST_SELECTIONS, _MOST_CONVERGENCES = 8, 2
_SELECTORS_OF_AUTO = 2  # Nobody asked for its losing selectors, and each plot takes time.


@dataclass(frozen=True)
class Plot:
    target: str
    name: str
    stem: str
    """The file name without its ending."""
    rank: int | None
    """From 1, of the candidate that it shows, where several may have such a plot."""


def plots_of(result: Entry) -> list[Plot]:
    of_kind = _KINDS[result["spec"]["kind"]]
    if of_kind is _search and result["spec"].get("budget"):
        of_kind = partial(_search, selectors=_SELECTORS_OF_AUTO)
    return [
        Plot(name, plot, f"{slug}-{plot}" + (f"-{rank}" if rank else ""), rank)
        for (name, target), slug in zip(
            result["targets"].items(), _slugs(list(result["targets"])), strict=True
        )
        for plot, rank in of_kind(target)
    ]


def _slugs(names: list[str]) -> list[str]:
    """Distinct, and safe in a URL and on any file system."""
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore") for name in names)
    slugs = ["_".join(re.findall("[a-z0-9]+", n.decode().lower()))[:40] or "target" for n in plain]
    if len(set(slugs)) == len(slugs):
        return slugs
    return [f"{number}_{slug}" for number, slug in enumerate(slugs, start=1)]


Wanted = Iterator[tuple[str, int | None]]


def _search(target: Entry, selectors: int = _MOST_SELECTIONS) -> Wanted:
    best, candidates = target["best"], target["candidates"]
    shown = {
        "predicted": "classes" not in target,
        "residuals": "classes" not in target,
        "confusion": "classes" in target,
        "distances": any(
            c["model"]["method"] == "simca" and c["model_id"] for c in [best, *candidates]
        ),
        "repeats": len(best["repeats"]) > 1,
        "spectra": True,
        "tuning": len(best["grid"]) > 1 or len(target["baseline"]["grid"]) > 1,
        "outliers": True,
        "ranking": len(candidates) > 1,
        "sweep": len(candidates) > 2 * RANKED_IN_A_PLOT,
    }
    yield from ((plot, None) for plot, wanted in shown.items() if wanted)
    ranked = sorted(enumerate(candidates, start=1), key=lambda e: e[1]["name"] != best["name"])
    leaders: dict[str, int] = {}
    for rank, entry in ranked:
        if entry["importance"] is not None:
            leaders.setdefault(entry["selection"]["method"], rank)
    yield from _selections(target, list(leaders.values())[:selectors])
    converging = [rank for rank, entry in ranked if entry.get("convergence")]
    yield from (("convergence", rank) for rank in converging[:_MOST_CONVERGENCES])


def _selection(target: Entry) -> Wanted:
    yield "spectra", None
    ranks = [r for r, e in enumerate(target["candidates"], start=1) if e["importance"] is not None]
    yield from _selections(target, ranks[:_MOST_SELECTIONS])


def _selections(target: Entry, ranks: list[int]) -> Wanted:
    for rank in ranks:
        yield "importance", rank
        if has_path(target["candidates"][rank - 1]):
            yield "cars_path", rank


def has_path(candidate: Entry) -> bool:
    return "path_rmsecv" in candidate["selection_curves"]


def _robustness(target: Entry) -> Wanted:
    yield from ((plot, None) for plot in ("robustness", "levels", "spectra"))


def _prediction(target: Entry) -> Wanted:
    numeric = "value" in target["predictions"][0]
    yield from ((plot, None) for plot in ("values" if numeric else "labels", "outliers"))
    if target["validation"]:
        yield from ((p, None) for p in (("predicted", "residuals") if numeric else ("confusion",)))


def _transfer(target: Entry) -> Wanted:
    if target["error_before"] is not None:
        yield "agreement", None
    yield "instruments", None


_KINDS: dict[str, Callable[[Entry], Wanted]] = {
    "calibration": _search,
    "classification": _search,
    "selection": _selection,
    "robustness": _robustness,
    "prediction": _prediction,
    "transfer": _transfer,
}
