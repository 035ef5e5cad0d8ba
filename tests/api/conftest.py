import pytest

from calq_api import create_app
from calq_storage import Store
from calq_storage.settings import Settings
from calq_workers.embedded import EmbeddedStack
from tests.api.calls import client_of


@pytest.fixture
def idle_api(tmp_path):
    """Makes an API that no worker stands behind, so its jobs stay queued."""

    def make(checks=None, **settings):
        return client_of(create_app(Store.open(tmp_path), print, Settings(**settings), checks))

    return make


@pytest.fixture(scope="module")
def working_api(tmp_path_factory):
    settings = Settings(store=str(tmp_path_factory.mktemp("store")), threads=2)
    with EmbeddedStack(settings) as stack:
        yield client_of(create_app(stack.store, stack.wake, settings))
