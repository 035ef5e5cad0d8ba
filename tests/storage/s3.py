"""A real S3 server, as docker-compose.yml starts it, and stores on it."""

from contextlib import contextmanager, suppress
from secrets import token_hex

from calq_storage import Store
from calq_storage.faults import StoreDown
from tests.cluster.compose import Cluster
from tests.servers import until


@contextmanager
def s3_server(folder):
    """Gives the variables that lead to it."""
    with Cluster(folder, {"s3": 1}) as cluster:
        until(lambda: cluster.healthy("s3-0"))
        yield {k: v for k, v in cluster.environment("dask-worker").items() if k.startswith("AWS")}


def new_s3_store():
    """SeaweedFS is healthy some time before it takes its first write."""

    def open_if_up():
        with suppress(StoreDown):
            return Store.open(f"s3://calq/{token_hex(4)}")

    return until(open_if_up)
