"""A submitted spec made complete: kind, recipe and defaults filled in, and names matched."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from calq.dataset import Dataset
from calq.errors import InputError, LimitError, choices, listing
from calq_tasks import checks
from calq_tasks.kinds.robustness import default_designs, levels_of
from calq_tasks.parsing import SWEPT, parse
from calq_tasks.recipes import recipe_named
from calq_tasks.rows import chosen_rows, known_labels
from calq_tasks.spec import FIELDS, JobSpec
from calq_tasks.sweeps import check_depth
from calq_tasks.units import Inputs

_MOST_LEVELS = 50
_NEEDED = {
    "robustness": {"factor": "the column of the external factor, such as a temperature"},
    "selection": {"selection": 'the selectors to run, such as [{"method": "random_frog"}]'},
    "prediction": {"model": "the id of a model"},
    "transfer": {
        "model": "the id of the model to transfer",
        "source": "the rows that the model's own instrument measured",
    },
}


def resolve(raw: Mapping[str, Any], inputs: Inputs) -> JobSpec:
    """Raises `InputError` for anything about the spec and its data that would fail the job."""
    if not isinstance(raw, Mapping):
        raise InputError('A spec is an object, such as {"dataset": "ID", "targets": ["protein"]}.')
    given = {name: value for name, value in raw.items() if value is not None}
    check_depth(given)
    for name in given:
        if name not in JobSpec.model_fields:
            known = choices(str(name), JobSpec.model_fields)
            raise InputError(f"{name!s:.80}: unknown field. {known}", str(name))
    # What the rest depends on is read first.
    head = {
        name: given[name] for name in ("kind", "dataset", "targets", "repeats") if name in given
    }
    if "model" in given and "targets" in given:
        raise InputError(
            "`model` is a saved model's id. List the methods to try in `models`.", "model"
        )
    first, _ = parse({"kind": _implied_kind(given) or "calibration"} | head)
    dataset = inputs.dataset(first.dataset)
    document = {"kind": first.kind} | given
    if "targets" in FIELDS[first.kind]:
        document = _completed(given, first, dataset)

    kind = document["kind"]
    for name in given.keys() - FIELDS[kind]:
        takes = listing(sorted(FIELDS[kind]), 30)
        raise InputError(f"{name}: a {kind} job has no such field. It takes: {takes}.", name)
    for name, meaning in _NEEDED.get(kind, {}).items():
        if name not in document:
            raise InputError(f"A {kind} job needs `{name}`: {meaning}.", name)
    spec, origins = parse(document)
    spec = _with_known_names(spec, dataset)
    checks.check(spec, origins, inputs)
    return spec


def _implied_kind(given: dict[str, Any]) -> str | None:
    by_field = {"source": "transfer", "model": "prediction", "factor": "robustness"}
    return given.get("kind") or next((by_field[f] for f in by_field if f in given), None)


def _completed(given: dict[str, Any], first: JobSpec, dataset: Dataset) -> dict[str, Any]:
    if not first.targets:
        raise InputError(f"Name the columns to predict. {choices('', dataset.columns)}", "targets")
    names = [dataset.column_name(name, f"targets[{i}]") for i, name in enumerate(first.targets)]
    categorical = _categorical(_implied_kind(given), names, dataset)
    recipe = _recipe_fields(given, categorical)
    by_target = "classification" if categorical else "calibration"
    kind = _implied_kind(given) or recipe.get("kind", by_target)
    filled = _defaults(kind, recipe | given, categorical) | recipe
    filled = {field: value for field, value in filled.items() if field in FIELDS[kind]}
    return filled | given | {"kind": kind, "targets": list(dict.fromkeys(names))}


def _recipe_fields(given: dict[str, Any], categorical: bool) -> dict[str, Any]:
    kind = _implied_kind(given)
    searches = kind in (None, "calibration", "classification") and given.keys().isdisjoint(SWEPT)
    name = given.get("recipe", "auto" if searches or "budget" in given else None)
    if name is None:
        return {}
    recipe = recipe_named(name)
    if (fields := recipe.classes if categorical else recipe.numeric) is None:
        raise InputError(f"The recipe {name} needs a numeric target, not classes.", "recipe")
    if "budget" in given and name != "auto":
        raise InputError(f"Only the recipe auto has a budget, and this job's is {name}.", "budget")
    fields = fields | {"recipe": name}
    # Repeats and a random split go together, so one that the user sets displaces the other.
    if "split" in given and not _is_random(given["split"]):
        fields.pop("repeats", None)
    if given.get("repeats", 1) != 1 and not _is_random(fields.get("split")):
        fields.pop("split", None)
    if kind == "selection" and "selection" in fields:
        fields["selection"] = [each for each in fields["selection"] if each["method"] != "none"]
    return fields


def _defaults(kind: str, chosen: dict[str, Any], categorical: bool) -> dict[str, Any]:
    if kind == "selection":
        return {"preprocessing": [[]]}
    random = categorical or chosen.get("repeats", 1) != 1
    split = {"split": "random" if random else "ranking"}
    if chosen.get("recipe") == "auto":
        return split
    models = ["pls_da" if categorical else "pls"]
    return {**split, "preprocessing": [[]], "selection": ["none"], "models": models}


def _is_random(split: Any) -> bool:
    return (split.get("method") if isinstance(split, dict) else split) == "random"


def _categorical(kind: str | None, names: list[str], dataset: Dataset) -> bool:
    textual = [name for name in names if not dataset.columns[name].numeric]
    if kind == "classification" or not textual:
        return kind == "classification"
    if kind in ("calibration", "robustness") or len(textual) < len(names):
        example = next(cell for cell in dataset.columns[textual[0]].cells if cell)
        raise InputError(
            f'"{textual[0]}" holds classes, such as "{example:.80}", where numbers are needed. '
            "Give it a classification job of its own.",
            "targets",
        )
    return True


def _with_known_names(spec: JobSpec, dataset: Dataset) -> JobSpec:
    """The spec with its factors and levels spelled as the dataset spells them."""

    def respelled(step: Any) -> Any:
        if not getattr(step, "factor", None):
            return step
        return step.model_copy(update={"factor": dataset.column_name(step.factor, "preprocessing")})

    changes: dict[str, Any] = {}
    if spec.preprocessing:
        changes["preprocessing"] = tuple(tuple(map(respelled, c)) for c in spec.preprocessing)
    if spec.factor is not None:
        factor = changes["factor"] = dataset.column_name(spec.factor, "factor")
        rows = np.flatnonzero(chosen_rows(dataset, spec.where, spec.exclude))
        checks.check_factor(dataset, factor, rows, "factor")
        levels = levels_of(dataset, factor, rows)
        if len(levels) > _MOST_LEVELS:
            raise LimitError(
                f'"{factor}" has {len(levels):,} levels; a factor may have {_MOST_LEVELS}.',
                "factor",
            )
        changes["designs"] = tuple(
            tuple(known_labels(np.array(levels, dtype=object), design, factor, f"designs[{i}]"))
            for i, design in enumerate(spec.designs or default_designs(levels))
        )
    return spec.model_copy(update=changes)
