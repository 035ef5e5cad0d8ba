"""Models: upload, download, describe, predict, list, delete."""

import codecs
from typing import TYPE_CHECKING

from apiflask import APIBlueprint
from flask import Response, request
from pydantic import ValidationError
from werkzeug.exceptions import BadRequest

from calq.errors import InputError
from calq.reading import limits
from calq_api import schemas
from calq_api.artifacts import download
from calq_api.bodies import answer, read_dataset, turn, uploads
from calq_api.context import context
from calq_api.datasets import described
from calq_api.openapi import MODEL_FILE, SPECTRA_FILES, SPECTRA_JSON, documented

if TYPE_CHECKING:
    from calq.model_file import SavedModel

blueprint = APIBlueprint("models", __name__, url_prefix="/v1/models")


@blueprint.post("")
@documented(schemas.ModelSummary, 201, takes=MODEL_FILE)
def upload_model() -> Response:
    """Upload a model file."""
    from calq.model_file import SavedModel

    with uploads() as files:
        if len(files) > 1:
            raise InputError("Upload one model file at a time.", "file")
        model = SavedModel.from_bytes(files[0].stream.read())
        entry = context().store.models.add(model.id, model.summary(), model.to_bytes)
    created = answer(described(entry), 201)
    created.location = f"{blueprint.url_prefix}/{entry.id}"
    return created


@blueprint.get("")
@blueprint.input(schemas.Paging, location="query", arg_name="paging")
@documented(schemas.ModelPage)
def list_models(paging: schemas.Paging) -> Response:
    """List the models, newest first."""
    entries, following = context().store.models.page(paging.limit, paging.cursor)
    return answer({"items": [described(entry) for entry in entries], "next": following})


@blueprint.get("/<model_id>")
@documented("application/octet-stream")
def download_model(model_id: str) -> Response:
    """Download a model file."""
    return download(f"{model_id}.calq", context().store.models.content(model_id))


@blueprint.get("/<model_id>/summary")
@documented(schemas.ModelSummary)
def describe_model(model_id: str) -> Response:
    """Describe a model."""
    return answer(described(context().store.models.entry(model_id)))


@blueprint.post("/<model_id>/predictions")
@documented(schemas.Predictions, takes=SPECTRA_JSON | SPECTRA_FILES)
def predict(model_id: str) -> Response:
    """Predict new spectra, sent as files or as JSON."""
    model = _model(model_id)
    if request.mimetype == "multipart/form-data":
        with uploads() as files:
            return answer(model.predict(read_dataset(files)).to_json())
    with turn(context().settings.max_json_bytes):
        sent = _spectra()
        return answer(model.predict(sent.spectra, sent.axis).to_json())


@blueprint.delete("/<model_id>")
@documented(None, 204, refuses=[409])
def delete_model(model_id: str) -> Response:
    """Delete a model that no unfinished job needs."""
    store = context().store
    store.delete_unneeded(store.models, model_id)
    return Response(status=204)


def _model(model_id: str) -> "SavedModel":
    store = context().store
    store.models.require(model_id)  # Another process may have deleted what this one remembers.
    return store.inputs.model(model_id)


def _spectra() -> schemas.Spectra:
    sent = request.get_data().removeprefix(codecs.BOM_UTF8)
    # Counted before parsing, where each list, object or field costs a hundred times its bytes.
    beyond_spectra = len(b"{:[:[")
    limits.within(sum(map(sent.count, b"[{:")) - beyond_spectra, limits.ROWS, "spectra", "The body")
    try:
        return schemas.Spectra.model_validate_json(sent)
    except ValidationError as faults:
        fault = faults.errors(include_input=False)[0]
    if fault["type"] == "json_invalid":
        raise BadRequest(f"{fault['msg']}. Send JSON, or files as multipart/form-data.")
    place = "".join(f"[{part}]" if isinstance(part, int) else part for part in fault["loc"])
    raise InputError(
        f"{place or 'The body'}: {fault['msg']}. "
        'Send {"axis": [1100, 1102, …], "spectra": [[0.41, 0.42, …], …]}.',
        place or None,
    )
