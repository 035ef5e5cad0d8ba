import pytest

from calq_storage import Store
from tests.storage.s3 import new_s3_store, s3_server


@pytest.fixture(scope="module")
def s3_environment(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture
def s3_store(s3_environment, monkeypatch):
    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    return new_s3_store()


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    """Every kind of store must behave alike."""
    if request.param == "folder":
        return Store.open(tmp_path / "store")
    return request.getfixturevalue("s3_store")
