"""The HTTP API as methods. Answers are the API's own JSON documents, as dictionaries."""

import json
import logging
import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote
from uuid import uuid4

import httpx

from calq.client.connection import Connection
from calq.client.errors import JobError, RefusedError
from calq.client.folder import ResultFolder, model_file_names
from calq.client.progress import Watcher, progress_bar
from calq.client.tables import read_table
from calq.client.uploads import form
from calq.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("calq.client")

Document = dict[str, Any]
Named = str | Mapping[str, Any]
"""An id, or an answer that holds one."""

_MAIN_FILES = (".csv", ".html", ".xlsx")
_PLOTS = (".svg", ".png")
_POLL_SECONDS, _WATCHED_POLL_SECONDS = 30.0, 0.5


class Client:
    """A calq server. A call keeps trying for `patience` seconds while it restarts or is busy.

    Left out, `url` and `token` are CALQ_SERVER and CALQ_TOKEN.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        transport: httpx.BaseTransport | None = None,
        *,
        patience: float = 120,
    ) -> None:
        if not (url := url or os.environ.get("CALQ_SERVER")):
            raise InputError("Give the server's address, or set CALQ_SERVER.")
        if token is None and transport is None:
            token = os.environ.get("CALQ_TOKEN")
        self._connection = Connection(url, token, transport, patience)
        self.url = self._connection.url

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def upload(self, *sources: Any, **options: Any) -> Document:
        """One dataset from paths (files, folders, zips) or data frames, with `ReadOptions`."""
        with form(sources, options) as request:
            return self._connection.json("POST", "/v1/datasets", **request)

    def dataset(self, dataset: Named) -> Document:
        return self._get(_path("datasets", dataset))

    def datasets(self) -> Iterator[Document]:
        return self._listed("datasets")

    def delete_dataset(self, dataset: Named) -> None:
        self._connection.send("DELETE", _path("datasets", dataset))

    def recipes(self) -> list[Document]:
        return self._get("/v1/recipes")["items"]

    def validate(self, spec: Mapping[str, Any] | None = None, **fields: Any) -> Document:
        """The spec with its defaults filled in, and an estimate of its work. Nothing is run."""
        return self._connection.json("POST", "/v1/jobs/validate", **_spec_body(spec, fields))

    def submit(
        self,
        spec: Mapping[str, Any] | None = None,
        *,
        idempotency_key: str | None = None,
        **fields: Any,
    ) -> Document:
        """Queue a job, once, however often the request is repeated. `fields` win over `spec`."""
        request = _spec_body(spec, fields)
        request["headers"]["Idempotency-Key"] = idempotency_key or uuid4().hex
        return self._connection.json("POST", "/v1/jobs", **request)

    def status(self, job: Named, wait: float = 0) -> Document:
        """Answers when the job has ended, after `wait` seconds, or at once on a busy server."""
        return self._get(_path("jobs", job), long_poll=round(wait, 3))

    def wait(
        self, job: Named, timeout: float | None = None, progress: bool | Watcher = True
    ) -> Document:
        """The job's result. Raises `JobError` if it fails or is cancelled.

        `progress` shows a bar on standard error, or is a function to call with each status.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        poll = _WATCHED_POLL_SECONDS if progress else _POLL_SECONDS
        with progress_bar() if progress is True else nullcontext(progress) as watch:
            while True:
                began = time.monotonic()
                wait = min(poll, max(deadline - began, 0))
                status = self.status(job, wait)
                if callable(watch):
                    watch(status)
                if status["state"] not in ("queued", "running"):
                    break
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"Job {status['id']} is still {status['state']}.")
                # A server with too many waiting requests answers at once.
                time.sleep(max(0, began + min(wait, 1) - time.monotonic()))
        if status["state"] != "succeeded":
            raise JobError(status)
        return self.result(job)

    def cancel(self, job: Named) -> Document:
        return self._connection.json("POST", _path("jobs", job, "cancel"))

    def jobs(self) -> Iterator[Document]:
        """Newest first, like the other lists. Pages are fetched as they are needed."""
        return self._listed("jobs")

    def delete_job(self, job: Named) -> None:
        self._connection.send("DELETE", _path("jobs", job))

    def result(self, job: Named) -> Document:
        return self._get(_path("jobs", job, "result"))

    def artifacts(self, job: Named) -> list[str]:
        return [item["name"] for item in self._get(_path("jobs", job, "artifacts"))["items"]]

    def artifact(self, job: Named, name: str) -> bytes:
        return self._connection.send("GET", _path("jobs", job, "artifacts", name)).content

    def table(self, job: Named, name: str) -> "pd.DataFrame":
        """One of the job's tables, such as `metrics` or `predictions`."""
        content = self.artifact(job, f"{name.removesuffix('.csv')}.csv")
        return read_table(content, self.status(job)["kind"] == "classification")

    def tables(self, job: Named) -> dict[str, "pd.DataFrame"]:
        files = [name for name in self.artifacts(job) if name.endswith(".csv")]
        return {name.removesuffix(".csv"): self.table(job, name) for name in files}

    def download(
        self, job: Named, folder: str | os.PathLike[str], plots: bool = False
    ) -> list[Path]:
        """Save result.json, the tables, the report and each target's best model.

        A file that calq did not write there is never replaced.
        """
        result, endings = self.result(job), _MAIN_FILES + _PLOTS if plots else _MAIN_FILES
        files = {"result.json": json.dumps(result, indent=1).encode()}
        for name in self.artifacts(job):
            if name.endswith(endings):
                files[name] = self.artifact(job, name)
        models = best_models(result)
        for target, name in model_file_names(models).items():
            try:
                files[name] = self.model_file(models[target])
            except RefusedError as refusal:
                if refusal.status != 404:
                    raise
                log.warning("%s is not saved, since that model has been deleted.", name)
        return ResultFolder(Path(folder)).fill(files)

    def upload_model(self, path: str | os.PathLike[str]) -> Document:
        with form([path], {}) as request:
            return self._connection.json("POST", "/v1/models", **request)

    def model(self, model: Named) -> Document:
        return self._get(_path("models", model, "summary"))

    def models(self) -> Iterator[Document]:
        return self._listed("models")

    def model_file(self, model: Named) -> bytes:
        return self._connection.send("GET", _path("models", model)).content

    def download_model(
        self, model: Named, path: str | os.PathLike[str], overwrite: bool = False
    ) -> Path:
        content, file = self.model_file(model), Path(path)
        if not overwrite and file.exists() and file.read_bytes() != content:
            raise InputError(f"{file} already exists. Move it away, or choose another name.")
        file.write_bytes(content)
        return file

    def delete_model(self, model: Named) -> None:
        self._connection.send("DELETE", _path("models", model))

    def predict(self, model: Named, *sources: Any, axis: Any = None, **options: Any) -> Document:
        """Predict what `upload` takes, or one array of spectra along `axis`."""
        path = _path("models", model, "predictions")
        if axis is not None or (sources and _is_array(sources[0])):
            if len(sources) != 1 or options:
                raise InputError("Give one array of spectra, and no option but `axis`.")
            spectra = _as_list(sources[0])
            rows = spectra if spectra and hasattr(spectra[0], "__len__") else [spectra]
            return self._connection.json("POST", path, **_json({"axis": axis, "spectra": rows}))
        with form(sources, options) as request:
            return self._connection.json("POST", path, **request)

    def _get(self, path: str, **request: Any) -> Any:
        return self._connection.json("GET", path, **request)

    def _listed(self, collection: str) -> Iterator[Document]:
        page = self._get(f"/v1/{collection}")
        yield from page["items"]
        while page["next"]:
            page = self._get(f"/v1/{collection}", params={"cursor": page["next"]})
            yield from page["items"]


