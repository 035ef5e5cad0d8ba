"""Datasets: upload, describe, preview, list, delete."""

from typing import Any

from apiflask import APIBlueprint
from flask import Response

from calq_api import schemas
from calq_api.bodies import answer, read_dataset, uploads
from calq_api.context import context
from calq_api.openapi import SPECTRA_FILES, documented
from calq_storage.catalog import Entry

blueprint = APIBlueprint("datasets", __name__, url_prefix="/v1/datasets")

_NAMED_FILES = 10
_PREVIEW_ROWS = 60
_PREVIEW_POINTS = 800


def described(entry: Entry) -> dict[str, Any]:
    return {**entry.summary, "id": entry.id, "created": entry.created}


@blueprint.post("")
@documented(schemas.DatasetSummary, 201, takes=SPECTRA_FILES)
def upload_dataset() -> Response:
    """Upload spectra and their reference values."""
    from calq.reading.summary import summarise

    store = context().store
    with uploads() as files:
        dataset = read_dataset(files)
        summary = summarise(dataset) | {"files": [file.name for file in files[:_NAMED_FILES]]}
        entry = store.datasets.add(dataset.id, summary, dataset.to_bytes)
    store.inputs.keep(dataset)
    created = answer(described(entry), 201)
    created.location = f"{blueprint.url_prefix}/{entry.id}"
    return created


@blueprint.get("")
@blueprint.input(schemas.Paging, location="query", arg_name="paging")
@documented(schemas.DatasetPage)
def list_datasets(paging: schemas.Paging) -> Response:
    """List the datasets, newest first."""
    entries, following = context().store.datasets.page(paging.limit, paging.cursor)
    items = [schemas.ListedDataset(**described(entry)) for entry in entries]
    return answer(schemas.DatasetPage(items=items, next=following))


@blueprint.get("/<dataset_id>")
@documented(schemas.DatasetSummary)
def get_dataset(dataset_id: str) -> Response:
    """Describe a dataset."""
    return answer(described(context().store.datasets.entry(dataset_id)))


@blueprint.get("/<dataset_id>/preview")
@documented(schemas.Preview)
def preview_dataset(dataset_id: str) -> Response:
    """Get a few spectra for plotting."""
    context().store.datasets.require(dataset_id)
    dataset = context().store.inputs.dataset(dataset_id)
    rows = _spread(dataset.rows, _PREVIEW_ROWS)
    points = _spread(dataset.points, _PREVIEW_POINTS)
    return answer(
        schemas.Preview(
            axis=dataset.axis[points].tolist(),
            samples=[dataset.samples[row] for row in rows],
            spectra=dataset.spectra[rows][:, points].tolist(),
        )
    )


@blueprint.delete("/<dataset_id>")
@documented(None, 204, refuses=[409])
def delete_dataset(dataset_id: str) -> Response:
    """Delete a dataset that no unfinished job needs."""
    store = context().store
    store.delete_unneeded(store.datasets, dataset_id)
    return Response(status=204)


def _spread(count: int, most: int) -> list[int]:
    """Evenly spaced positions, with the first and the last."""
    kept = min(count, most)
    return [step * (count - 1) // max(kept - 1, 1) for step in range(kept)]
