"""Jobs, models, datasets and recipes. Ids are never folded, since they will be copied."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from calq.errors import listing
from calq.wording import file_names
from calq_cli.terminal import cell, percent, say, say_json, say_pairs, say_table, say_unbroken, tell

Entry = dict[str, Any]


def local_time(stamp: str) -> str:
    return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M")


def show_status(job: Entry) -> None:
    from calq.client.progress import activity

    pairs = {
        "Job": job["id"],
        "State": _state(job),
        "Now": activity(job) if job["state"] in ("queued", "running") else None,
        "Error": job["error"],
        "Kind": job["kind"],
        "Targets": ", ".join(job["targets"]),
        "Recipe": job["recipe"],
        "Dataset": job["dataset"],
        "Submitted": f"{local_time(job['submitted'])} by {job['submitted_by']}",
    }
    say_pairs((name, value) for name, value in pairs.items() if value)


def _state(job: Entry) -> str:
    running = job["state"] == "running"
    return f"running {job['progress']['fraction']:.0%}" if running else job["state"]


def show_jobs(jobs: list[Entry]) -> None:
    rows = [[job["id"], local_time(job["submitted"]), _state(job), _task(job)] for job in jobs]
    say_table(["Job", "Submitted", "State", "What"], rows, whole=[0, 1, 2])


def _task(job: Entry) -> str:
    return f"{job['kind']}: {listing(job['targets'], 4)}" if job["targets"] else job["kind"]


def model_name(model: Entry) -> str:
    origin = model["provenance"].get("transferred_from", model["provenance"])
    name = origin.get("candidate") or model["model"]["method"]
    name += f" ({origin['role']})" if "role" in origin else ""
    return f"{name}, transferred" if model["transfers"] else name


def _error(model: Entry) -> object:
    error = model["uncertainty"]["error"]
    return percent(error) if model["classes"] else float(error)


def show_models(models: list[Entry]) -> None:
    rows = [[model["id"], model["target"], _error(model), model_name(model)] for model in models]
    say_table(["Model", "Target", "Error", "Method"], rows, whole=[0, 2])


def show_model(model: Entry) -> None:
    low, high = model["range"]
    half_width = model["uncertainty"]["half_width"]
    pairs = {
        "Model": model["id"],
        "Target": model["target"],
        "Classes": ", ".join(model["classes"]),
        "Method": model_name(model),
        "Axis": f"{low:g} to {high:g}; uses {model['variables']:,} of {model['points']:,} points",
        "Error": f"{cell(_error(model))}, by nested cross-validation on "
        f"{model['uncertainty']['samples']:,} samples"
        + (", with the transfer's added" if model["transfers"] and not model["classes"] else ""),
        "Interval": half_width and f"± {cell(half_width)} (95 %)",
        "Dataset": model["provenance"].get("dataset"),
    }
    say_pairs((name, value) for name, value in pairs.items() if value)


def show_datasets(datasets: list[Entry]) -> None:
    rows = [[d["id"], d["rows"], d["points"], file_names(d["files"])] for d in datasets]
    say_table(["Dataset", "Rows", "Points", "Files"], rows, whole=[0])


def show_recipes(recipes: list[Entry]) -> None:
    def targets(recipe: Entry) -> str:
        kinds = {"numeric": "numbers", "classes": "classes"}
        return ", ".join(name for key, name in kinds.items() if recipe[key] is not None)

    rows = [
        [recipe["name"], targets(recipe), recipe["description"].replace("`", "")]
        for recipe in recipes
    ]
    say_table(["Recipe", "Targets", "Method"], rows, whole=[0, 1])


def show_list(
    items: list[Entry], limit: int, noun: str, show: Callable[[list[Entry]], None], as_json: bool
) -> None:
    """`items` holds one more than `limit` if there are more."""
    if as_json:
        say_json(items[:limit])
    elif items:
        show(items[:limit])
    else:
        say(f"There are no {noun} yet.")
    if len(items) > limit:
        tell(f"These are the newest {limit:,}; --limit shows more.", "dim")


def show_recipe(recipe: Entry) -> None:
    """In YAML, to be copied into a spec and changed."""
    import yaml

    say(recipe["description"], "bold")
    for key, targets in {"numeric": "a numeric target", "classes": "classes"}.items():
        if recipe[key] is not None:
            say()
            say(f"# For {targets}", "dim")
            fields = yaml.safe_dump(recipe[key], sort_keys=False, default_flow_style=None)
            for line in fields.splitlines():
                say_unbroken(line)
