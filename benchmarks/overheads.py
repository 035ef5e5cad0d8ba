"""What the platform adds, each beside the least that it could cost. Times are by the clock."""

import http.client
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from distributed import Client as DaskClient

import calq
from benchmarks.harness import Result
from benchmarks.serving import LONG, TRIVIAL, finish, fresh, saved, serving, wall_seconds
from calq.simulate import mixtures
from calq_tasks import local, report
from calq_workers.local_dask import local_scheduler
from tests.servers import CALQ

_DEPENDENCIES = (
    "numpy, scipy.linalg, scipy.special, numba, pandas, pyarrow, pydantic, pydantic_settings, "
    "apiflask, httpx, celery, distributed, typer, rich.progress"
)


def typical(call: Callable[[], object], times: int) -> float:
    call()
    return median(wall_seconds(call) for _ in range(times))


def run(quick: bool) -> Iterator[Result]:
    small, large = mixtures(80, 700), mixtures(136, 1500, constituents=12)
    with serving(threads=1) as (server, client):
        file = saved(small, server.store.parent)
        trivial = TRIVIAL | {"dataset": client.upload(file)["id"]}
        job = typical(lambda: finish(client, fresh(trivial)), 20)
        with local_scheduler(1) as address, DaskClient(address) as dask:
            trip = typical(lambda: dask.submit(int, pure=False).result(), 50)
        yield Result("a trivial job", "80 × 700", job, "a bare Dask round trip", trip)

        model = finish(client, trivial)["targets"]["c1"]["best"]["model_id"]
        yield _prediction(server.url, model, small)
        yield _command_line(file, 2 if quick else 5)
        if not quick:
            long = LONG | {"dataset": client.upload(file := saved(large, file.parent))["id"]}
            over_http = wall_seconds(partial(finish, client, long))
            library = wall_seconds(partial(local.run, long, calq.read_spectra(file)))
            yield Result("a long job, HTTP", "136 × 1,500", over_http, "the library", library)
            yield _report(small)


def _prediction(url: str, model: str, dataset: calq.Dataset) -> Result:
    """Through the barest client, whose own time would otherwise flatter the ratio."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    body = json.dumps({"spectra": dataset.spectra[:1].round(7).tolist()}).encode()

    def ask(*request: object) -> None:
        connection.request(*request)
        answer = connection.getresponse()
        assert answer.status == 200, answer.read()
        answer.read()

    path, headers = f"/v1/models/{model}/predictions", {"Content-Type": "application/json"}
    predicting = typical(partial(ask, "POST", path, body, headers), 300)
    idling = typical(partial(ask, "GET", "/healthz"), 300)
    return Result("one prediction", "1 × 700", predicting, "/healthz", idling)


def _command_line(file: Path, times: int) -> Result:
    spec = file.with_suffix(".json")
    settings = os.environ | {"CALQ_STORE": str(file.parent / "own store")}
    start = partial(subprocess.run, env=settings, check=True, capture_output=True)

    def new_job() -> None:
        spec.write_text(json.dumps(fresh(TRIVIAL)))
        start([*CALQ, "run", file, "--spec", spec])

    importing = typical(partial(start, [sys.executable, "-c", f"import {_DEPENDENCIES}"]), times)
    return Result("calq run, trivial", "80 × 700", typical(new_job, times), "imports", importing)


def _report(dataset: calq.Dataset) -> Result:
    done = []
    searching = wall_seconds(lambda: done.append(local.run({"targets": ["c1"]}, dataset)))
    stored = done[0].artifacts.__getitem__
    drawing = wall_seconds(partial(report.render, report.REPORT, done[0].result, stored))
    return Result("a process's first report", "80 × 700", drawing, "its auto job", searching)
