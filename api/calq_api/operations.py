"""For whoever runs the server: liveness, readiness and Prometheus metrics."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter

from apiflask import APIBlueprint
from flask import Flask, Response, current_app, g, request
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from calq.version import __version__
from calq_api import schemas
from calq_api.bodies import answer
from calq_api.context import context
from calq_api.openapi import documented
from calq_api.problems import problem
from calq_storage.faults import StoreDown, StoreFull

log = logging.getLogger(__name__)

blueprint = APIBlueprint("operations", __name__)


@blueprint.get("/healthz")
@documented(schemas.Health)
def health() -> Response:
    """Check that the API's process is alive."""
    return answer(schemas.Health(version=__version__))


@blueprint.get("/readyz")
@documented(schemas.Readiness, refuses=[503])
def readiness() -> Response:
    """Check that a job could run now. If not, the answer names the parts that are down."""
    down = _down_by_the_store()
    for part, check in context().checks.items():
        try:
            check()
        except Exception as fault:
            log.warning("The %s is down: %s", part, fault)
            down[part] = "it does not answer"
    if down:
        causes = "; ".join(f"{part}: {cause}" for part, cause in down.items())
        return problem(503, f"Not ready. {causes}.")
    return answer(schemas.Readiness(parts=["store", "worker", "dask", *context().checks]))


@blueprint.get("/metrics")
@documented("text/plain")
def metrics() -> Response:
    """Get Prometheus metrics."""
    registry = current_app.extensions["calq_metrics"]
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def measure(app: Flask) -> None:
    registry = app.extensions["calq_metrics"] = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_ClusterGauges())
    seconds = Histogram(
        "calq_http_request_seconds",
        "The time to answer a request.",
        ["operation", "status"],
        buckets=[0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
        registry=registry,
    )

    @app.before_request
    def start() -> None:
        g.started = perf_counter()

    @app.after_request
    def observe(response: Response) -> Response:
        labelled = seconds.labels(request.endpoint or "unknown", response.status_code)
        labelled.observe(perf_counter() - g.started)
        return response


class _ClusterGauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        store, gauges = context().store, [("store_up", "Whether the store answers.", 0)]
        with suppress(StoreDown):
            workers = store.workers.alive()
            threads = max((worker.dask_threads or 0 for worker in workers), default=0)
            gauges = [
                ("store_up", "Whether the store answers.", 1),
                ("jobs_unfinished", "Jobs queued or running.", len(store.jobs.open_ids())),
                ("jobs_running", "Jobs that workers hold.", sum(each.running for each in workers)),
                ("workers", "Workers that are alive.", len(workers)),
                ("dask_threads", "The Dask cluster's threads.", threads),
            ]
        return (GaugeMetricFamily(f"calq_{name}", about, value) for name, about, value in gauges)


def _down_by_the_store() -> dict[str, str]:
    """No token guards this answer, so it holds no address."""
    try:
        context().store.check()
        workers = context().store.workers.alive()
    except StoreFull:
        return {"store": "it is full"}
    except StoreDown:
        return {"store": "it does not answer"}
    if not workers:
        return {"worker": "none is running"}
    if all(worker.version != __version__ for worker in workers):
        return {"worker": f"it runs calq {workers[0].version} and the API calq {__version__}"}
    if all(worker.dask_threads is None for worker in workers):
        return {"dask": "the scheduler does not answer"}
    if not any(worker.dask_threads for worker in workers):
        return {"dask": "the scheduler has no workers"}
    return {}
