"""The OpenAPI document, and the /docs page that shows it without a network.

APIFlask finds the routes and their parameters. Bodies are added here: most are files, or have a
schema that only the jobs' own code knows, and that code is loaded when it is first asked for.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from importlib.resources import files
from typing import Any, TypeVar

from apiflask import APIFlask
from flask import Blueprint
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from calq.reading.options import ReadOptions
from calq_api.access import needs_token
from calq_api.problems import MEDIA_TYPE
from calq_api.schemas import Problem, Spectra
from calq_storage.settings import Settings

View = TypeVar("View", bound=Callable[..., Any])

_REF = "#/components/schemas/{model}"
_BINARY = {"type": "string", "format": "binary"}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A request that repeats the key and the spec gets the first one's job.",
    "schema": {"type": "string"},
}

# What a route takes: the name of a schema for each media type.
JOB_SPEC = {"application/json": "JobSpec"}
SPECTRA_JSON = {"application/json": "Spectra"}
SPECTRA_FILES = {"multipart/form-data": "SpectraFiles"}
MODEL_FILE = {"multipart/form-data": "ModelFile"}


@dataclass(frozen=True)
class _Contract:
    gives: type[BaseModel] | str | None
    status: int
    takes: Mapping[str, str]
    refuses: Iterable[int]
    idempotent: bool


def documented(
    gives: type[BaseModel] | str | None,
    status: int = 200,
    takes: Mapping[str, str] | None = None,
    refuses: Iterable[int] = (),
    idempotent: bool = False,
) -> Callable[[View], View]:
    """`gives` is a schema or a file's media type; `refuses`, the errors peculiar to the route."""

    def mark(view: View) -> View:
        vars(view)["contract"] = _Contract(gives, status, takes or {}, refuses, idempotent)
        return view

    return mark


def describe(app: APIFlask, settings: Settings) -> None:
    assets = str(files("flask_swagger_ui") / "dist")
    app.register_blueprint(Blueprint("docs", __name__, assets, "/docs/assets"))
    app.config.update(
        DESCRIPTION="Upload spectra, submit a job, and fetch its result, report and models.",
        OPENAPI_VERSION="3.1.0",
        AUTO_SERVERS=False,
        AUTO_OPERATION_ID=True,
        AUTO_404_RESPONSE=False,
        AUTO_VALIDATION_ERROR_RESPONSE=False,
        DOCS_FAVICON="/docs/assets/favicon-32x32.png",
        SWAGGER_UI_CSS="/docs/assets/swagger-ui.css",
        SWAGGER_UI_BUNDLE_JS="/docs/assets/swagger-ui-bundle.js",
        SWAGGER_UI_STANDALONE_PRESET_JS="/docs/assets/swagger-ui-standalone-preset.js",
        SWAGGER_UI_CONFIG={"validatorUrl": None},
    )
    app.spec_processor(partial(_complete, app, bool(settings.tokens)))


def _complete(app: APIFlask, tokens: bool, document: dict[str, Any]) -> dict[str, Any]:
    views = {view.__name__: view for view in app.view_functions.values()}
    models: list[type[BaseModel]] = [Problem, Spectra]
    for path, operations in document["paths"].items():
        for operation in operations.values():
            name = operation["operationId"] = operation["operationId"].split("_", 2)[2]
            contract = views[name].contract  # type: ignore[union-attr]
            _complete_operation(operation, contract, path, tokens)
            if isinstance(contract.gives, type):
                models.append(contract.gives)
    document["components"] = {
        "schemas": _schemas(models),
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return document


def _complete_operation(
    operation: dict[str, Any], contract: _Contract, path: str, tokens: bool
) -> None:
    refusals = {*contract.refuses, *(() if tokens else [403])}
    if tokens and needs_token(path):
        operation["security"] = [{"token": []}]
        refusals.add(401)
    if path.startswith("/v1/"):
        refusals |= {503, 507}
    if "{" in path:
        refusals.add(404)
    if any(parameter["in"] == "query" for parameter in operation["parameters"]):
        refusals.add(422)
    if contract.takes:
        refusals |= {400, 413, 422}
        content = {media: _schema(name) for media, name in contract.takes.items()}
        operation["requestBody"] = {"required": True, "content": content}
    if contract.idempotent:
        operation["parameters"].append(_IDEMPOTENCY_KEY)

    operation["responses"] = {
        str(status): {"description": HTTPStatus(status).phrase}
        for status in [contract.status, *sorted(refusals)]
    }
    for status in refusals:
        operation["responses"][str(status)]["content"] = {MEDIA_TYPE: _schema("Problem")}
    success = operation["responses"][str(contract.status)]
    if isinstance(contract.gives, str):
        success["content"] = {contract.gives: {}}
    elif contract.gives:
        success["content"] = {"application/json": _schema(contract.gives.__name__)}


def _schema(name: str) -> dict[str, Any]:
    return {"schema": {"$ref": _REF.format(model=name)}}


def _schemas(models: list[type[BaseModel]]) -> dict[str, Any]:
    from calq_tasks.schema import spec_schema

    _, own = models_json_schema([(model, "validation") for model in models], ref_template=_REF)
    spec = spec_schema(_REF)
    options = ReadOptions.model_json_schema(ref_template=_REF)["properties"]
    many_files = {"type": "array", "items": _BINARY, "minItems": 1}
    return {
        **own["$defs"],
        **spec.pop("$defs"),
        "JobSpec": spec,
        "SpectraFiles": _form({"file": many_files, **options}),
        "ModelFile": _form({"file": _BINARY}),
    }


def _form(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": ["file"]}
