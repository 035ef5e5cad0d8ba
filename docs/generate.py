"""Writes docs/reference/ from the code: python -m docs.generate"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typer
from pydantic import BaseModel

from calq.reading.options import ReadOptions
from calq_api import create_app
from calq_cli.main import app
from calq_storage import Store
from calq_storage.settings import Settings
from calq_tasks.parsing import TABLES
from calq_tasks.recipes import list_recipes
from calq_tasks.spec import FIELDS, Acceptance, JobSpec, Source

FOLDER = Path(__file__).parent / "reference"
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(c.replace("|", r"\|").split()) for c in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def allowed(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(allowed(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    bounds = [f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema]
    return ", ".join([schema.get("type", "object"), *bounds])


def parameters(declared: type[BaseModel], name: str = "{}") -> str:
    rows = [
        [
            f"`{name.format(field)}`",
            allowed(about),
            "" if about.get("default") is None else f"`{json.dumps(about['default'])}`",
            about.get("description", ""),
        ]
        for field, about in declared.model_json_schema()["properties"].items()
        if field != "method"
    ]
    return table(["Name", "Values", "Default", "Meaning"], rows) if rows else ""


def spec() -> Iterator[str]:
    yield "# Spec fields"
    rows = []
    for name, field in JobSpec.model_fields.items():
        kinds = [kind for kind, fields in FIELDS.items() if name in fields]
        used = "all" if len(kinds) == len(FIELDS) else ", ".join(kinds)
        rows.append([f"`{name}`", field.description or "", used])
    yield table(["Field", "Meaning", "Kinds"], rows)
    yield from ["## acceptance", parameters(Acceptance), "## source", parameters(Source)]
    yield "## Recipes"
    for recipe in list_recipes():
        yield from [f"### {recipe['name']}", recipe["description"]]
        for target in filter(recipe.get, ("numeric", "classes")):
            fields = [[f"`{k}`", f"`{json.dumps(value)}`"] for k, value in recipe[target].items()]
            yield table(["Numeric target" if target == "numeric" else "Classes", "Value"], fields)


def methods() -> Iterator[str]:
    yield "# Methods and their parameters"
    for field, listed in TABLES.items():
        yield f"## {field}"
        for method in listed:
            yield from [f"### {method.spec_name()}", method.model_json_schema()["description"]]
            if limit := getattr(method, "max_rows", None):
                yield f"It takes at most {limit:,} calibration rows."
            yield parameters(method)


def commands() -> Iterator[str]:
    yield "# Commands"
    reading = {f"--{name}" for name in ReadOptions.model_fields}
    for name, command in typer.main.get_command(app).commands.items():
        words = [p.metavar or p.name for p in command.params if p.param_type_name == "argument"]
        yield from [f"## {' '.join(['calq', name, *words])}", command.help.split("\b")[0].strip()]
        own = [p for p in command.params if p.opts[0] not in reading]
        names = [
            " ".join([p.opts[0]] * (p.param_type_name == "option") + [p.metavar or ""]) for p in own
        ]
        if own:
            rows = [[f"`{n.strip()}`", p.help or ""] for n, p in zip(names, own, strict=True)]
            yield table(["Argument", "Meaning"], rows)
        if len(own) < len(command.params):
            yield "It also takes the [options for reading files](#options-for-reading-files)."
    yield from ["## Options for reading files", parameters(ReadOptions, "--{}")]


def settings() -> Iterator[str]:
    yield "# Settings"
    yield "Each is an environment variable. Sizes take a unit, as in `4GiB`."
    rows = []
    for name, field in Settings.model_fields.items():
        default = field.default if isinstance(field.default, str | int | float) else ""
        shown = default.human_readable() if hasattr(default, "human_readable") else str(default)
        rows.append([f"`CALQ_{name.upper()}`", shown, field.description or ""])
    yield table(["Variable", "Default", "Meaning"], rows)


def routes() -> Iterator[str]:
    yield "# HTTP routes"
    yield "A server gives the bodies and answers in full at `/openapi.json` and `/docs`."
    with TemporaryDirectory() as folder:
        served = create_app(Store.open(folder), print, Settings(store=folder, tokens={}))
        paths = served.test_client().get("/openapi.json").get_json()["paths"]
    rows = [
        [f"`{verb.upper()} {path}`", about["summary"], ", ".join(sorted(about["responses"]))]
        for path, verbs in sorted(paths.items())
        for verb, about in verbs.items()
    ]
    yield table(["Call", "What it does", "Statuses"], rows)


def pages() -> dict[str, str]:
    notice = "<!-- Generated from the code by `make docs`. -->"
    return {
        f"{page.__name__}.md": "\n\n".join([notice, *filter(None, page())]) + "\n"
        for page in (spec, methods, commands, settings, routes)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, text in pages().items():
        (FOLDER / file).write_text(text, encoding="utf-8")
