"""The JSON Schema of a spec as it is submitted: with sweeps, and with fields left out."""

from typing import Any

from calq.method import Method
from calq_tasks.parsing import SWEPT, TABLES
from calq_tasks.spec import JobSpec


def spec_schema(ref_template: str = "#/$defs/{model}") -> dict[str, Any]:
    schema = JobSpec.model_json_schema(ref_template=ref_template)
    schema["required"] = ["dataset"]
    del schema["properties"]["split"]["default"]
    swept: list[type[Method]] = [method for field in SWEPT for method in TABLES[field]]
    for definition in schema["$defs"].values():
        properties = definition.get("properties", {})
        if "method" in properties:
            definition["required"] = ["method", *definition.get("required", [])]
        if any(definition["title"] == method.__name__ for method in swept):
            for name in properties.keys() - {"method"}:
                properties[name] = _or_sweep(properties[name])
    return schema


def _or_sweep(parameter: dict[str, Any]) -> dict[str, Any]:
    about: dict[str, Any] = {
        key: parameter.pop(key) for key in ("title", "description", "default") if key in parameter
    }
    sweep = {
        "type": "object",
        "properties": {"sweep": {"type": "array", "items": parameter, "minItems": 1}},
        "required": ["sweep"],
        "additionalProperties": False,
    }
    return {**about, "anyOf": [parameter, sweep]}
