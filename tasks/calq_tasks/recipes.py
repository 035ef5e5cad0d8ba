"""Named specs: the automatic search, and the method of each paper."""

from dataclasses import dataclass
from typing import Any

from calq.errors import InputError, choices


@dataclass(frozen=True)
class Recipe:
    description: str
    numeric: dict[str, Any] | None
    classes: dict[str, Any] | None = None


def _derivatives(order: int) -> list[list[dict[str, Any]]]:
    return [
        [{"method": "difference", "derivative": order}],
        [{"method": "savitzky_golay", "window": 7, "order": 3, "derivative": order}],
        [{"method": "norris", "segment": 5, "gap": 5, "derivative": order}],
    ]


def _named(*names: str) -> list[dict[str, Any]]:
    return [{"method": name} for name in names]


_OLIVE_SPLITS = {
    "split": {"method": "random", "test_fraction": 1 / 3},
    "repeats": 50,
    "preprocessing": [_named("min_max")],
}

RECIPES = {
    "auto": Recipe(
        "A staged search over preprocessing, selectors and models, within a budget of work.",
        numeric={"budget": "standard"},
        classes={"budget": "standard"},
    ),
    "fuzhu": Recipe(
        "Pretreatments screened by Monte Carlo cross-validation, then MC-UVE, random frog and "
        "CARS with PLS (Wang et al., 2018).",
        numeric={
            "split": {"method": "ranking", "test_fraction": 0.25},
            "cv": {"method": "monte_carlo", "resamples": 500, "train_fraction": 0.75},
            "preprocessing": [
                [],
                _named("msc"),
                _named("snv"),
                *_derivatives(1),
                *_derivatives(2),
                [{"method": "wavelet_derivative", "wavelet": "haar", "scale": 60}],
            ],
            "screen": 1,
            "selection": [*_named("none", "mc_uve", "random_frog"), {"method": "cars", "runs": 1}],
            "models": [{"method": "pls", "max_components": 10}],
        },
    ),
    "melamine": Recipe(
        "UVE-PLS for an adulterant's level; PLS-DA and SIMCA for its presence (Wu et al., 2016).",
        numeric={
            "split": {"method": "alternate"},
            "cv": {"method": "venetian", "rule": "minimum"},
            "preprocessing": [[], _named("snv"), [{"method": "difference", "derivative": 1}]],
            "selection": [{"method": "none"}, {"method": "uve", "max_components": 15}],
            "models": [{"method": "pls", "max_components": 15, "rule": "minimum"}],
        },
        classes={
            "split": {"method": "alternate"},
            "models": [
                {"method": "pls_da", "max_components": 10},
                {"method": "simca", "limit": "f_test"},
            ],
        },
    ),
    "olive_oil": Recipe(
        "Gaussian mixtures fitted by a bee colony, and their rivals, over 50 random splits "
        "(Xie et al., 2016).",
        numeric={**_OLIVE_SPLITS, "models": _named("gmr_abc", "gmr_em", "mlp", "pls")},
        classes={**_OLIVE_SPLITS, "models": _named("gmm_abc", "gmm_em", "mlp", "lda")},
    ),
    "packaging": Recipe(
        "PLS calibrated on some levels of an external `factor`, such as a package's thickness, "
        "and tested on all.",
        numeric={
            "kind": "robustness",
            "split": {"method": "random", "test_fraction": 0.2},
            "cv": {"method": "leave_one_out", "rule": "minimum"},
            "models": [{"method": "pls", "rule": "minimum"}],
        },
    ),
}


def recipe_named(name: Any) -> Recipe:
    if not isinstance(name, str) or name not in RECIPES:
        raise InputError(f'There is no recipe "{name}". {choices(str(name), RECIPES)}', "recipe")
    return RECIPES[name]


def list_recipes() -> list[dict[str, Any]]:
    return [{"name": name, **vars(recipe)} for name, recipe in RECIPES.items()]
