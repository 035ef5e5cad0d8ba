from contextlib import suppress
from secrets import token_hex

import pytest

from calq_storage import Store
from calq_storage.faults import StoreDown
from tests.cluster.compose import Cluster
from tests.servers import until


@pytest.fixture(scope="module")
def s3_environment(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("s3"), {"s3": 1}) as cluster:
        until(lambda: cluster.healthy("s3-0"))
        yield {k: v for k, v in cluster.environment("dask-worker").items() if k.startswith("AWS")}


@pytest.fixture
def s3_store(s3_environment, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    return until(_open_if_up)


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    """Every kind of store must behave alike."""
    if request.param == "folder":
        return Store.open(tmp_path / "store")
    return request.getfixturevalue("s3_store")


def _open_if_up():
    """SeaweedFS is healthy some time before it takes its first write."""
    with suppress(StoreDown):
        return Store.open(f"s3://calq/{token_hex(4)}")