def best_models(result: Document) -> dict[str, str]:
    """The id of each target's best model."""
    targets = result["targets"].items()
    return {name: target["best"]["model_id"] for name, target in targets if "best" in target}


def _id(named: Named) -> str:
    return named if isinstance(named, str) else named["id"]


def _path(collection: str, named: Named, *rest: str) -> str:
    parts = [_id(named), *rest]
    if unusable := [part for part in parts if not part.strip(".") or "/" in part]:
        raise InputError(f'"{unusable[0]}" is not an id.')
    return "/".join(["/v1", collection, *(quote(os.fsencode(part), safe="") for part in parts)])


def _spec_body(spec: Mapping[str, Any] | None, fields: Document) -> Document:
    document = {**(spec or {}), **fields}
    for name in ("dataset", "model"):
        if isinstance(answer := document.get(name), Mapping) and "id" in answer:
            document[name] = answer["id"]
    return _json(document)


def _json(document: Document) -> Document:
    """A NaN is sent as it is, for the server to refuse by its place."""
    content = json.dumps(document, default=_as_list)
    return {"content": content, "headers": {"Content-Type": "application/json"}}


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "to_numpy"):
        return value.to_numpy().tolist()
    if isinstance(value, list | tuple | range):
        return list(value)
    raise InputError(f"{value!r:.80} cannot be written as JSON. Give it as text or a number.")


def _is_array(source: Any) -> bool:
    if isinstance(source, list | tuple) and source:
        return isinstance(source[0], int | float) or _is_array(source[0])
    return hasattr(source, "tolist")
